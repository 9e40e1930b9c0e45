/* The parallel core as plain loops. Each takes the parameters of the function that it mirrors. */
#ifndef TESTS_REFERENCE_PARALLEL_H
#define TESTS_REFERENCE_PARALLEL_H

#include <gpuimg/gpuimg.h>

/* `other` stands for params->other. */
long double reference_reduce(const gpuimg_image *image, const gpuimg_image *other,
                             const gpuimg_reduce_params *params);

gpuimg_image reference_scan(const gpuimg_image *list, uint64_t *total);

/* `params` must give the bins, and the span for floats. */
gpuimg_image reference_histogram(const gpuimg_image *image, const gpuimg_histogram_params *params);

/* The width of the list is the count, which may be 0. */
gpuimg_image reference_compact(const gpuimg_image *image, const gpuimg_compact_params *params);

#endif
