/* Decoding a JPEG with stb_image. */
#include "io/jpeg/coding.h"

#include "base/image.h"
#include "io/codec.h"

#include <limits.h>
#include <stb_image.h>
#include <string.h>

enum {
    FILLER_SIZE = 512,
};

/* On failure, `pixels` is NULL. */
static gpuimg_status load(const gi_jpeg *jpeg, uint8_t **pixels, gpuimg_error *error)
{
    *pixels = NULL;
    if (jpeg->stripped.failed)
        return GI_NO_MEMORY(error);
    if (jpeg->stripped.size > INT_MAX)
        return GI_BAD_FILE(error, "a JPEG over 2 GiB is not supported; convert it to PNG first");
    int width = 0;
    int height = 0;
    *pixels = stbi_load_from_memory(jpeg->stripped.bytes, (int)jpeg->stripped.size, &width, &height,
                                    NULL, (int)jpeg->frame.layout.channels);
    if (*pixels)
        return GPUIMG_OK;
    if (!jpeg->has_end_marker)
        return gi_jpeg_lacks_pixels(jpeg, error);
    const char *reason = stbi_failure_reason();
    return GI_BAD_FILE(error, "the JPEG is damaged or not supported: %s",
                       reason && *reason ? reason : "invalid data");
}

/*
 * stb silently takes missing coded data for zeros. So the file is decoded again with arbitrary
 * bytes after its last scan, which change the picture only if that scan is cut short. Only a cut
 * within the last block may escape that.
 */
static gpuimg_status check_whole(gi_jpeg *jpeg, const uint8_t *pixels, gpuimg_error *error)
{
    if (!jpeg->ends_in_scan)
        return GPUIMG_OK;
    uint8_t ending[FILLER_SIZE + GI_JPEG_MARKER_SIZE] = {[FILLER_SIZE] = GI_JPEG_MARKER_PREFIX,
                                                         GI_JPEG_END_OF_IMAGE};
    for (size_t i = 0; i < FILLER_SIZE; i++)
        ending[i] = (uint8_t)((GI_JPEG_MARKER_PREFIX - 1 + 167 * i) % GI_JPEG_MARKER_PREFIX);
    jpeg->stripped.size -= GI_JPEG_MARKER_SIZE;
    gi_encoded_append(&jpeg->stripped, ending, sizeof ending);
    uint8_t *again = NULL;
    GI_TRY(load(jpeg, &again, error));
    const gpuimg_layout *layout = &jpeg->frame.layout;
    const bool is_whole = memcmp(pixels, again, gi_row_bytes(layout) * layout->height) == 0;
    stbi_image_free(again);
    return is_whole ? GPUIMG_OK : gi_jpeg_lacks_pixels(jpeg, error);
}

gpuimg_status gi_stb_decode_jpeg(gi_jpeg *jpeg, gpuimg_image *image, gpuimg_error *error)
{
    if (jpeg->frame.is_arithmetic)
        return GI_BAD_FILE(error, "arithmetic coding is supported only through libjpeg; "
                                  "convert it to PNG first");
    uint8_t *pixels = NULL;
    GI_TRY(load(jpeg, &pixels, error));
    const gpuimg_layout *layout = &jpeg->frame.layout;
    const gpuimg_image view = {.layout = *layout, .data = pixels, .stride = gi_row_bytes(layout)};
    gpuimg_status status = check_whole(jpeg, pixels, error);
    if (status == GPUIMG_OK)
        status = gi_image_copy(&view, image, error);
    stbi_image_free(pixels);
    return status;
}
