#include "io/stb.h"

#include "base/image.h"
#include "io/jpeg/coding.h"

#include <limits.h>
#include <stb_image_write.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_HEADER = 2048,
};

static void append(void *file, void *bytes, int size)
{
    gi_encoded_append(file, bytes, (size_t)size);
}

gpuimg_status gi_stb_check_size(const gpuimg_layout *layout, gpuimg_error *error)
{
    /* stb counts bytes in an int, and pads rows to four. */
    if ((gi_row_bytes(layout) + 3) * layout->height > INT_MAX - LONGEST_HEADER)
        return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                       "an image of %zux%zu is too large for this format; write png or tiff",
                       layout->width, layout->height);
    return GPUIMG_OK;
}

gpuimg_status gi_stb_encode(gi_stb_format format, const gpuimg_image *image, gi_encoded *file,
                            gpuimg_error *error)
{
    const gpuimg_layout *layout = &image->layout;
    const size_t row_size = gi_row_bytes(layout);
    GI_TRY(gi_stb_check_size(layout, error));
    uint8_t *pixels = malloc(row_size * layout->height);
    if (!pixels)
        return GI_NO_MEMORY(error);
    for (size_t y = 0; y < layout->height; y++)
        memcpy(pixels + y * row_size, gi_row(image, y), row_size);

    const int width = (int)layout->width;
    const int height = (int)layout->height;
    const int channels = (int)layout->channels;
    const int written =
        format == GI_STB_JPEG
            ? stbi_write_jpg_to_func(append, file, width, height, channels, pixels, GI_JPEG_QUALITY)
            : stbi_write_bmp_to_func(append, file, width, height, channels, pixels);
    free(pixels);
    return written && !file->failed ? GPUIMG_OK : GI_NO_MEMORY(error);
}
