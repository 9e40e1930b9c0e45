/* A short heat flow in one pass, as a convolution with what it makes of a single hot pixel. */
#ifndef GI_SOLVE_HEAT_KERNEL_H
#define GI_SOLVE_HEAT_KERNEL_H

#include "solve/system.h"

/* Its arrays belong to the work that planned it. */
typedef struct gi_heat_kernel {
    int radius;
    gpuimg_array *extents; /* the radius along y, at each distance along x */
    gpuimg_array *weights; /* NULL if the flow has no such kernel */
} gi_heat_kernel;

/*
 * Plans exp(-time L), to within `error` times the range of the samples. That takes floats, an
 * insulated border, a stencil that is even along both axes, and a time of up to about 12.
 */
gpuimg_status gi_plan_heat_kernel(gi_work *work, const gi_system *flow, double time, double error,
                                  gi_heat_kernel *kernel);

/* The padding of `plane` may hold anything. */
gpuimg_status gi_apply_heat_kernel(gi_work *work, const gi_heat_kernel *kernel,
                                   const gpuimg_array *plane, gpuimg_array *out);

#endif
