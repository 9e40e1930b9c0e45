/* The conjugate gradient method, and multigrid cycles with or without it. */
#include "solve/methods.h"

#include <math.h>

/* The slots: r.z of the even and of the odd iterations, and p.Ap. */
enum {
    CURVATURE = 2,
};

static bool has_multigrid(const gi_solver *s)
{
    return s->options.method != GI_CG;
}

/*
 * Without multigrid, an iteration costs little more than reading a sum, so most go untested. A tiny
 * system is solved in a few, though, and further ones would amplify its rounding.
 */
static bool is_tested(const gi_solver *s, size_t step)
{
    return has_multigrid(s) || step % 8 == 0 ||
           s->system.layout.width * s->system.layout.height < 256;
}

/* A constant diagonal would change nothing, so then z is r itself. */
static gpuimg_status precondition(gi_solver *s, const gpuimg_array **z)
{
    *z = s->r;
    if (!has_multigrid(s) && s->system.kind == GI_STENCIL)
        return GPUIMG_OK;
    GI_TRY(gi_need(s, &s->z));
    *z = s->z;
    if (has_multigrid(s))
        return gi_v_cycle(s->work, &s->multigrid, s->r, s->z, s->spare);
    return GI_SWEEP(s->work, &s->system, s->z, .b = s->r, .step = 1, .divisor = GI_BY_DIAGONAL);
}

/*
 * A cycle's correction is close to the error, but for short waves that the smoother misses, and
 * pockets between barriers, which the coarse grids cannot tell apart. Otherwise the smallest
 * eigenvalue bounds the error, if it is known.
 */
static bool trusts_cycles(const gi_solver *s)
{
    const bool is_unreliable = s->system.has_barriers || s->multigrid.error_factor > 50;
    return has_multigrid(s) && !(is_unreliable && s->lambda_min > 0);
}

static gpuimg_status test(gi_solver *s, int slot, const gpuimg_array *x)
{
    gi_sums residual;
    gi_sums solution;
    GI_TRY(gi_sums_of(s->work, x, x, &solution));
    GI_TRY(gi_read_slot(s->work, &s->slots, slot, &residual));
    /* The error of a good conductor within a poor one is hidden in proportion to their contrast. */
    const double error_factor = fmax(
        s->multigrid.error_factor, s->system.has_barriers ? fmax(32, s->system.contrast / 16) : 2);
    gi_note_error(
        s, trusts_cycles(s) ? error_factor * sqrt(residual.bb) : sqrt(residual.aa) / s->lambda_min,
        sqrt(solution.aa));
    return GPUIMG_OK;
}

/* Iterates from the true residual, until the one that it updates passes the test. */
static gpuimg_status run_cg(gi_solver *s, const gpuimg_array *b, gpuimg_array *x,
                            double *first_residual)
{
    gi_work *work = s->work;
    GI_TRY(gi_true_residual(s, b, x));
    for (size_t step = 0;; step++, s->iterations++) {
        const int slot = (int)(step % 2);
        const gpuimg_array *z = NULL;
        GI_TRY(precondition(s, &z));
        GI_TRY(gi_sum_into(work, s->r, z, &s->slots, slot));
        if (is_tested(s, step) || s->iterations >= s->options.max_iterations) {
            GI_TRY(test(s, slot, x));
            *first_residual = step == 0 ? s->residual : *first_residual;
            if (gi_is_finished(s))
                return GPUIMG_OK;
        }
        GI_TRY(step == 0 ? gi_axpby(work, 1, z, 0, NULL, 0, s->p)
                         : gi_cg_direction(work, s->p, z, &s->slots, slot, !slot));
        GI_TRY(gi_apply(work, &s->system, s->p, s->spare));
        GI_TRY(gi_sum_into(work, s->p, s->spare, &s->slots, CURVATURE));
        GI_TRY(gi_cg_update(work, x, s->r, s->p, s->spare, &s->slots, slot, CURVATURE));
        if (gi_is_singular(&s->system) && is_tested(s, step))
            GI_TRY(gi_true_residual(s, s->r, NULL)); /* rounding must not push r out of A's range */
    }
}

/*
 * Rounding lets the updated residual drift from the true one, so CG is restarted when it ends. With
 * multigrid's estimate, the last run must pass at once. Otherwise rounding x alone keeps the bound
 * on the error high, so the second run is final.
 */
gpuimg_status gi_conjugate_gradients(gi_solver *s, const gpuimg_array *b, gpuimg_array **x)
{
    GI_TRY(gi_need(s, &s->p));
    GI_TRY(gi_need(s, &s->spare));
    double previous = INFINITY;
    for (int round = 0;; round++) {
        double first = 0;
        GI_TRY(run_cg(s, b, *x, &first));
        if (s->options.is_counted || !(s->residual <= s->options.tolerance) ||
            first <= s->options.tolerance || (!trusts_cycles(s) && round == 1))
            return GPUIMG_OK;
        if (round > 1 && first > previous / 2) {
            s->residual = first;
            return GPUIMG_OK;
        }
        previous = first;
    }
}

/* Plain cycles, as long as each gains a factor of three; CG takes over from any that do not. */
gpuimg_status gi_multigrid_cycles(gi_solver *s, const gpuimg_array *b, gpuimg_array **x)
{
    GI_TRY(gi_need(s, &s->z));
    GI_TRY(gi_need(s, &s->spare));
    for (double previous = INFINITY; s->multigrid.error_factor < 1;) {
        gi_sums sums;
        GI_TRY(gi_true_residual(s, b, *x));
        GI_TRY(gi_v_cycle(s->work, &s->multigrid, s->r, s->z, s->spare));
        GI_TRY(gi_sums_of(s->work, s->z, *x, &sums));
        if (sqrt(sums.aa) > previous / 3 && !s->options.is_counted)
            break;
        previous = sqrt(sums.aa);
        GI_TRY(gi_axpby(s->work, 1, *x, 1, s->z, 0, *x));
        s->iterations++;
        gi_note_error(s, s->multigrid.error_factor * previous,
                      sqrt(fmax(sums.aa + 2 * sums.ab + sums.bb, 0)));
        if (gi_is_finished(s))
            return GPUIMG_OK;
    }
    return gi_conjugate_gradients(s, b, x);
}
