/*
 * Normalised convolution, which weights samples by alpha and passes over those that are NaN: a
 * filter F gives F(w u) / F(w) in place of F(u).
 */
#ifndef GI_SOLVE_WEIGHTS_H
#define GI_SOLVE_WEIGHTS_H

#include "solve/plane.h"

typedef struct gi_weighting {
    const gpuimg_array *alpha; /* a plane from 0 to 1; NULL for 1 */
    double gain;               /* what the filter makes of a constant 1, far from the border */
    /* The zeros beyond the border are opaque, so the plane that is filtered holds 1 - w. */
    bool has_cold_border;
} gi_weighting;

/* Multiplies the samples by their weights, and fills the plane of those unless it is NULL. */
gpuimg_status gi_premultiply(gi_work *work, const gi_weighting *weighting, gpuimg_array *samples,
                             gpuimg_array *weights);

/*
 * Takes what the filter made of those two planes, and replaces the original samples by the result.
 * NaN stays, and a sample that next to no weight has reached is only multiplied by the gain.
 */
gpuimg_status gi_normalise(gi_work *work, const gi_weighting *weighting,
                           const gpuimg_array *filtered, const gpuimg_array *weights,
                           gpuimg_array *samples);

#endif
