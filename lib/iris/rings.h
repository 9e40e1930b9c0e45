/*
 * Finding a dark outline near each of several guesses, by a Hough transform in log-polar
 * coordinates.
 */
#ifndef GI_IRIS_RINGS_H
#define GI_IRIS_RINGS_H

#include "iris/outline.h"
#include "iris/pyramid.h"

enum {
    GI_MAX_GUESSES = 16,
};

/* The caller sets the first four members. */
typedef struct gi_rings {
    const gi_search *search;
    gi_radii radii; /* that are tried */
    size_t count;
    gi_oval guesses[GI_MAX_GUESSES];
    gi_outline found[GI_MAX_GUESSES];
    gpuimg_array *kurtosis; /* of the strips, if the search uses it: bytes for 0 to 4 */
} gi_rings;

gpuimg_status gi_find_rings(gi_work *work, const gi_pyramid *pyramid, gi_rings *rings);

#endif
