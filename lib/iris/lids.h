/* Finding the edges of the eyelids, as parabolas. */
#ifndef GI_IRIS_LIDS_H
#define GI_IRIS_LIDS_H

#include "iris/outline.h"
#include "iris/pyramid.h"

/* At u to the right of the iris's centre, it lies height + tilt u - bend u^2 away. All in radii. */
typedef struct gi_lid {
    float height, tilt, bend;
} gi_lid;

/* As in kernels/iris/eye.cl. */
typedef struct gi_eye {
    gi_oval pupil, limbus;
    gi_lid upper, lower;
    float along_x, along_y; /* the direction that is to the right for the lids: a unit vector */
} gi_eye;

/* `curves` lasts as long as the work. */
gpuimg_status gi_plan_lids(gi_work *work, gi_curves *curves);

/* Fills in the lids of an eye that has its ovals. `contrast` is the iris's against the pupil. */
gpuimg_status gi_find_lids(gi_work *work, const gi_curves *curves, const gi_pyramid *pyramid,
                           const gi_outline *limbus, double contrast, gi_eye *eye);

#endif
