/* Filters and deflates rows of a PNG, and finds out how that is best done for a picture. */
#ifndef GI_IO_PNG_PACK_H
#define GI_IO_PNG_PACK_H

#include "io/deflate.h"
#include "io/png/filter.h"
#include "io/png/pixels.h"

enum {
    GI_PNG_BAND_SIZE = 256 << 10,
    GI_PNG_LARGE_BAND_SIZE = 64 << 20, /* lets libdeflate take most pictures in one call */
    GI_PNG_MAX_RECIPES = 3,
};

typedef struct gi_recipe {
    gi_filter filter;
    gi_method method;
} gi_recipe;

/* What one thread needs for a band of rows. */
typedef struct gi_packer {
    const gpuimg_image *image;
    size_t row_size, band_rows;
    gi_deflater *deflater;
    uint8_t *lines; /* a row and the one above it as PNG stores them, with their margins */
    uint8_t *filtered;
    uint8_t *packed;
} gi_packer;

/* `band` is about the bytes in one. Returns false if memory runs out. It needs releasing even then.
 */
bool gi_packer_prepare(gi_packer *packer, const gpuimg_image *image, size_t band);
void gi_packer_release(gi_packer *packer);

/* The most that a band takes in `packed`. */
size_t gi_packer_bound(const gi_packer *packer);

/* Filters rows into `filtered` from `offset` on, and returns where they end. */
size_t gi_packer_filter(const gi_packer *packer, gi_filter filter, size_t top, size_t rows,
                        size_t offset);

/* Deflates the start of `filtered` into `packed`, as gi_deflate_piece does. */
size_t gi_packer_deflate(const gi_packer *packer, gi_method method, size_t size, bool is_last);

/* The recipes that each band tries, and the size of a band. */
typedef struct gi_png_plan {
    gi_recipe recipes[GI_PNG_MAX_RECIPES];
    size_t count, band_size;
} gi_png_plan;

gi_png_plan gi_png_choose_plan(const gi_packer *packer, unsigned level);

#endif
