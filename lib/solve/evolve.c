/*
 * The exact flow multiplies each eigenvector of L by exp(-T lambda). Euler's steps would need
 * hundreds to come close. Instead that function is expanded in Chebyshev polynomials of a single
 * step S, and the series is summed by their recurrence:
 *  - of an explicit step, S = I - 2 L / largest, to a degree that grows as the root of T;
 *  - or of an implicit one, S = 2 (I + tau L)^-1 - I, to a degree of about twelve whatever T is.
 * Sources and fixed pixels make a step affine. The series then still holds, as its terms add up
 * to 1.
 */
#include "solve/evolve.h"

#include <math.h>

enum {
    IMPLICIT_STEPS = 8, /* T / tau, near the best for the degrees in use */
};

/* What the flow does to an eigenvector that a step multiplies by s. */
static double decay(const gi_evolution *e, double span, double s)
{
    const double steps = span / e->step;
    return exp(-steps * (e->is_implicit ? (1 - s) / (1 + s) : 1 - s));
}

/* Finds the shortest series that is accurate enough. Returns false if it is too long. */
static bool expand(gi_evolution *e, double span, double error)
{
    double all[2 * GI_MAX_DEGREE] = {0};
    const size_t count =
        e->is_implicit ? 64 : (size_t)fmin(8 * sqrt(span / e->step) + 16, 2 * GI_MAX_DEGREE);
    for (size_t node = 0; node < 2 * count; node++) {
        const double s = cos(M_PI * ((double)node + 0.5) / (double)(2 * count));
        const double value = decay(e, span, s) / (double)count;
        double before = s;
        double polynomial = 1;
        for (size_t k = 0; k < count; k++) {
            all[k] += value * polynomial;
            const double after = 2 * s * polynomial - before;
            before = polynomial;
            polynomial = after;
        }
    }

    /* The terms left out bound the error in the flow; times k^2, in the heat that sources add. */
    const double slope = (e->is_implicit ? 2 : 1) * e->step / span;
    double tail = 0;
    for (e->degree = count - 1; e->degree > 1; e->degree--) {
        tail += fabs(all[e->degree]) * fmax(1, slope * (double)(e->degree * e->degree));
        if (tail > error)
            break;
    }
    if (e->degree > GI_MAX_DEGREE)
        return false;
    e->series[0] = 1;
    for (size_t k = 1; k <= e->degree; k++) {
        e->series[k] = all[k];
        e->series[0] -= all[k];
    }
    return true;
}

static gpuimg_status implicit_system(gi_evolution *e, gi_system *system)
{
    *system = e->flow;
    system->mass = 1;
    system->scale *= e->step;
    if (e->flow.kind != GI_STENCIL)
        return GPUIMG_OK;
    const gi_stencil identity = gi_identity_stencil();
    const gi_stencil stencil = gi_stencil_axpby(1, &identity, e->step, &e->flow.stencil);
    GI_TRY(gi_stencil_system(e->work, &stencil, &e->flow.layout, e->flow.ghost_x == 1, system));
    system->mass = 1; /* however long the step, and the weights' sum however rounded */
    return GPUIMG_OK;
}

/*
 * The solves' errors add up, so each is held to a fraction of the total. Where floats cannot reach
 * that, mild steps are solved for their change instead, whose error shrinks with the step.
 */
static double choose_tolerance(gi_evolution *e, double budget)
{
    const double reachable = e->degree ? 5e-6 : 1e-5;
    e->is_incremental = budget < reachable && e->step * e->flow.scale * e->flow.largest < 1e4;
    return e->is_incremental ? 3e-5 : fmax(budget, reachable);
}

gpuimg_status gi_evolution_init(gi_work *work, const gi_system *flow, double span, size_t count,
                                double error, const gi_solver_options *options, gi_tally *tally,
                                gi_evolution *evolution)
{
    gi_evolution *e = evolution;
    *e = (gi_evolution){.work = work, .flow = *flow, .step = 2 / (flow->scale * flow->largest)};
    error = error > 0 ? fmax(error / (double)count, 1e-7) : 0;
    if (error > 0 && options->method == GI_AUTO && span < 5000 * e->step &&
        expand(e, span, error)) {
        GI_TRY(gi_plan_heat_kernel(work, flow, span, error, &e->kernel));
        if (e->kernel.weights)
            gi_log(work->device, "where no source heats, a convolution of radius %d serves",
                   e->kernel.radius);
        gi_log(work->device, "the series has %zu explicit steps", e->degree);
        return GPUIMG_OK;
    }

    e->is_implicit = true;
    e->step = error > 0 ? span / IMPLICIT_STEPS : span;
    e->degree = 0;
    gi_solver_options stricter = *options;
    if (error > 0) {
        expand(e, span, error);
        gi_log(work->device, "summing a series of %zu implicit steps", e->degree);
    }
    const double budget = 1e-4 / (double)count; /* of the usual tolerance, for one span */
    if (stricter.tolerance == 0 && !stricter.codes && !stricter.is_counted)
        stricter.tolerance = choose_tolerance(e, error > 0 ? fmax(error, budget) / 10 : budget);
    gi_system system;
    GI_TRY(implicit_system(e, &system));
    return gi_solver_init(work, &system, &stricter, tally, &e->solver);
}

size_t gi_evolution_solves(const gi_evolution *evolution)
{
    if (!evolution->is_implicit)
        return 0;
    return evolution->degree ? evolution->degree : 1;
}

/* e->next = (I + tau L)^-1 (u + tau f), which is also u + (I + tau L)^-1 tau (f - L u). */
static gpuimg_status implicit_step(gi_evolution *e, const gpuimg_array *source,
                                   const gpuimg_array *u)
{
    if (source || e->is_incremental)
        GI_TRY(gi_ensure_plane(e->work, &e->flow.layout, &e->heated));
    if (e->is_incremental) {
        GI_TRY(GI_SWEEP(e->work, &e->flow, e->heated, .x = u, .b = source, .step = e->step));
        GI_TRY(gi_solve(&e->solver, e->heated, NULL, &e->next));
        return gi_axpby(e->work, 1, u, 1, e->next, 0, e->next);
    }
    if (source) {
        GI_TRY(gi_axpby(e->work, 1, u, e->step, source, 0, e->heated));
        u = e->heated;
    }
    return gi_solve(&e->solver, u, u, &e->next);
}

/* Sets `out`, which may be `before`, to `times` S u, minus `before` if that is given. */
static gpuimg_status recur(gi_evolution *e, const gpuimg_array *source, const gpuimg_array *u,
                           double times, const gpuimg_array *before, gpuimg_array *out)
{
    if (!e->is_implicit)
        return GI_SWEEP(e->work, &e->flow, out, .x = u, .y = before, .b = source, .keep = times,
                        .carry = -1, .step = times * e->step);
    GI_TRY(implicit_step(e, source, u));
    GI_TRY(gi_axpby(e->work, 2 * times, e->next, -times, u, 0, e->next));
    return gi_axpby(e->work, 1, e->next, -1, before, 0, out);
}

gpuimg_status gi_evolve(gi_evolution *evolution, const gpuimg_array *source, gpuimg_array **u)
{
    gi_evolution *e = evolution;
    if (e->kernel.weights && !source) {
        GI_TRY(gi_ensure_plane(e->work, &e->flow.layout, &e->current));
        GI_TRY(gi_apply_heat_kernel(e->work, &e->kernel, *u, e->current));
        gi_swap(u, &e->current);
        return GPUIMG_OK;
    }
    if (e->degree == 0) {
        const bool heats_in_place = source && !e->is_incremental; /* which saves a plane */
        if (heats_in_place)
            GI_TRY(gi_axpby(e->work, 1, *u, e->step, source, 0, *u));
        GI_TRY(implicit_step(e, heats_in_place ? NULL : source, *u));
        gi_swap(u, &e->next);
        return GPUIMG_OK;
    }

    GI_TRY(gi_ensure_plane(e->work, &e->flow.layout, &e->previous));
    GI_TRY(gi_ensure_plane(e->work, &e->flow.layout, &e->current));
    GI_TRY(gi_axpby(e->work, 1, *u, 0, NULL, 0, e->current));
    for (size_t k = 1; k <= e->degree; k++) {
        GI_TRY(
            recur(e, source, e->current, k == 1 ? 1 : 2, k == 1 ? NULL : e->previous, e->previous));
        gi_swap(&e->previous, &e->current);
        GI_TRY(gi_axpby(e->work, k == 1 ? e->series[0] : 1, *u, e->series[k], e->current, 0, *u));
    }
    return GPUIMG_OK;
}
