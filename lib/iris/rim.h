/* Measuring how well an ellipse follows the rim of a pupil. */
#ifndef GI_IRIS_RIM_H
#define GI_IRIS_RIM_H

#include "iris/conic.h"

/* Fractions are of the outline's length. Greys are those of the profile. */
typedef struct gi_rim {
    gi_ellipse ellipse;
    float support;    /* the mean weight of the edges along it */
    float visible;    /* the fraction that has an edge on it */
    float gap;        /* the longest run that has none */
    float leak;       /* the fraction past which the interior's grey goes on */
    float seen;       /* the fraction that lies in the image */
    float scatter;    /* the edges' root mean square distance from it, in radii */
    float alignment;  /* the mean cosine between their normals and its own */
    float inner;      /* the median grey just within those edges */
    float contrast;   /* the median rise across them */
    float darkest;    /* of the interior, but for a few samples */
    float unevenness; /* the interior's median distance from `inner` */
    float rising;     /* the fraction of those seen that is brighter just outside */
    float isolation;  /* the same, further out */
} gi_rim;

/* False if no edge lies on the conic. */
bool gi_measure_rim(const gi_profile *profile, gi_conic conic, gi_rim *rim);

#endif
