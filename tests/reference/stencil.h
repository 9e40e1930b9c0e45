/* The solvers' operators as plain matrices. Vectors are doubles, row by row, with no padding. */
#ifndef TESTS_REFERENCE_STENCIL_H
#define TESTS_REFERENCE_STENCIL_H

#include "solve/system.h"

/* As gi_system, but on the host. */
typedef struct reference_system {
    gi_system_kind kind;
    int width, height;
    bool reflects;
    gi_stencil stencil;
    const double *coefficients; /* one vector of conductivities, or five of links and leaks */
    double mass, scale;
} reference_system;

/* As gi_sweep. */
typedef struct reference_step {
    const double *x, *y, *b;
    double keep, carry, step;
    gi_divisor divisor;
    int colours, colour;
} reference_step;

bool reference_is_fixed(const reference_system *system, int pixel);

void reference_sweep(const reference_system *system, const reference_step *step, double *out);

/*
 * Solves A x = b by Gaussian elimination, and returns false if memory runs out. `x` holds the guess
 * at first: fixed pixels keep its values, and if `is_singular` the solution keeps its mean.
 */
bool reference_solve(const reference_system *system, bool is_singular, const double *b, double *x);

/*
 * The weight of coarse pixel j in fine pixel i, when values are interpolated linearly between the
 * centres of `coarse` pixels that span the same length as `fine` ones. Beyond each end lies the
 * last pixel times `ghost`.
 */
double reference_interpolation(int fine, int coarse, double ghost, int i, int j);

#endif
