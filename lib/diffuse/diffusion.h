/* Denoising by nonlinear diffusion in semi-implicit steps (Rumpf and Strzodka, section 7). */
#ifndef GI_DIFFUSE_DIFFUSION_H
#define GI_DIFFUSE_DIFFUSION_H

#include "diffuse/picture.h"
#include "solve/solver.h"

/* gpuimg-denoise(1) gives the model. */
typedef struct gi_diffusion {
    bool is_isotropic;
    double ratio; /* of the noise to the picture's spread */
    size_t steps;
    double time;
    double contrast; /* half way through, in the planes' units */
    double presmooth;
    double fidelity; /* negative leaves it to the noise */
} gi_diffusion;

/* The settings for this much noise, but for the steps. */
gi_diffusion gi_diffusion_for(bool is_isotropic, unsigned channels, double noise, double ratio);

/* Diffuses a picture that is not flat. Its planes may be exchanged for others. */
gpuimg_status gi_diffuse(gi_work *work, const gi_diffusion *diffusion,
                         const gi_solver_options *options, gi_tally *tally, gi_picture *picture);

#endif
