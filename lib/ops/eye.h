/* What iris-segment and pupil share. */
#ifndef GI_OPS_EYE_H
#define GI_OPS_EYE_H

#include "iris/ellipse.h"
#include "iris/pyramid.h"
#include "job/op.h"

/* The first options of both. */
enum {
    GI_EYE_ROI,
    GI_EYE_PUPIL_RADIUS,
    GI_EYE_OPTION_COUNT,
};

#define GI_EYE_OPTIONS(radii)                                        \
    [GI_EYE_ROI] = {"roi",                                           \
                    0,                                               \
                    GPUIMG_OPTION_REGION,                            \
                    "WxH+X+Y",                                       \
                    .min = 1,                                        \
                    .max = 1e9,                                      \
                    .help = "look only in this part of the image"},  \
    [GI_EYE_PUPIL_RADIUS] = {                                        \
        "pupil-radius", 0,        GPUIMG_OPTION_INTERVAL, "MIN:MAX", \
        radii,          .min = 0, .max = INFINITY,        .help = "accept only such a pupil"}

void gi_eye_needs(const gi_run *run, gpuimg_needs *result);

/* Plans the pyramid of the region that the settings choose. One that leaves the image is cut. */
gpuimg_status gi_plan_eye_pyramid(const gi_run *run, gi_pyramid *pyramid);

/* Rounds to a multiple of 1 / `steps`, since further digits would be noise. */
double gi_rounded(double value, double steps);

/* Gives x, y, a, b and the angle as the results have them; NaN if `ellipse` is NULL. */
void gi_describe_ellipse(const gi_ellipse *ellipse, gi_region region, double numbers[5]);

#endif
