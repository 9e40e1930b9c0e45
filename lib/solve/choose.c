/* Setting up a solver: which method suits a system, and which cannot solve it. */
#include "solve/methods.h"

#include <math.h>

const char *const gi_method_names[] = {
    [GI_AUTO] = "auto",
    [GI_JACOBI] = "jacobi",
    [GI_GAUSS_SEIDEL] = "gauss-seidel",
    [GI_CG] = "cg",
    [GI_MULTIGRID] = "multigrid",
    [GI_MULTIGRID_CG] = "multigrid-cg",
    [GI_CHEBYSHEV] = "chebyshev",
    NULL,
};

static bool uses_multigrid(gi_method method)
{
    return method == GI_MULTIGRID || method == GI_MULTIGRID_CG;
}

/* Chebyshev's iteration needs sweeps by the root of the condition number, and nothing else. */
static gi_method fastest(const gi_solver *s)
{
    if (s->options.codes)
        return GI_JACOBI;
    double stiff = s->system.kind == GI_STENCIL ? 40 : 400;
    if (s->has_tolerance && s->system.kind != GI_LINKS) /* rounding must not hide the residual */
        stiff = fmin(stiff, s->options.tolerance / (4 * gi_epsilon(s)));
    if (s->lambda_max < stiff * s->lambda_min && !gi_is_singular(&s->system))
        return GI_CHEBYSHEV;
    /* Coarse grids help only if the longest waves are the weakest, and in a blur they are not. */
    return s->lambda_min < s->system.mass / 4 ? GI_CG : GI_MULTIGRID;
}

static gpuimg_status refuse(const gi_solver *s, const char *cause, const char *remedy)
{
    return GI_FAIL(s->work->error, GPUIMG_ERROR_USAGE,
                   "%s cannot handle this stencil, which %s; %s",
                   gi_method_names[s->options.method], cause, remedy);
}

static gpuimg_status choose_for_asymmetry(gi_solver *s, const gi_spectrum *spectrum, bool reflects)
{
    const gi_stencil *stencil = &s->system.stencil;
    if (reflects && s->system.mass == 0)
        return GI_FAIL(s->work->error, GPUIMG_ERROR_INPUT,
                       "no solver can handle this stencil, which is singular and not symmetric in "
                       "each axis; try "
                       "`boundary` dirichlet");
    if (s->options.method == GI_AUTO) {
        s->options.method = gi_stencil_dominates(stencil) ? GI_GAUSS_SEIDEL : GI_JACOBI;
        if (s->options.method == GI_JACOBI) {
            /* At a border that reflects, the diagonal may be small or negative. */
            s->divisor = GI_BY_ONE;
            s->damping = fmin(1 / GI_WEIGHT(stencil, 0, 0), spectrum->safe_step / 2);
        }
    }
    if (s->options.method == GI_JACOBI || s->options.method == GI_GAUSS_SEIDEL)
        return GPUIMG_OK;
    return refuse(s,
                  reflects ? "is not symmetric in each axis" : "is not symmetric about its centre",
                  "use `solver` auto, jacobi or gauss-seidel");
}

static gpuimg_status choose_for_stencil(gi_solver *s)
{
    const gi_stencil *stencil = &s->system.stencil;
    const gpuimg_layout *layout = &s->system.layout;
    const bool reflects = s->system.ghost_x == 1;
    const gi_spectrum spectrum =
        gi_spectrum_of(stencil, layout->width, layout->height, reflects, false, false);
    s->lambda_min = spectrum.lambda_min;
    s->lambda_max = spectrum.lambda_max;
    if (!reflects) /* sines are then no eigenvectors, and only the whole symbol is a bound */
        s->lambda_max =
            fmax(s->lambda_max,
                 gi_spectrum_of(stencil, 1 << 20, 1 << 20, true, false, false).lambda_max);
    s->lambda_max *= 1.01; /* the waves were only sampled */
    const bool relaxes = s->options.method == GI_JACOBI || s->options.method == GI_GAUSS_SEIDEL;
    if (relaxes && s->options.is_counted && GI_WEIGHT(stencil, 0, 0) > 0) {
        s->lambda_min = s->lambda_min > 0 ? s->lambda_min : s->lambda_max;
        return GPUIMG_OK;
    }
    if (!(s->lambda_min > 1e-20 * s->lambda_max))
        return GI_FAIL(
            s->work->error, GPUIMG_ERROR_INPUT,
            "no solver can handle this stencil, which is %s on an image of this size: it %s",
            s->lambda_min < -1e-14 * s->lambda_max ? "indefinite" : "singular",
            s->lambda_min < -1e-14 * s->lambda_max
                ? "keeps the sign of some waves and reverses others"
                : "wipes out more than the constant");

    if (!(reflects ? gi_conserves(&s->system) : gi_stencil_mirrors(stencil, true, true)))
        GI_TRY(choose_for_asymmetry(s, &spectrum, reflects));
    else if (s->options.method == GI_AUTO)
        s->options.method = fastest(s);
    if (s->options.method == GI_JACOBI && s->divisor == GI_BY_DIAGONAL &&
        spectrum.safe_step * GI_WEIGHT(stencil, 0, 0) < 1)
        return refuse(s, "has too light a centre, so that the iteration diverges",
                      "use `solver` auto");
    return GPUIMG_OK;
}

/* Finds A's smallest eigenvalue by inverse iteration, with a V-cycle for the inverse. */
static gpuimg_status find_lambda_min(gi_solver *s)
{
    GI_TRY(gi_multigrid_build(s->work, &s->system, &s->multigrid));
    GI_TRY(gi_need(s, &s->r));
    GI_TRY(gi_need(s, &s->z));
    GI_TRY(gi_need(s, &s->spare));
    /* The image of a constant under the cycle holds the slow modes, even if constants are null. */
    GI_TRY(gi_axpby(s->work, 0, NULL, 0, NULL, 1, s->z));
    GI_TRY(GI_SWEEP(s->work, &s->system, s->r, .b = s->z, .step = 1, .divisor = GI_BY_DIAGONAL,
                    .colours = 4, .colour = 0));
    for (int round = 0; round < 5; round++) {
        gi_sums sums;
        GI_TRY(gi_true_residual(s, s->r, NULL));
        GI_TRY(gi_v_cycle(s->work, &s->multigrid, s->r, s->z, s->spare));
        GI_TRY(gi_sums_of(s->work, s->r, s->z, &sums));
        if (!(sums.ab > 0))
            break;
        s->lambda_min = sums.aa / sums.ab / 3;
        GI_TRY(gi_axpby(s->work, 1 / sqrt(sums.bb), s->z, 0, NULL, 0, s->r));
    }
    s->lambda_min = s->lambda_min > 0 ? fmin(s->lambda_min, s->lambda_max / 2) : s->lambda_max / 2;
    /* The cycle may miss the slow mode of a good conductor within a poor one. */
    const double pixels = (double)(s->system.layout.width * s->system.layout.height);
    if (s->system.has_barriers)
        s->lambda_min = fmin(s->lambda_min, s->system.scale / s->system.contrast / sqrt(pixels));
    return GPUIMG_OK;
}

static gpuimg_status choose(gi_solver *s)
{
    s->damping = 1;
    s->divisor = GI_BY_DIAGONAL;
    if (s->system.kind == GI_STENCIL) {
        GI_TRY(choose_for_stencil(s));
    } else {
        s->lambda_min = s->system.mass;
        s->lambda_max = s->system.mass + s->system.scale * s->system.largest;
        if (s->options.method == GI_AUTO)
            s->options.method = fastest(s);
    }
    /* Undamped, Jacobi's iteration never reduces the chessboard mode of a singular system. */
    if (gi_is_singular(&s->system) && !s->options.is_counted)
        s->damping *= 0.9;

    if (!uses_multigrid(s->options.method))
        return s->lambda_min > 0 ? GPUIMG_OK : find_lambda_min(s);
    GI_TRY(gi_multigrid_build(s->work, &s->system, &s->multigrid));
    /* The coarse grids leave out a stencil's skew, so they estimate the error less well. */
    if (s->system.kind == GI_STENCIL && !gi_stencil_mirrors(&s->system.stencil, true, false))
        s->multigrid.error_factor = fmax(s->multigrid.error_factor, 8);
    return GPUIMG_OK;
}

gpuimg_status gi_solver_init(gi_work *work, const gi_system *system,
                             const gi_solver_options *options, gi_tally *tally, gi_solver *solver)
{
    *solver = (gi_solver){work, *system, *options, tally, .has_tolerance = options->tolerance > 0};
    GI_TRY(choose(solver));
    gi_solver_options *chosen = &solver->options;
    if (!solver->has_tolerance)
        chosen->tolerance = 1e-4;
    if (!chosen->is_counted && chosen->max_iterations == 0)
        chosen->max_iterations = uses_multigrid(chosen->method) ? 1000 : 1000000;
    gi_log(work->device, "solving with %s; eigenvalues from %.3g to %.3g",
           gi_method_names[chosen->method], solver->lambda_min, solver->lambda_max);
    return GPUIMG_OK;
}

gpuimg_status gi_solver_update(gi_solver *solver, const gi_system *system)
{
    gi_multigrid_free(solver->work, &solver->multigrid);
    solver->system = *system;
    return choose(solver);
}

void gi_solver_free(gi_solver *solver)
{
    if (!solver->work)
        return;
    gi_multigrid_free(solver->work, &solver->multigrid);
    const gpuimg_array *planes[] = {solver->r, solver->z, solver->p, solver->spare, solver->rings};
    for (size_t i = 0; i < sizeof planes / sizeof(gpuimg_array *); i++)
        gi_discard(solver->work, planes[i]);
    solver->work = NULL;
}
