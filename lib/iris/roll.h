/* The direction of an eye's lids, from the structure tensor of the image around its pupil. */
#ifndef GI_IRIS_ROLL_H
#define GI_IRIS_ROLL_H

#include "iris/profile.h"

typedef struct gi_roll {
    float angle;     /* along the lids, in radians from x towards y: at most a right angle */
    float coherence; /* from 0, where no direction stands out, to 1 */
} gi_roll;

/* Lasts as long as the work that planned it, and as `profiles`, whose rays it takes. */
gpuimg_status gi_plan_roll(gi_work *work, const gi_profile_plan *profiles, gi_polar_grid *grid);

gpuimg_status gi_measure_roll(gi_work *work, const gi_pyramid *pyramid, const gi_polar_grid *grid,
                              gi_oval pupil, gi_roll *roll);

#endif
