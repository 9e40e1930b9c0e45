/* PNG's row filters, sixteen bytes at a time in both directions. */
#ifndef GI_IO_PNG_FILTER_H
#define GI_IO_PNG_FILTER_H

#include <stddef.h>
#include <stdint.h>

typedef enum gi_filter {
    GI_FILTER_NONE,
    GI_FILTER_SUB,
    GI_FILTER_UP,
    GI_FILTER_AVERAGE,
    GI_FILTER_PAETH,
    GI_FILTER_BY_ROW, /* no filter itself: the encoder chooses one for each row */
} gi_filter;

enum {
    GI_FILTER_LANES = 16,
    /* Every row needs this many zeros before it, and this many spare bytes after it. */
    GI_FILTER_MARGIN = GI_FILTER_LANES * 9,
};

/* `pixel_size` is in bytes: 1 to 8. */
void gi_filter_row(gi_filter filter, const uint8_t *row, const uint8_t *above, size_t size,
                   size_t pixel_size, uint8_t *filtered);

/* Restores GI_FILTER_LANES rows in place. The row before `rows` is restored already, or zero. */
void gi_unfilter_rows(const uint8_t filters[GI_FILTER_LANES], uint8_t *rows, size_t stride,
                      size_t size, size_t pixel_size);

#endif
