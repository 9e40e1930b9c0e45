/* Fitting an outline to the edge points of a search, and measuring its support. */
#ifndef GI_IRIS_OUTLINE_H
#define GI_IRIS_OUTLINE_H

#include "iris/search.h"

/* What one ray met, as in kernels/iris/rings.cl. Greys run from 0 to 1, and are NaN off the image.
 */
typedef struct gi_edge {
    int32_t winner;     /* the best score's index: its curve times the spans, plus its span */
    float place;        /* of the steepest slope near that curve */
    float evidence;     /* 0 unless the slope peaks there */
    float inner, outer; /* the greys on its two sides */
    float within;       /* the mean grey from the nearest place up to the inner side */
    float prominence; /* the rise over four places at the curve, less that halfway from the guess */
} gi_edge;

/* Fractions are of the rays, by their weights. */
typedef struct gi_outline {
    gi_oval oval;
    double support;         /* the mean evidence along it */
    double inner, outer;    /* the greys beside it */
    double seen;            /* the fraction that lies in the image */
    double rising;          /* the fraction of those seen that rise by a quarter of the mean rise */
    double tight;           /* the fraction of those seen whose edge lies right on it */
    double scatter;         /* the root mean square distance of the edges near it, in radii */
    double darkest;         /* of the greys just within it, but for a few rays */
    double grey;            /* of what it encloses: the median of the rays */
    double prominence;      /* the mean of the rays seen: negative on the tail of a blurred pupil */
    double roughness;       /* the median step from ray to ray in the grey outside it */
    double inner_roughness; /* the same inside it */
    float roll;             /* by which the rays were turned */
    const gi_search *search;
    float held[GI_MAX_RAYS]; /* the evidence along it, ray by ray */
} gi_outline;

/* Where the edges leave it open, the outline takes the centre and the shape of the guess. */
gi_outline gi_fit_outline(const gi_search *search, gi_oval guess, float roll, const gi_edge *edges);

#endif
