/* The convergence test of the iterative solvers. */
#include "solve/measure.h"

#include <float.h>
#include <math.h>

double gi_epsilon(const gi_solver *s)
{
    return s->system.layout.type == GPUIMG_F64 ? DBL_EPSILON / 2 : FLT_EPSILON / 2;
}

gpuimg_status gi_set_mean(gi_solver *s, gpuimg_array *plane, double wanted)
{
    double mean = 0;
    GI_TRY(gi_mean_of(s->work, plane, &mean));
    return gi_axpby(s->work, 1, plane, 0, NULL, wanted - mean, plane);
}

gpuimg_status gi_true_residual(gi_solver *s, const gpuimg_array *b, const gpuimg_array *x)
{
    GI_TRY(gi_need(s, &s->r));
    GI_TRY(gi_residual(s->work, &s->system, b, x, s->r));
    return gi_is_singular(&s->system) ? gi_set_mean(s, s->r, 0) : GPUIMG_OK;
}

/*
 * Fixed pixels have no error, and must not make that of the others look small. The norm of those is
 * what remains of the whole; where rounding may hide that, their number stands in for it.
 */
static double free_norm(const gi_solver *s, double size)
{
    const double pixels = (double)(s->system.layout.width * s->system.layout.height);
    const double fraction = fmax(1 - (double)s->system.fixed_pixels / pixels, 1 / pixels);
    const double rest = sqrt(fmax(size * size - s->fixed_norm * s->fixed_norm, 0));
    /* A solution may vanish, and below 1e-14 its squares do in floats. */
    const double min_size = fmax(1e-5 * s->guess_norm, 1e-14);
    return fmax(fmax(size, min_size) * sqrt(fraction), rest);
}

void gi_note_error(gi_solver *s, double error, double size)
{
    s->residual = error == 0 ? 0 : error / free_norm(s, size);

    const gi_tally *tally = s->tally;
    const double by_count = (double)s->iterations / (double)s->options.max_iterations;
    const double by_error =
        s->options.is_counted ? 0 : log(s->residual) / log(s->options.tolerance);
    if (tally->progress)
        tally->progress(tally->user,
                        tally->done + tally->fraction * fmin(fmax(by_count, by_error), 1));
}

gpuimg_status gi_measure(gi_solver *s, const gpuimg_array *b, const gpuimg_array *x)
{
    gi_sums sums;
    GI_TRY(gi_true_residual(s, b, x));
    GI_TRY(gi_sums_of(s->work, s->r, x, &sums));
    gi_note_error(s, sqrt(sums.aa) / s->lambda_min, sqrt(sums.bb));
    return GPUIMG_OK;
}

bool gi_is_finished(const gi_solver *s)
{
    return s->iterations >= s->options.max_iterations ||
           (!s->options.is_counted && !(s->residual > s->options.tolerance));
}
