/* solve: the linear system of a user's own stencil. */
#include "ops/solving.h"

#include "base/image.h"
#include "solve/weights.h"

#include <math.h>

enum {
    STENCIL,
    BOUNDARY,
    APPLY,
    SOLVER,
};

static const gpuimg_option options[] = {
    [STENCIL] = {"stencil", 0, GPUIMG_OPTION_GRID, "FILE",
                 .help = "the weights: a text grid of numbers with odd sides"},
    [BOUNDARY] = GI_BOUNDARY_OPTION,
    [APPLY] = {"apply", 0, GPUIMG_OPTION_FLAG,
               .help = "multiply by the stencil instead of solving"},
    [SOLVER] = GI_SOLVER_OPTIONS,
    {0},
};

static const gpuimg_output outputs[] = {
    {"image", GPUIMG_IMAGE, .shows_input = true, .help = "the solution, in floats"},
    {0},
};

/* The user's stencil is `factor` times the system's, whose centre is positive and whose weights are
 * near 1. */
typedef struct state {
    gi_system system;
    double factor;
} state;

static gpuimg_status check(const gi_setting *settings, gpuimg_error *error)
{
    GI_TRY(gi_check_solver(settings + SOLVER, error));
    if (!settings[STENCIL].given)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "solve needs a stencil; name its file with `stencil`");
    const gpuimg_image *grid = &settings[STENCIL].image;
    const size_t width = grid->layout.width;
    const size_t height = grid->layout.height;
    if (width % 2 == 0 || height % 2 == 0 || grid->layout.channels != 1)
        return GI_FAIL(
            error, GPUIMG_ERROR_INPUT,
            "the stencil is %zux%zu, and so has no centre; give it odd sides, by adding zeros",
            width, height);
    if (width / 2 > GI_MAX_RADIUS || height / 2 > GI_MAX_RADIUS)
        return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                       "the stencil is %zux%zu; its sides may be at most %d", width, height,
                       2 * GI_MAX_RADIUS + 1);
    for (size_t i = 0; i < width * height; i++)
        if (!isfinite(gi_sample(grid, i % width, i / width, 0)))
            return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                           "the stencil holds a weight that is not a finite number");
    if (!settings[APPLY].given && gi_sample(grid, width / 2, height / 2, 0) == 0)
        return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                       "no solver can handle this stencil, whose centre is 0; it can only be used "
                       "with `apply`");
    return GPUIMG_OK;
}

/*
 * The planes to solve in. Floats cannot resolve the stiffest systems, such as the biharmonic one on
 * more than a hundred pixels a side, nor the short waves that a strong blur nearly wipes out, so
 * those get doubles unless the user has chosen.
 */
static gpuimg_layout choose_planes(const gi_run *run, const gi_stencil *stencil, bool reflects)
{
    gpuimg_layout plane = gi_plane_layout(run);
    if (run->settings[SOLVER + GI_PRECISION].given || run->settings[APPLY].given ||
        !gpuimg_device_describe(run->work->device)->has_f64)
        return plane;
    const gi_spectrum spectrum =
        gi_spectrum_of(stencil, plane.width, plane.height, reflects, false, false);
    const double noise = fmax(1e-8 * spectrum.lambda_max, gi_stencil_sum(stencil) / 300);
    if (spectrum.lambda_min > 0 && spectrum.lambda_min < noise) {
        gi_log(run->work->device, "the system is too stiff for floats, so it is solved in doubles");
        plane.type = GPUIMG_F64;
    }
    return plane;
}

static gpuimg_status prepare(gi_run *run)
{
    GI_TRY(gi_check_planes(run));
    state *prepared = run->state;
    const gpuimg_image *grid = &run->settings[STENCIL].image;
    gi_stencil stencil = {(int)grid->layout.width / 2, (int)grid->layout.height / 2};
    double largest = 0;
    GI_FOR_OFFSETS (&stencil, dx, dy) {
        const int column = dx + stencil.radius_x;
        const int row = dy + stencil.radius_y;
        GI_WEIGHT(&stencil, dx, dy) = gi_sample(grid, (size_t)column, (size_t)row, 0);
        largest = fmax(largest, fabs(GI_WEIGHT(&stencil, dx, dy)));
    }
    /* Scaling the weights scales the solution, which would leave the range of fixed point. */
    const bool scales = largest > 0 && !gi_solves_in_codes(run->settings + SOLVER);
    prepared->factor = copysign(scales ? exp2(logb(largest)) : 1, GI_WEIGHT(&stencil, 0, 0));
    stencil = gi_stencil_axpby(1 / prepared->factor, &stencil, 0, &stencil);
    const bool reflects = run->settings[BOUNDARY].choice == GI_NEUMANN;
    const gpuimg_layout plane = choose_planes(run, &stencil, reflects);
    return gi_stencil_system(run->work, &stencil, &plane, reflects, &prepared->system);
}

static bool takes_f64(const gi_setting *settings)
{
    return gi_solves_in_f64(settings + SOLVER);
}

static void needs(const gi_run *run, gpuimg_needs *result)
{
    const bool applies = run->settings[APPLY].given;
    gi_need_planes(run, (applies ? 2 : 7) + (gi_has_alpha(run->layout) ? 3 : 0), result);
    result->is_local = applies;
    result->halo_x = applies ? run->settings[STENCIL].image.layout.width / 2 : 0;
    result->halo_y = applies ? run->settings[STENCIL].image.layout.height / 2 : 0;
}

static gpuimg_status check_solvable(const gi_solving *s, const gpuimg_array *b)
{
    gi_sums sums;
    GI_TRY(gi_sums_of(s->run->work, b, b, &sums));
    const double pixels = (double)(s->plane.width * s->plane.height);
    if (fabs(sums.a) <= 1e-4 * sqrt(pixels * sums.aa))
        return GPUIMG_OK;
    return GI_FAIL(s->run->work->error, GPUIMG_ERROR_NO_RESULT,
                   "the system is singular, as the stencil sums to zero, and has no solution "
                   "unless the image does "
                   "too; subtract its mean of %.6g, or use `boundary` dirichlet",
                   sums.a / pixels * s->unit);
}

/* Applies the user's stencil to `b`, or solves its system. `*x` may be exchanged for another. */
static gpuimg_status filter(gi_solving *s, gi_solver *solver, const gpuimg_array *b,
                            gpuimg_array **x)
{
    gi_work *work = s->run->work;
    state *prepared = s->run->state;
    GI_TRY(gi_ensure_plane(work, &s->plane, x));
    if (s->run->settings[APPLY].given)
        return GI_SWEEP(work, &prepared->system, *x, .x = b, .step = -prepared->factor);
    if (gi_is_singular(&prepared->system))
        GI_TRY(check_solvable(s, b));
    GI_TRY(gi_solve(solver, b, NULL, x));
    return gi_axpby(work, 1 / prepared->factor, *x, 0, NULL, 0, *x);
}

/* Whether each result is a multiple of a weighted mean: A has no negative entry, or its inverse. */
static bool averages(const gi_system *system, bool applies)
{
    GI_FOR_OFFSETS (&system->stencil, dx, dy) {
        const double weight = GI_WEIGHT(&system->stencil, dx, dy);
        if (applies ? weight < 0 : (dx || dy) && weight > 0)
            return false;
    }
    return system->mass > 0;
}

static gpuimg_status solve_weighted(gi_solving *s, gi_solver *solver, const gpuimg_array *alpha,
                                    gpuimg_array **result)
{
    gi_work *work = s->run->work;
    const state *prepared = s->run->state;
    const bool applies = s->run->settings[APPLY].given;
    const double sum = prepared->system.mass * prepared->factor;
    const gi_weighting weighting = {alpha, applies ? sum : 1 / sum,
                                    s->run->settings[BOUNDARY].choice == GI_DIRICHLET};
    const unsigned colours = gi_colours(s->run->layout);
    s->tally.fraction = 1.0 / (colours + 1);
    gpuimg_array *b = NULL;
    gpuimg_array *x = NULL;
    gpuimg_array *weights = NULL;
    GI_TRY(gi_array(work, &s->plane, &x));
    for (unsigned channel = 0; channel < colours; channel++) {
        GI_TRY(gi_load_channel(s, channel, &b));
        GI_TRY(gi_premultiply(work, &weighting, b, x));
        /* Only NaN gives a channel weights of its own, and that is never solved for. */
        if (applies || channel == 0)
            GI_TRY(filter(s, solver, x, &weights));
        GI_TRY(filter(s, solver, b, &x));
        GI_TRY(gi_load_channel(s, channel, &b));
        GI_TRY(gi_normalise(work, &weighting, x, weights, b));
        GI_TRY(gi_store_channel(s, b, channel, result));
    }
    return GPUIMG_OK;
}

static gpuimg_status solve_channels(gi_solving *s, gi_solver *solver, gpuimg_array **result)
{
    state *prepared = s->run->state;
    const bool applies = s->run->settings[APPLY].given;
    if (!applies)
        GI_TRY(gi_solver_init(s->run->work, &prepared->system, &s->options, &s->tally, solver));
    /* A stencil may be applied in tiles, which must all be treated alike. */
    gpuimg_array *alpha = NULL;
    if (averages(&prepared->system, applies))
        GI_TRY(applies ? gi_load_alpha(s, &alpha) : gi_load_alpha_unless_opaque(s, &alpha));
    if (alpha)
        return solve_weighted(s, solver, alpha, result);

    gpuimg_array *b = NULL;
    gpuimg_array *x = NULL;
    for (unsigned channel = 0; channel < gi_colours(s->run->layout); channel++) {
        GI_TRY(gi_load_channel(s, channel, &b));
        GI_TRY(filter(s, solver, b, &x));
        GI_TRY(gi_store_channel(s, x, channel, result));
    }
    return GPUIMG_OK;
}

static gpuimg_status run_solve(gi_run *run)
{
    state *prepared = run->state;
    const gpuimg_layout plane = prepared->system.layout;
    gpuimg_array *result = NULL;
    /* A grey image of the planes' own type is a plane already, but for its padding, which no sweep
     * uses. */
    if (run->settings[APPLY].given && gi_same_storage(run->layout, &plane)) {
        GI_TRY(gi_array(run->work, &plane, &result));
        GI_TRY(GI_SWEEP(run->work, &prepared->system, result, .x = run->input->image,
                        .step = -prepared->factor));
        return gi_emit_image(run, result);
    }

    gi_solving s;
    if (run->settings[APPLY].given)
        gi_begin_planes(run, &s);
    else
        GI_TRY(gi_begin_solving(run, true, &s));
    s.plane = plane;
    if (!run->preferred && !gi_is_float(s.result.type))
        s.result = (gpuimg_layout){plane.width, plane.height, s.result.channels, GPUIMG_F32};
    gi_solver solver = {0};
    const gpuimg_status status = solve_channels(&s, &solver, &result);
    gi_solver_free(&solver);
    GI_TRY(run->settings[APPLY].given ? status : gi_note_solves(&s, status));
    return gi_emit_image(run, result);
}

const gpuimg_operation gi_op_solve = {
    .name = "solve",
    .summary = "solve the linear system of a stencil, or apply the stencil",
    .input = GPUIMG_IMAGE,
    .options = options,
    .outputs = outputs,
    .methods =
        &(const struct gpuimg_methods){
            .variant = SOLVER,
            .state_size = sizeof(state),
            .check = check,
            .prepare = prepare,
            .needs = needs,
            .run = run_solve,
            .takes_f64 = takes_f64,
        },
};
