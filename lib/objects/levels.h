/* Levels that are chosen from a grey image's histogram. Samples that are not finite are left out.
 */
#ifndef GI_OBJECTS_LEVELS_H
#define GI_OBJECTS_LEVELS_H

#include "parallel/grid.h"

typedef enum gi_level_method {
    GI_OTSU,
    GI_LI,
    GI_TRIANGLE,
} gi_level_method;

/* Bin i stands for the value first + i * step. The first and the last bin are not empty. */
typedef struct gi_bins {
    const uint64_t *counts;
    size_t count; /* 0 if there is no sample */
    double first, step;
} gi_bins;

enum {
    GI_COARSE_BINS = 256,
    GI_FINE_BINS = 65536,
};

/*
 * Counts each value of integers, or floats in so many bins between their least and largest. The
 * counts last as long as the work.
 */
gpuimg_status gi_count_bins(gi_work *work, const gpuimg_array *image, gi_dims grid,
                            size_t float_bins, gi_bins *bins);

/* The threshold between background and foreground; NaN if there is no sample. */
double gi_level_of(const gi_bins *bins, gi_level_method method);

/*
 * Whether only a few samples lie above `level`, although the others fall into two distinct classes,
 * as when hot pixels have drawn the level above all objects.
 */
bool gi_takes_only_outliers(const gi_bins *bins, double level);

/* The value of the bin in which the samples reach this fraction of all. */
double gi_quantile_of(const gi_bins *bins, double fraction);

#endif
