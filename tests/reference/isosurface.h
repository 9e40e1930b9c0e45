/* Marching tetrahedra and cubes in doubles, one edge and one cell at a time, with no tables. */
#ifndef TESTS_REFERENCE_ISOSURFACE_H
#define TESTS_REFERENCE_ISOSURFACE_H

#include "base/vector.h"

#include <stdbool.h>
#include <stddef.h>

/* A point is inside where its value is at least 0. */
typedef struct reference_field {
    int size[3];
    const double *values; /* x runs fastest */
    gi_vector origin, axes[3];
    bool has_cubes; /* whole cells, where corners that are inside join only along edges */
} reference_field;

typedef struct reference_vertex {
    gi_vector position;
    gi_vector normal;    /* not normalised */
    gi_vector index;     /* the position in the grid */
    size_t inner, outer; /* the points at the ends of its edge */
} reference_vertex;

/* In the order of the edges' lower ends, then of their upper ones. Returns how many there are. */
size_t reference_vertices(const reference_field *field, reference_vertex *vertices);

typedef struct reference_totals {
    size_t triangles;
    double area;
    double volume; /* of all that is inside */
} reference_totals;

/* With cubes only the count is given, since the rest depends on how polygons are divided. */
reference_totals reference_measure(const reference_field *field);

#endif
