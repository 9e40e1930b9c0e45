/* The search for an outline, one sample at a time and in doubles. */
#ifndef TESTS_REFERENCE_IRIS_H
#define TESTS_REFERENCE_IRIS_H

#include "iris/outline.h"
#include "iris/pyramid.h"

/* The mean grey of the square of the region that a pixel of a level stands for. */
double reference_level(const gpuimg_image *image, gi_region region, int level, size_t x, size_t y);

/* Takes only the region, the number of levels and the greys from `pyramid`. */
void reference_edges(const gpuimg_image *image, const gi_pyramid *pyramid, const gi_search *search,
                     gi_oval guess, double roll, gi_edge *edges);

#endif
