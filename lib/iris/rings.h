/* Finding the outline, dark within, near each of several guesses. */
#ifndef GI_IRIS_RINGS_H
#define GI_IRIS_RINGS_H

#include "iris/outline.h"
#include "iris/pyramid.h"

enum {
    GI_MOST_GUESSES = 16,
};

/* The caller sets the first four members. */
typedef struct gi_rings {
    const gi_search *search;
    gi_radii radii; /* that are tried */
    size_t count;
    gi_oval guesses[GI_MOST_GUESSES];
    gi_outline found[GI_MOST_GUESSES];
    gpuimg_array *kurtosis; /* of the strips, if the search uses it: bytes for 0 to 4 */
} gi_rings;

gpuimg_status gi_find_rings(gi_work *work, const gi_pyramid *pyramid, gi_rings *rings);

#endif
