/* Tikhonov restoration: the linear method of denoise, which can also undo a slight blur. */
#ifndef GI_OPS_TIKHONOV_H
#define GI_OPS_TIKHONOV_H

#include "ops/solving.h"

typedef enum gi_blur_model {
    GI_NO_BLUR,
    GI_APPROXIMATE_BLUR,
    GI_EXACT_BLUR,
} gi_blur_model;

/*
 * Solves (B - smoothness Laplacian) u = K f for each channel f, with lengths in pixels. K is the
 * blur. By the model, B is the identity, K or K^2, and K is left out with the first. Samples are
 * weighted by alpha.
 */
gpuimg_status gi_restore(gi_solving *solving, double smoothness, gi_blur_model model,
                         gpuimg_array **result);

#endif
