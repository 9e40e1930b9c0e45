/* The median and other percentiles of a window around each sample. */
#ifndef GI_OBJECTS_RANK_H
#define GI_OBJECTS_RANK_H

#include "parallel/grid.h"

enum {
    GI_MAX_WINDOW = 65535, /* pixels */
};

/* A column of a window: the offsets of its top pixel from the centre, and its length. */
typedef struct gi_window_column {
    int x, y, z, length;
} gi_window_column;

/*
 * Filters each channel. Beyond the border the nearest sample repeats, and NaN sorts above all
 * numbers. The window has at most GI_MAX_WINDOW pixels.
 */
gpuimg_status gi_rank_filter(gi_work *work, const gpuimg_array *image, gi_dims grid,
                             const gi_window_column *columns, size_t column_count,
                             double percentile, gpuimg_array **result);

#endif
