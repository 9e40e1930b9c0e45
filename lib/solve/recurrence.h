/* The numbers of Chebyshev's three-term recurrence, for eigenvalues within known bounds. */
#ifndef GI_SOLVE_RECURRENCE_H
#define GI_SOLVE_RECURRENCE_H

#include "solve/plane.h"

#include <math.h>

/* What each step takes off the error's logarithm. `condition` is the ratio of the bounds. */
static inline double gi_chebyshev_gain(double condition)
{
    const double root = sqrt(condition);
    return -log((root - 1) / (root + 1) + 1e-9);
}

/* The steps that multiply the error by `reduction` or less. */
static inline double gi_chebyshev_steps(double condition, double reduction)
{
    return ceil(acosh(1 / reduction) / gi_chebyshev_gain(condition));
}

/* The weight of a step, counted from 0. It is a float, so that it and 1 - weight add up to 1. */
static inline float gi_chebyshev_weight(double condition, size_t step, double previous)
{
    const double spread = (condition - 1) / (condition + 1);
    return step == 0 ? 1 : (float)(1 / (1 - spread * spread * (step == 1 ? 0.5 : previous / 4)));
}

/*
 * Bounds the error's norm from the sums of the guess (a) and the iterate (b). The steps have shrunk
 * the guess's error by a known factor, and the distance between the two tells how large it was.
 * This bound is sharper than the residual's, and needs no sweep.
 */
static inline double gi_chebyshev_error(double condition, size_t steps, gi_sums sums,
                                        double epsilon)
{
    const double distance = sqrt(fmax(sums.aa - 2 * sums.ab + sums.bb, 0) + 16 * epsilon * sums.bb);
    return distance / (cosh(gi_chebyshev_gain(condition) * (double)steps) - 1) +
           2 * epsilon * sqrt(condition * sums.bb);
}

#endif
