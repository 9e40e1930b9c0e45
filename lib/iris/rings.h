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

/* The caller sets the members before `found`. */
typedef struct gi_rings {
    const gi_search *search;
    gi_radii radii; /* that are tried */
    size_t count;
    gi_oval guesses[GI_MAX_GUESSES];
    float rolls[GI_MAX_GUESSES];     /* by which each one's rays are turned, from x towards y */
    double smallest[GI_MAX_GUESSES]; /* radii that narrow the range for each, or 0 */
    gi_outline found[GI_MAX_GUESSES];
    gpuimg_array *kurtosis; /* of the strips: bytes for 0 to 4 */
} gi_rings;

gpuimg_status gi_find_rings(gi_work *work, const gi_pyramid *pyramid, gi_rings *rings);

/* Rays from the centre of a guess, and places along them. */
typedef struct gi_polar_grid {
    int rays, places; /* the second a multiple of 16 */
    float spacing;    /* the blur of a sample, relative to its distance */
    gpuimg_array *directions;
    gpuimg_array *distances; /* where 1 is the guess's outline */
} gi_polar_grid;

/*
 * Only unrolls the image: `greys` gets a row for each guess and ray, from 0 at the pyramid's black
 * to 1 at its white, and NaN off the image.
 */
gpuimg_status gi_sample_strips(gi_work *work, const gi_pyramid *pyramid, const gi_polar_grid *grid,
                               const gi_oval *around, size_t count, gpuimg_array **greys);

#endif
