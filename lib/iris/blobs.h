/*
 * Candidates for the pupil: invert, square, threshold, dilate, erode, label, and pick round
 * objects.
 */
#ifndef GI_IRIS_BLOBS_H
#define GI_IRIS_BLOBS_H

#include "iris/oval.h"
#include "iris/pyramid.h"
#include "morph/filter.h"
#include "parallel/grid.h"

enum {
    GI_THRESHOLDS = 12,
    GI_MAX_BLOBS = 12,
};

typedef struct gi_blob {
    gi_oval oval;     /* a circle */
    float wide, skew; /* the shape that its moments give, within limits */
    double score;
    int mask;        /* which threshold's, from the most lenient */
    uint32_t object; /* its label among all masks */
} gi_blob;

typedef struct gi_blobs {
    int level;                   /* of the pyramid, which the images below have the size of */
    gi_blob items[GI_MAX_BLOBS]; /* the most pupil-like first */
    size_t count;
    gpuimg_array *inverted;                  /* NULL unless the plan keeps the stages */
    gpuimg_array *depths, *dilated, *eroded; /* how many thresholds each pixel passes */
    gi_mask masks; /* of all thresholds, one below the other, each followed by an empty row */
} gi_blobs;

/* Lasts as long as the work that planned it. */
typedef struct gi_blob_plan {
    int level;
    gi_filter dilation, erosion;
    const float *rungs; /* the greys at the thresholds, falling, from 0 for black to 1 for white */
    bool keeps_stages;  /* set by the caller, for the image that only they show */
} gi_blob_plan;

/* Greys above, between and below those of a new plan. */
extern const float gi_other_rungs[GI_THRESHOLDS];

/* `closing` is the radius of the square that dilates and erodes, on that level. */
gpuimg_status gi_plan_blobs(gi_work *work, const gi_pyramid *pyramid, int level, double closing,
                            gi_blob_plan *plan);

gpuimg_status gi_find_blobs(gi_work *work, const gi_blob_plan *plan, const gi_pyramid *pyramid,
                            gi_radii radii, gi_blobs *blobs);

#endif
