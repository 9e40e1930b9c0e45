#include "io/png/pack.h"

#include "base/image.h"
#include "base/size.h"

#include <stdlib.h>
#include <string.h>

static size_t line_stride(const gi_packer *packer)
{
    return GI_FILTER_MARGIN + packer->row_size + GI_FILTER_MARGIN;
}

static size_t band_size(const gi_packer *packer)
{
    return packer->band_rows * (packer->row_size + 1);
}

size_t gi_packer_bound(const gi_packer *packer)
{
    return gi_deflate_bound(band_size(packer));
}

bool gi_packer_prepare(gi_packer *packer, const gpuimg_image *image, size_t band)
{
    const gpuimg_layout *layout = &image->layout;
    const size_t row_size =
        gi_encoded_size(gi_png_encoding(layout), layout->width * layout->channels);
    const size_t full_bands = gi_max(row_size * layout->height / band, 1);
    *packer = (gi_packer){image, row_size, gi_divide_up(layout->height, full_bands)};
    packer->deflater = gi_deflater_create();
    packer->lines = calloc(2, line_stride(packer));
    packer->filtered = malloc(band_size(packer) + GI_FILTER_MARGIN);
    packer->packed = malloc(gi_packer_bound(packer));
    return packer->deflater && packer->lines && packer->filtered && packer->packed;
}

void gi_packer_release(gi_packer *packer)
{
    gi_deflater_destroy(packer->deflater);
    free(packer->lines);
    free(packer->filtered);
    free(packer->packed);
}

static uint8_t *line(const gi_packer *packer, size_t y)
{
    return packer->lines + y % 2 * line_stride(packer) + GI_FILTER_MARGIN;
}

static void load_line(const gi_packer *packer, size_t y)
{
    const gpuimg_layout *layout = &packer->image->layout;
    gi_encode_samples(gi_png_encoding(layout), gi_row(packer->image, y),
                      layout->width * layout->channels, line(packer, y));
}

static void filter_line(const gi_packer *packer, gi_filter filter, size_t y, uint8_t *filtered)
{
    filtered[0] = (uint8_t)filter;
    gi_filter_row(filter, line(packer, y), line(packer, y + 1), packer->row_size,
                  gi_pixel_bytes(&packer->image->layout), filtered + 1);
}

/* The one whose differences are smallest, as PNG's specification suggests. */
static gi_filter closest_filter(const gi_packer *packer, size_t y, uint8_t *scratch)
{
    gi_filter best = GI_FILTER_NONE;
    size_t minimum = SIZE_MAX;
    for (gi_filter filter = GI_FILTER_NONE; filter <= GI_FILTER_PAETH; filter++) {
        filter_line(packer, filter, y, scratch);
        size_t sum = 0;
        for (size_t i = 1; i <= packer->row_size; i++)
            sum += scratch[i] < 128 ? scratch[i] : (uint8_t)-scratch[i];
        best = sum < minimum ? filter : best;
        minimum = gi_min(sum, minimum);
    }
    return best;
}

size_t gi_packer_filter(const gi_packer *packer, gi_filter filter, size_t top, size_t rows,
                        size_t offset)
{
    if (top > 0)
        load_line(packer, top - 1);
    else
        memset(line(packer, 1), 0, packer->row_size);
    for (size_t y = top; y < top + rows; y++, offset += packer->row_size + 1) {
        uint8_t *filtered = packer->filtered + offset;
        load_line(packer, y);
        filter_line(packer,
                    filter == GI_FILTER_BY_ROW ? closest_filter(packer, y, filtered) : filter, y,
                    filtered);
    }
    return offset;
}

size_t gi_packer_deflate(const gi_packer *packer, gi_method method, size_t size, bool is_last)
{
    return gi_deflate_piece(packer->deflater, method, packer->filtered, size, is_last,
                            packer->packed);
}
