/* Locating the pupil and the limbus. */
#ifndef GI_IRIS_LOCATE_H
#define GI_IRIS_LOCATE_H

#include "iris/blobs.h"
#include "iris/rings.h"

/* Set the first three members, then call gi_plan_locator. It lasts as long as that work. */
typedef struct gi_locator {
    gi_radii pupil, iris;
    double closing; /* in pixels; negative to let it scale with the search */
    gi_blob_plan overview;
    gi_search pupil_search, limbus_search, refine;
} gi_locator;

typedef struct gi_detection {
    gi_outline pupil, limbus;
    double odds; /* their logarithm; -INFINITY if there was no candidate */
    /* How it was found. */
    gi_blobs blobs;
    size_t blob;
    const gpuimg_array *kurtosis; /* of several strips; NULL if there was no pair of outlines */
    size_t strip;
    gi_oval guess; /* around which that strip lies */
} gi_detection;

gpuimg_status gi_plan_locator(gi_work *work, const gi_pyramid *pyramid, gi_locator *locator);

/* Gives the most eye-like pair of outlines, however poor. */
gpuimg_status gi_locate(gi_work *work, const gi_locator *locator, const gi_pyramid *pyramid,
                        gi_detection *detection);

#endif
