/* The relaxation methods: Jacobi, and multicolour (red-black) Gauss-Seidel. */
#include "solve/methods.h"

#include "base/size.h"
#include "solve/channel.h"

#include <math.h>

/* Runs until the next test is due. Tests grow rarer, so that they never cost much. */
static gpuimg_status relax_a_while(gi_solver *s, const gpuimg_array *b, gpuimg_array **x,
                                   gpuimg_array **spare)
{
    const bool is_jacobi = s->options.method == GI_JACOBI;
    gi_sweep sweep = {.b = b, .keep = 1, .step = is_jacobi ? s->damping : 1, .divisor = s->divisor};
    if (is_jacobi && s->system.kind == GI_LINKS)
        sweep.divisor = GI_BY_BOUND; /* negative links shrink the diagonal until it would diverge */
    sweep.colours = is_jacobi ? 0 : gi_colour_count(&s->system);
    const size_t due = s->options.is_counted ? 256 : gi_min(2 + s->iterations / 8, 256);
    const size_t end = gi_min(s->iterations + due, s->options.max_iterations);
    for (; s->iterations < end; s->iterations++) {
        sweep.colour = 0;
        do {
            sweep.x = *x;
            GI_TRY(gi_run_sweep(s->work, &s->system, &sweep, *spare));
            gi_swap(x, spare);
        } while (++sweep.colour < sweep.colours);
    }
    return GPUIMG_OK;
}

/*
 * In a stiff system a sweep changes x by less than its rounding long before x is right. So this
 * finds a correction z with A z = r, until the rounding of z in turn hides the residual.
 */
static gpuimg_status correct(gi_solver *s, gpuimg_array *x)
{
    GI_TRY(gi_zero(s->work, s->z));
    gi_sums noise;
    do {
        gi_sums solution;
        GI_TRY(relax_a_while(s, s->r, &s->z, &s->spare));
        GI_TRY(gi_residual(s->work, &s->system, s->r, s->z, s->spare));
        GI_TRY(gi_sums_of(s->work, s->spare, s->z, &noise));
        GI_TRY(gi_sums_of(s->work, x, s->z, &solution));
        gi_note_error(s, sqrt(noise.aa) / s->lambda_min,
                      sqrt(fmax(solution.aa + 2 * solution.ab + solution.bb, 0)));
    } while (!gi_is_finished(s) &&
             sqrt(noise.aa) > 16 * gi_epsilon(s) * s->lambda_max * sqrt(noise.bb));
    return gi_axpby(s->work, 1, x, 1, s->z, 0, x);
}

gpuimg_status gi_relax(gi_solver *s, const gpuimg_array *b, gpuimg_array **x)
{
    GI_TRY(gi_need(s, &s->spare));
    if (s->options.is_counted) {
        do {
            GI_TRY(relax_a_while(s, b, x, &s->spare));
            GI_TRY(gi_measure(s, b, *x));
        } while (!gi_is_finished(s));
        return GPUIMG_OK;
    }
    GI_TRY(gi_need(s, &s->z));
    GI_TRY(gi_measure(s, b, *x));
    while (!gi_is_finished(s)) {
        GI_TRY(correct(s, *x));
        if (!gi_is_finished(s))
            GI_TRY(gi_true_residual(s, b, *x));
    }
    return GPUIMG_OK;
}

gpuimg_status gi_relax_codes(gi_solver *s, const gpuimg_array *b, gpuimg_array **x)
{
    const gpuimg_layout layout = {s->system.layout.width, s->system.layout.height, 1,
                                  s->options.codes};
    gpuimg_array *codes[3] = {NULL}; /* b, x and a spare */
    for (size_t i = 0; i < GI_COUNT(codes); i++)
        GI_TRY(gi_array(s->work, &layout, &codes[i]));
    GI_TRY(b ? gi_encode(s->work, b, codes[0]) : gi_zero(s->work, codes[0]));
    GI_TRY(gi_encode(s->work, *x, codes[1]));

    double before = 0;
    do {
        before = s->residual;
        GI_TRY(relax_a_while(s, codes[0], &codes[1], &codes[2]));
        GI_TRY(gi_decode(s->work, codes[1], *x));
        GI_TRY(gi_measure(s, b, *x));
    } while (!gi_is_finished(s) && (s->options.is_counted || s->residual < before));

    for (size_t i = 0; i < GI_COUNT(codes); i++)
        gi_discard(s->work, codes[i]);
    return GPUIMG_OK;
}
