/* Writing BMP. */
#include "base/image.h"
#include "base/size.h"
#include "io/bmp/header.h"
#include "io/bytes.h"
#include "io/formats.h"
#include "io/stb.h"

#include <stdlib.h>
#include <string.h>

/* Offsets in a grey file. */
enum {
    PALETTE = GI_BMP_MASKS,
    GREY_PIXELS = PALETTE + 4 * 256,
};

/* stb writes no palettes, so this is ours. Rows run bottom to top. */
static gpuimg_status encode_grey(const gpuimg_image *image, gi_encoded *file, gpuimg_error *error)
{
    const gpuimg_layout *layout = &image->layout;
    const size_t row_size = gi_round_up(layout->width, 4);
    file->size = GREY_PIXELS + row_size * layout->height;
    uint8_t *bytes = file->bytes = calloc(file->size, 1);
    if (!bytes)
        return GI_NO_MEMORY(error);
    bytes[0] = 'B';
    bytes[1] = 'M';
    gi_store_little(bytes + GI_BMP_FILE_SIZE, 4, (uint32_t)file->size);
    gi_store_little(bytes + GI_BMP_PIXEL_OFFSET, 4, GREY_PIXELS);
    gi_store_little(bytes + GI_BMP_INFO_SIZE, 4, PALETTE - GI_BMP_INFO_SIZE);
    gi_store_little(bytes + GI_BMP_WIDTH, 4, (uint32_t)layout->width);
    gi_store_little(bytes + GI_BMP_HEIGHT, 4, (uint32_t)layout->height);
    bytes[GI_BMP_PLANES] = 1;
    bytes[GI_BMP_BITS] = 8;
    for (size_t level = 0; level <= UINT8_MAX; level++)
        memset(bytes + PALETTE + 4 * level, (int)level, 3);
    for (size_t y = 0; y < layout->height; y++)
        memcpy(bytes + file->size - (y + 1) * row_size, gi_row(image, y), layout->width);
    return GPUIMG_OK;
}

gpuimg_status gi_bmp_write(gpuimg_writer *writer, const gpuimg_image *image, gpuimg_error *error)
{
    const gi_resolution resolution = gi_metadata_of(image)->resolution;
    GI_TRY(gi_stb_check_size(&image->layout, error));
    gi_encoded file = {0};
    gpuimg_status status = image->layout.channels == 1
                               ? encode_grey(image, &file, error)
                               : gi_stb_encode(GI_STB_BMP, image, &file, error);
    if (status == GPUIMG_OK) {
        uint32_t xy[2];
        if (resolution.unit && gi_resolution_round(resolution, GI_UNIT_METRE, INT32_MAX, xy)) {
            gi_store_little(file.bytes + GI_BMP_X_RESOLUTION, 4, xy[0]);
            gi_store_little(file.bytes + GI_BMP_Y_RESOLUTION, 4, xy[1]);
        }
        status = gi_write_all(writer->output.fd, file.bytes, file.size, error);
    }
    free(file.bytes);
    return status;
}
