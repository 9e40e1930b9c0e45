/* Locating the pupil and the limbus. */
#ifndef GI_IRIS_LOCATE_H
#define GI_IRIS_LOCATE_H

#include "iris/candidates.h"

/* Set the radii and the closing, then call gi_plan_locator. It lasts as long as that work. */
typedef struct gi_locator {
    gi_pupil_finder pupils;
    gi_radii iris;
    gi_search limbus_search;
    gi_polar_grid roll_grid;
} gi_locator;

typedef struct gi_detection {
    gi_candidate pupil;
    gi_outline limbus;
    double odds; /* their logarithm; -INFINITY if there was no candidate */
    /* How it was found. */
    gi_blobs blobs;
    const gpuimg_array *kurtosis; /* of several strips; NULL if there was no pair of outlines */
    size_t strip;
    gi_oval guess; /* around which that strip lies */
} gi_detection;

gpuimg_status gi_plan_locator(gi_work *work, const gi_pyramid *pyramid, gi_locator *locator);

/* Gives the most eye-like pair of outlines, however poor. Drawing it needs `keeps_stages`. */
gpuimg_status gi_locate(gi_work *work, const gi_locator *locator, const gi_pyramid *pyramid,
                        bool keeps_stages, gi_detection *detection);

#endif
