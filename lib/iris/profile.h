/* Grey profiles along rays from a guess at a pupil, and the edges in them that may be its rim. */
#ifndef GI_IRIS_PROFILE_H
#define GI_IRIS_PROFILE_H

#include "iris/rings.h"

enum {
    GI_PROFILE_RAYS = 64,
    GI_PROFILE_PLACES = 64,
    GI_PLACES_PER_RADIUS = 30,
    GI_EDGES_PER_RAY = 3,
};

/* Coordinates start at the guess's centre, and are in its radii. */
typedef struct gi_rim_point {
    float x, y;
    float normal_x, normal_y; /* a unit vector towards the brighter side */
    float weight;             /* from 0 to 1: how much it looks like the pupil's own edge */
    float slope;              /* the rise across the window */
    float inner, outer;       /* the greys on its two sides */
} gi_rim_point;

typedef struct gi_ray {
    float x, y;                        /* where it meets the guess */
    float greys[GI_PROFILE_PLACES];    /* blurred across rays; NaN off the image */
    float sums[GI_PROFILE_PLACES + 1]; /* of the greys before each place */
    int count;
    gi_rim_point edges[GI_EDGES_PER_RAY]; /* the heaviest first */
} gi_ray;

/* Greys run from 0 at the pyramid's black to 1 at its white. */
typedef struct gi_profile {
    gi_oval guess;
    int window;  /* the places on each side that measure a slope */
    float dark;  /* the grey within the guess */
    float noise; /* its standard deviation */
    gi_ray rays[GI_PROFILE_RAYS];
} gi_profile;

/* Lasts as long as the work that planned it. */
typedef struct gi_profile_plan {
    float directions[GI_PROFILE_RAYS][2];
    gi_polar_grid grid;
} gi_profile_plan;

gpuimg_status gi_plan_profiles(gi_work *work, gi_profile_plan *plan);

/* `strip` is what gi_sample_strips gave for this guess. False if its centre is off the image. */
bool gi_read_profile(const gi_profile_plan *plan, gi_oval guess, const float *strip,
                     gi_profile *profile);

/* The mean grey between two distances, where 1 is the guess's outline. NaN off the image. */
float gi_ray_mean(const gi_ray *ray, float from, float to);

#endif
