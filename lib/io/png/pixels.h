/* Decodes and encodes a PNG's IDAT stream, where nearly all the time goes. libpng does the rest. */
#ifndef GI_IO_PNG_PIXELS_H
#define GI_IO_PNG_PIXELS_H

#include "io/png/chunks.h"
#include "io/samples.h"

enum {
    GI_PNG_MAX_SURPLUS = 16 << 20,  /* bytes after the last row; more are taken for damage */
    GI_PNG_BEST_COMPRESSION = 1032, /* deflate cannot shrink anything by more */
    GI_PNG_LONGEST_ROW = 1 << 26,   /* in bytes; keeps every piece within what deflate.h takes */
};

/* How the samples of a layout that fits PNG are stored. */
static inline gi_encoding gi_png_encoding(const gpuimg_layout *layout)
{
    return (gi_encoding){GI_UNSIGNED, (unsigned)__builtin_popcount(layout->maxval), true};
}

/* Fills an image of 8 or 16 bits, not interlaced, from the IDAT chunk that has been entered. */
gpuimg_status gi_png_read_pixels(gi_png_chunks *chunks, gpuimg_image *image, gpuimg_error *error);

/* Fills in the header and the CRC, for which `chunk` has room around `size` bytes of data. */
gpuimg_status gi_png_write_chunk(int fd, const char name[4], uint8_t *chunk, size_t size,
                                 gpuimg_error *error);

/*
 * Writes IDAT chunks; or with a `sequence`, the fdAT chunks of an animation, which it numbers.
 * Their bytes do not depend on the number of threads.
 */
gpuimg_status gi_png_write_pixels(int fd, const gpuimg_image *image,
                                  const gpuimg_write_params *params, uint32_t *sequence,
                                  gpuimg_error *error);

#endif
