/* Fitting a conic to the edges of a profile, by consensus and then by reweighted least squares. */
#ifndef GI_IRIS_CONIC_H
#define GI_IRIS_CONIC_H

#include "iris/ellipse.h"
#include "iris/profile.h"

/* x^2 + y^2 = wide (x^2 - y^2) + skew 2xy + along_x x + along_y y + constant, as in the profile. */
typedef struct gi_conic {
    float wide, skew, along_x, along_y, constant;
} gi_conic;

/* The edge of one ray that agrees best with a conic. */
typedef struct gi_match {
    const gi_rim_point *edge; /* NULL if none is near */
    float distance;           /* outwards, in the guess's radii */
    float cosine;             /* between the two normals */
    float weight;             /* the edge's, lessened by both */
    float leak;               /* if none is near: the weight of the best edge, if that is outside */
} gi_match;

/*
 * `expected` gives the shape where the edges leave it open; with axes of 0, that is a circle.
 * False if they fit no ellipse around the guess's centre.
 */
bool gi_fit_conic(const gi_profile *profile, gi_ellipse expected, gi_conic *conic);

/* The distance, in radii, beyond which an edge is not on the outline. */
float gi_rim_tolerance(const gi_profile *profile);

gi_match gi_match_ray(gi_conic conic, const gi_ray *ray, float tolerance);

/* Where a ray meets the conic: 1 is on the guess's outline. */
float gi_conic_distance(gi_conic conic, const gi_ray *ray);

/* In pixels. */
gi_ellipse gi_conic_ellipse(gi_conic conic, gi_oval guess);

#endif
