/*
 * Denoising by nonlinear diffusion in semi-implicit steps (Rumpf and Strzodka, section 7), from the
 * coarsest level of a pyramid to the finest. A CPU takes each level in tiles that fit its cache.
 */
#ifndef GI_DIFFUSE_DIFFUSION_H
#define GI_DIFFUSE_DIFFUSION_H

#include "diffuse/exchange.h"
#include "diffuse/schedule.h"
#include "solve/solver.h"

typedef struct gi_diffusion {
    gi_exchange exchange;
    gi_schedule schedule; /* if the finest stage has no steps, the image is copied */
    gi_solver_options solver;
    bool has_holes;
    bool is_whole;    /* each system is to be solved for the whole image, and not by tiles */
    size_t left, top; /* where the image lies in a larger one, whose pyramid it must follow */
} gi_diffusion;

/* Sets the exchange's channels, and alpha, in `result`. The tally's share is that of this call. */
gpuimg_status gi_diffuse(gi_work *work, const gi_diffusion *diffusion, gi_tally *tally,
                         gpuimg_array *result);

/* About the most device memory that this takes, without the image and the result. */
size_t gi_diffusion_bytes(const gpuimg_layout *plane, unsigned components);

#endif
