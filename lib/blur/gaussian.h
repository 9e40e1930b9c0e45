/* The Gaussian filter of an image or a volume, reflected at its borders. */
#ifndef GI_BLUR_GAUSSIAN_H
#define GI_BLUR_GAUSSIAN_H

#include "blur/matrix.h"
#include "device/work.h"

/* A matrix along one axis, or, without `blocks`, narrow Gaussians along both x and y. */
typedef struct gi_gaussian_pass {
    int axis;
    size_t outputs;
    gpuimg_array *blocks, *table;
} gi_gaussian_pass;

/* A filter for arrays of one size. It lasts as long as the work that planned it. */
typedef struct gi_gaussian {
    gi_blur_axis axes[3]; /* x, y and z; the slices of an array follow each other in its height */
    gi_gaussian_pass passes[9];
    size_t pass_count;
} gi_gaussian;

gpuimg_status gi_gaussian_plan(gi_work *work, const gi_blur_axis axes[3], gi_gaussian *gaussian);

/* About the bytes that filtering so many channels takes, besides the source and the result. */
uint64_t gi_gaussian_memory(const gi_blur_axis axes[3], unsigned channels);

/*
 * Filters a source of 1 or 3 channels into a new array with `layout`, which may differ in its type
 * and maxval: full scale stays full scale. A sample that is not finite spoils others, and sets
 * `flag`, a list of one 32-bit integer, unless that is NULL.
 */
gpuimg_status gi_gaussian_apply(gi_work *work, const gi_gaussian *gaussian,
                                const gpuimg_array *source, const gpuimg_layout *layout,
                                gpuimg_array *flag, gpuimg_array **result);

/* As `rounding` in kernels/blur/samples.cl. */
typedef struct gi_rounding {
    float scale, maxval;
} gi_rounding;

gi_rounding gi_rounding_between(const gpuimg_layout *source, const gpuimg_layout *result);

/* Gets a program that includes kernels/blur/samples.cl, with further macros. */
gpuimg_status gi_blur_program(gi_work *work, const gi_source *source, gpuimg_type from,
                              gpuimg_type to, const char *macros, gi_program **program);

#endif
