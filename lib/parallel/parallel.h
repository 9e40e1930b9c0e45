/*
 * Prefix sums, histograms, stream compaction and connected components, as in <gpuimg/parallel.h>,
 * but with results that belong to a gi_work.
 */
#ifndef GI_PARALLEL_PARALLEL_H
#define GI_PARALLEL_PARALLEL_H

#include "device/work.h"

#include <gpuimg/parallel.h>

gpuimg_status gi_scan(gi_work *work, const gpuimg_array *list, gpuimg_array **sums,
                      uint64_t *total);

gpuimg_status gi_histogram(gi_work *work, const gpuimg_array *array,
                           const gpuimg_histogram_params *params, gpuimg_array **counts);

#define GI_NO_PREFIX (-1)

/*
 * A step of radix selection. Of the keys by which floats sort, NaN aside, it counts the upper 16
 * bits, or the lower 16 of those whose upper ones are `prefix`.
 */
gpuimg_status gi_count_key_halves(gi_work *work, const gpuimg_array *floats, bool skip_alpha,
                                  int prefix, gpuimg_array **counts);

gpuimg_status gi_compact(gi_work *work, const gpuimg_array *array,
                         const gpuimg_compact_params *params, gpuimg_array **indices);

#endif
