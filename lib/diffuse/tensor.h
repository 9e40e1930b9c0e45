/* The operator of nonlinear diffusion: bilinear elements, each with a tensor that the image steers.
 */
#ifndef GI_DIFFUSE_TENSOR_H
#define GI_DIFFUSE_TENSOR_H

#include "diffuse/picture.h"
#include "solve/system.h"

typedef struct gi_steering {
    double contrast;   /* the gradient at which diffusion begins to stop */
    double presmooth;  /* the Gaussian that smooths the image first */
    double rho;        /* the one that smooths its structure tensor */
    bool is_isotropic; /* Perona and Malik's */
} gi_steering;

/* Arrays that serve from step to step. All zero at first. */
typedef struct gi_tensors {
    gpuimg_array *tensors, *links;
} gi_tensors;

/* Sets `system` to L, which all channels share. It lasts until the next call. `spare` is a plane to
 * work in. */
gpuimg_status gi_steer(gi_work *work, const gi_picture *picture, const gi_steering *steering,
                       gi_tensors *room, gpuimg_array *spare, gi_system *system);

#endif
