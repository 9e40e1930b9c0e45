/*
 * A Gaussian along one axis, as a product of banded matrices with the reflection at the borders
 * folded in.
 *
 * A narrow Gaussian is one matrix. A wide one is the convolution of two that have half its
 * variance. The first is evaluated only at every k-th sample, with k in proportion to sigma, and
 * the second interpolates between those. Either costs about eight taps a sample at any sigma, and
 * no weight is negative.
 */
#ifndef GI_BLUR_MATRIX_H
#define GI_BLUR_MATRIX_H

#include <gpuimg/status.h>

#include <stddef.h>
#include <stdint.h>

enum {
    GI_BLOCK_OUTPUTS = 8,  /* as OUTPUTS in kernels/blur/matrix.cl */
    GI_NARROW_RADIUS = 16, /* the largest radius of a narrow Gaussian */
};

typedef struct gi_blur_axis {
    size_t length;
    size_t origin; /* where a tile begins within the whole, so that it decimates the same samples */
    double sigma;  /* in samples */
} gi_blur_axis;

/* GI_BLOCK_OUTPUTS consecutive outputs, and the consecutive inputs that they are sums of. */
typedef struct gi_block {
    int32_t first, count;
    int32_t weights; /* the row of the table for the first input */
} gi_block;

/* All zero is an empty matrix. */
typedef struct gi_matrix {
    size_t outputs;
    gi_block *blocks;
    size_t block_count, block_capacity;
    float (*table)[GI_BLOCK_OUTPUTS]; /* equal blocks share their rows */
    size_t rows, row_capacity;
} gi_matrix;

/* Apply `analysis` in order, and then `synthesis` unless it has no outputs. */
typedef struct gi_factors {
    gi_matrix analysis[2]; /* the second may have no outputs */
    gi_matrix synthesis;
} gi_factors;

/* The distance from which a sample can affect a result. */
size_t gi_blur_radius(const gi_blur_axis *axis);

/* The weights at the distances from 0 to that radius, for a radius up to GI_NARROW_RADIUS. */
void gi_narrow_taps(const gi_blur_axis *axis, float *taps);

/* Fills `factors`, which starts as all zero and must be freed even after a failure. */
gpuimg_status gi_factorise(const gi_blur_axis *axis, gi_factors *factors, gpuimg_error *error);

void gi_factors_free(gi_factors *factors);

#endif
