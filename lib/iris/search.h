/* The geometry of a search for an outline around a guess. See kernels/iris/rings.cl. */
#ifndef GI_IRIS_SEARCH_H
#define GI_IRIS_SEARCH_H

#include "iris/oval.h"
#include "iris/vote.h"

enum {
    GI_MAX_RAYS = 128,
    GI_MAX_CURVES = 128,
    GI_MARGIN = 4, /* as in the kernels */
};

/* Lengths are relative to the guess's radius. */
typedef struct gi_search_params {
    int rays;           /* from 12 o'clock, clockwise */
    double step;        /* the logarithm of the factor from one place to the next */
    double smallest;    /* the first radius that is tried */
    int spans;          /* how many are: a multiple of 8 */
    double nearest;     /* an edge nearer than this is ignored */
    double offset_step; /* between the centres that are tried, relative to the circle's radius */
    int offsets;        /* steps in each direction, at most 5 */
    double offset_cost; /* the fraction of its score that the farthest centre loses */
    double faint;       /* a slope that counts for little, relative to the brightness */
    double top_weight;  /* of the rays towards the lids, against those to the sides */
    double balance;     /* as in gi_curves, for the right and the left half */
    double tolerance, centre_weight, shape_weight; /* as in gi_fit */
} gi_search_params;

/* Lasts as long as the work that planned it. */
typedef struct gi_search {
    gi_search_params params;
    int places;                      /* in a row of evidence */
    double first;                    /* the distance of the first of them */
    gi_point rays[GI_MAX_RAYS];      /* directions, with weights that add up to 1 */
    gi_point offsets[GI_MAX_CURVES]; /* the centre of each curve, with its prior */
    gi_curves curves;
    gpuimg_array *ray_list, *distances;
} gi_search;

gpuimg_status gi_plan_search(gi_work *work, const gi_search_params *params, gi_search *search);

#endif
