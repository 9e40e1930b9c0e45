/*
 * Describes an array to the kernels that read it as a flat list: see kernels/parallel/samples.cl.
 */
#ifndef GI_PARALLEL_SAMPLES_H
#define GI_PARALLEL_SAMPLES_H

#include "device/work.h"

#define GI_VECTOR_LANES ((size_t)16)

typedef struct gi_extent {
    int64_t vectors;
    int64_t row_vectors;
    int64_t row_samples;
    int64_t alpha_channels;
} gi_extent;

/* Describes an array for a kernel. Refuses any but 8-bit, 16-bit and float samples. */
gpuimg_status gi_extent_of(const gpuimg_array *array, bool skip_alpha, gi_extent *extent,
                           gpuimg_error *error);

/* The closest floats within a range of doubles, so that a comparison in floats is exact. */
float gi_float_from(double low);
float gi_float_to(double high);

#endif
