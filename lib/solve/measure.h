/* The convergence test of the iterative solvers: residuals, error estimates and when to stop. */
#ifndef GI_SOLVE_MEASURE_H
#define GI_SOLVE_MEASURE_H

#include "solve/solver.h"

/* Makes one of the solver's planes, unless it is there already. */
static inline gpuimg_status gi_need(gi_solver *s, gpuimg_array **plane)
{
    return gi_ensure_plane(s->work, &s->system.layout, plane);
}

gpuimg_status gi_set_mean(gi_solver *s, gpuimg_array *plane, double wanted);

/* s->r = b - A x, minus its mean if constants are in the null space. */
gpuimg_status gi_true_residual(gi_solver *s, const gpuimg_array *b, const gpuimg_array *x);

/* Takes `error` as an estimate of the error's norm, for a solution of norm `size`, and reports
 * progress. */
void gi_note_error(gi_solver *s, double error, double size);

/* Notes the bound on the error that the residual of x gives. */
gpuimg_status gi_measure(gi_solver *s, const gpuimg_array *b, const gpuimg_array *x);

/* Whether the iterations are used up, or the error noted last is small enough, or not a number. */
bool gi_is_finished(const gi_solver *s);

/* The relative rounding of a plane's numbers. */
double gi_epsilon(const gi_solver *s);

#endif
