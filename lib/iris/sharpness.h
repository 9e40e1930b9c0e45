/* How well an eye is in focus, from the width of its pupil's edge. */
#ifndef GI_IRIS_SHARPNESS_H
#define GI_IRIS_SHARPNESS_H

#include "iris/profile.h"
#include "iris/rim.h"

/* Lasts as long as the work that planned it, and as `profiles`, whose rays it takes. */
gpuimg_status gi_plan_sharpness(gi_work *work, const gi_profile_plan *profiles,
                                gi_polar_grid *grid);

/*
 * The reciprocal of the distance in pixels over which the edge goes from 20% to 80% of its rise:
 * at most 1. It is 0 if no ray has such a rise.
 */
gpuimg_status gi_measure_sharpness(gi_work *work, const gi_pyramid *pyramid,
                                   const gi_polar_grid *grid, const gi_rim *pupil,
                                   double *sharpness);

#endif
