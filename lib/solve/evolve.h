/*
 * Time integration of the heat equation u' = f - L u, by implicit Euler steps or a Chebyshev
 * series.
 */
#ifndef GI_SOLVE_EVOLVE_H
#define GI_SOLVE_EVOLVE_H

#include "solve/heat_kernel.h"
#include "solve/solver.h"

#define GI_MAX_DEGREE 255

/* A way to advance by one span of time, any number of times. Its arrays belong to its work. */
typedef struct gi_evolution {
    gi_work *work;
    gi_system flow; /* L */
    gi_solver solver;
    bool is_implicit;
    bool is_incremental; /* solves for a step's change, rather than for its result */
    double step;         /* of the implicit or explicit steps that it is made of */
    size_t degree;       /* of the series in those steps; 0 for one plain step */
    double series[GI_MAX_DEGREE + 1];
    gi_heat_kernel kernel; /* which takes the series' place where there is no source */
    gpuimg_array *previous, *current, *next, *heated;
} gi_evolution;

/*
 * Plans `count` implicit Euler steps, each of length `span`; or, if `error` is not 0, as many spans
 * of the exact flow, to within that fraction of the solution in all. `flow` has no mass, and must
 * bound its eigenvalues in `largest`. Call gi_solver_free on the solver in any case.
 */
gpuimg_status gi_evolution_init(gi_work *work, const gi_system *flow, double span, size_t count,
                                double error, const gi_solver_options *options, gi_tally *tally,
                                gi_evolution *evolution);

/* The linear systems that one advance solves. */
size_t gi_evolution_solves(const gi_evolution *evolution);

/* Advances `*u`, which may be exchanged for another plane. `source` may be NULL. */
gpuimg_status gi_evolve(gi_evolution *evolution, const gpuimg_array *source, gpuimg_array **u);

#endif
