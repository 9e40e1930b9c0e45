/* The operator of nonlinear diffusion: bilinear elements, each with a tensor that follows the
 * image. */
#ifndef GI_DIFFUSE_TENSOR_H
#define GI_DIFFUSE_TENSOR_H

#include "diffuse/exchange.h"
#include "diffuse/schedule.h"
#include "solve/system.h"

/* Arrays that serve from step to step. All zero at first. */
typedef struct gi_tensors {
    gpuimg_array *smooth[3]; /* free for other uses between calls */
    gpuimg_array *tensors, *links;
} gi_tensors;

/*
 * Sets `system` to L, which all components share, and which lasts until the next call. The step's
 * contrasts are in the planes' units.
 */
gpuimg_status gi_assemble(gi_work *work, const gi_planes *planes, const gi_step *step,
                          const gi_plane_curve *curve, gi_tensors *arrays, gi_system *system);

#endif
