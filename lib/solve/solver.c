/*
 * The steps common to all solves: the first guess, the solution's mean, and the convergence check.
 */
#include "solve/methods.h"

#include <math.h>

/* The mean that the solution of a system that conserves it must have. */
static gpuimg_status find_mean(gi_solver *s, const gpuimg_array *b, const gpuimg_array *guess,
                               double *mean)
{
    if (gi_is_singular(&s->system))
        return guess ? gi_mean_of(s->work, guess, mean) : GPUIMG_OK;
    if (b)
        GI_TRY(gi_mean_of(s->work, b, mean));
    *mean /= s->system.mass;
    return GPUIMG_OK;
}

/* Full multigrid finds a far better start than any guess. The mean is known already.
 */
static gpuimg_status start_from_coarse_grids(gi_solver *s, const gpuimg_array *b, double mean,
                                             gpuimg_array *x)
{
    GI_TRY(gi_need(s, &s->r));
    GI_TRY(gi_axpby(s->work, 1, b, 0, NULL, -mean * s->system.mass, s->r));
    GI_TRY(gi_need(s, &s->spare));
    GI_TRY(gi_full_multigrid_start(s->work, &s->multigrid, s->r, x, s->spare));
    return mean == 0 ? GPUIMG_OK : gi_axpby(s->work, 1, x, 0, NULL, mean, x);
}

static gpuimg_status start(gi_solver *s, const gpuimg_array *b, const gpuimg_array *guess,
                           double mean, gpuimg_array *x)
{
    if (s->system.kind == GI_STENCIL && s->options.method == GI_MULTIGRID)
        return start_from_coarse_grids(s, b, mean, x);
    if (guess) {
        const bool has_fixed = s->system.fixed_pixels > 0;
        if (has_fixed) /* this leaves the fixed pixels alone in x */
            GI_TRY(
                GI_SWEEP(s->work, &s->system, x, .y = guess, .carry = 1, .b = guess, .step = -1));
        gi_sums sums;
        GI_TRY(gi_sums_of(s->work, guess, has_fixed ? x : guess, &sums));
        s->guess_norm = sqrt(sums.aa);
        s->fixed_norm = has_fixed ? sqrt(sums.bb) : 0;
    }
    return gi_axpby(s->work, 1, guess, 0, NULL, 0, x);
}

static gpuimg_status iterate(gi_solver *s, const gpuimg_array *b, const gpuimg_array *guess,
                             gpuimg_array **x)
{
    const gi_method method = s->options.method;
    if (method == GI_CHEBYSHEV && guess == b && !gi_is_singular(&s->system) &&
        !s->system.fixed_pixels)
        return gi_chebyshev(s, b, guess, x); /* which keeps the mean by itself */

    /* A count of Jacobi's or Gauss-Seidel's sweeps gives just what the textbook's would. */
    const bool relaxes = method == GI_JACOBI || method == GI_GAUSS_SEIDEL;
    const bool keeps_mean =
        gi_conserves(&s->system) && !s->options.codes && !(relaxes && s->options.is_counted);
    double mean = 0;
    if (keeps_mean)
        GI_TRY(find_mean(s, b, guess, &mean));
    GI_TRY(start(s, b, guess, mean, *x));

    if (relaxes)
        GI_TRY(s->options.codes ? gi_relax_codes(s, b, x) : gi_relax(s, b, x));
    else if (method == GI_CHEBYSHEV)
        GI_TRY(gi_chebyshev(s, b, *x, x));
    else
        GI_TRY(method == GI_MULTIGRID ? gi_multigrid_cycles(s, b, x)
                                      : gi_conjugate_gradients(s, b, x));
    return keeps_mean ? gi_set_mean(s, *x, mean) : GPUIMG_OK;
}

static gpuimg_status check_convergence(const gi_solver *s)
{
    const gi_solver_options *options = &s->options;
    const char *name = gi_method_names[options->method];
    if (!isfinite(s->residual))
        return GI_FAIL(
            s->work->error, GPUIMG_ERROR_NO_RESULT,
            "%s diverged: the residual is not a finite number after %zu iterations; try another "
            "`solver`, or `precision` f64",
            name, s->iterations);
    const bool is_at_limit = s->iterations >= options->max_iterations;
    /* Fixed point cannot reach the usual tolerance: it is done when it gets no further. */
    if (options->is_counted || options->reduction > 0 || s->residual <= options->tolerance ||
        (options->codes && !s->has_tolerance && !is_at_limit))
        return GPUIMG_OK;
    const char *remedy =
        s->system.layout.type == GPUIMG_F64 ? "raise `tol`" : "raise `tol` or the `precision`";
    return GI_FAIL(s->work->error, GPUIMG_ERROR_NO_RESULT,
                   "%s did not converge: the residual is %.3g after %zu iterations, above the "
                   "tolerance of %.3g; %s",
                   name, s->residual, s->iterations, options->tolerance,
                   is_at_limit ? "raise `max-iterations`, or try another `solver`" : remedy);
}

gpuimg_status gi_solve(gi_solver *solver, const gpuimg_array *b, const gpuimg_array *guess,
                       gpuimg_array **x)
{
    solver->iterations = 0;
    solver->residual = INFINITY;
    solver->guess_norm = 0;
    solver->fixed_norm = 0;
    GI_TRY(gi_need(solver, x));
    GI_TRY(iterate(solver, b, guess, x));

    gi_tally *tally = solver->tally;
    tally->iterations += solver->iterations;
    tally->residual = solver->residual <= tally->residual ? tally->residual : solver->residual;
    tally->done += tally->fraction;
    return check_convergence(solver);
}
