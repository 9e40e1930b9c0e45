/* Chebyshev's iteration: CG's pace without its sums, where the eigenvalues' bounds are known. */
#include "solve/methods.h"

#include "base/size.h"
#include "solve/recurrence.h"

#include <math.h>

extern const gi_source gi_cl_solve_burst, gi_cl_solve_wavefront;

enum {
    BURST = 4,                       /* steps in one pass, on a GPU */
    BURST_ROWS = 8,                  /* for each work-item */
    WAVEFRONT = 16,                  /* steps in one pass, on a CPU */
    BAND_ROWS = 64,                  /* at least, since bands overlap */
    RING_ROWS = 4 * (WAVEFRONT + 2), /* for each band, as in the kernel */
};

/* The three-term recurrence, between its tests. */
typedef struct recurrence {
    const gpuimg_array *b, *current, *previous;
    double weight;
    gi_program *burst; /* NULL if steps are taken one at a time */
    size_t burst_steps;
    bool is_ending; /* no step follows this burst, so it need not keep the previous iterate */
} recurrence;

static double condition_of(const gi_solver *s)
{
    return s->lambda_max / s->lambda_min;
}

static double next_weight(gi_solver *s, recurrence *r)
{
    r->weight = gi_chebyshev_weight(condition_of(s), s->iterations++, r->weight);
    return r->weight;
}

static gpuimg_status take_step(gi_solver *s, recurrence *r, gpuimg_array **x)
{
    const double weight = next_weight(s, r);
    GI_TRY(GI_SWEEP(s->work, &s->system, s->spare, .x = r->current, .y = r->previous, .b = r->b,
                    .keep = weight, .carry = 1 - weight,
                    .step = weight * 2 / (s->lambda_max + s->lambda_min)));
    gi_swap(x, &s->spare);
    r->previous = r->current;
    r->current = *x;
    return GPUIMG_OK;
}

static gpuimg_status find_burst(gi_solver *s, recurrence *r)
{
    const gi_system *system = &s->system;
    if (system->kind != GI_LINKS || system->has_leaks || system->layout.type != GPUIMG_F32 ||
        !r->b || !r->current)
        return GPUIMG_OK;
    if (gi_uses_strips(s->work->device)) {
        r->burst_steps = WAVEFRONT;
        if (system->layout.height < BAND_ROWS && system->layout.width > 4096)
            return GPUIMG_OK; /* the rings would outweigh the planes */
        return gi_program_get(s->work, &gi_cl_solve_wavefront, &r->burst, "%s", "");
    }
    r->burst_steps = BURST;
    GI_TRY(gi_program_get(s->work, &gi_cl_solve_burst, &r->burst,
                          "#define BURST %d\n#define ROWS %d", BURST, BURST_ROWS));
    if (gi_program_group(r->burst) < 64) /* its tile would be all margin */
        r->burst = NULL;
    return GPUIMG_OK;
}

/* The arguments with which both kernels begin. */
#define PLANES(s, r, grid)                                                            \
    GI_ARRAY((s)->system.coefficients), GI_ARRAY((r)->b), GI_ARRAY((r)->current),     \
        GI_ARRAY((r)->previous ? (r)->previous : (r)->current), GI_ARRAY((s)->spare), \
        GI_ARRAY((r)->is_ending ? NULL : (s)->z), GI_STRUCT(grid)
#define FACTORS(s)                                                                  \
    GI_REALS(GPUIMG_F32, 2 / ((s)->lambda_max + (s)->lambda_min), (s)->system.mass, \
             (s)->system.scale)

static gpuimg_status launch_burst(gi_solver *s, recurrence *r, size_t steps)
{
    float weights[8] = {0};
    for (size_t i = 0; i < steps; i++)
        weights[i] = (float)next_weight(s, r);
    const gi_grid grid = gi_grid_of(&s->system.layout);
    const size_t group = gi_program_group(r->burst);
    const size_t columns = group < 256 ? 32 : 64;
    const size_t margins = 2 * (size_t)BURST;
    const size_t groups = gi_divide_up((size_t)grid.stride, columns - margins) *
                          gi_divide_up((size_t)grid.height, group / columns * BURST_ROWS - margins);
    return GI_LAUNCH(s->work, r->burst, "burst", groups, PLANES(s, r, grid), GI_STRUCT(weights),
                     FACTORS(s), GI_INT(steps));
}

static gpuimg_status launch_wavefront(gi_solver *s, recurrence *r, size_t steps)
{
    float weights[WAVEFRONT] = {0};
    for (size_t i = 0; i < steps; i++)
        weights[i] = (float)next_weight(s, r);
    const gi_grid grid = gi_grid_of(&s->system.layout);
    const size_t bands =
        gi_max(gi_min(gi_busy_groups(s->work->device) / 2, (size_t)grid.height / BAND_ROWS), 1);
    if (!s->rings)
        GI_TRY(gi_list(s->work, GPUIMG_F32, bands * RING_ROWS * ((size_t)grid.stride + 16), NULL,
                       &s->rings));
    return GI_LAUNCH(s->work, r->burst, "wavefront", bands, PLANES(s, r, grid), GI_STRUCT(weights),
                     FACTORS(s), GI_INT(steps), GI_ARRAY(s->rings));
}

/* Tiles overlap, so the new iterates need planes of their own: the spare, and z for the earlier. */
static gpuimg_status take_burst(gi_solver *s, recurrence *r, size_t steps, gpuimg_array **x)
{
    r->is_ending = s->options.reduction > 0 && (double)(s->iterations + steps) >= s->sweeps_needed;
    if (!r->is_ending) {
        GI_TRY(gi_need(s, &s->z));
        GI_TRY(gi_need(s, &s->p));
    }
    GI_TRY((gi_uses_strips(s->work->device) ? launch_wavefront : launch_burst)(s, r, steps));
    gi_swap(x, &s->spare);
    gi_swap(&s->p, &s->z);
    r->previous = s->p;
    r->current = *x;
    return GPUIMG_OK;
}

static gpuimg_status bound_error(gi_solver *s, const gpuimg_array *guess, const gpuimg_array *x)
{
    gi_sums sums;
    GI_TRY(gi_sums_of(s->work, guess, x, &sums));
    gi_note_error(s, gi_chebyshev_error(condition_of(s), s->iterations, sums, gi_epsilon(s)),
                  sqrt(sums.bb));
    return GPUIMG_OK;
}

static gpuimg_status iterate_until(gi_solver *s, recurrence *r, size_t end, gpuimg_array **x)
{
    while (s->iterations < end)
        GI_TRY(r->burst ? take_burst(s, r, gi_min(end - s->iterations, r->burst_steps), x)
                        : take_step(s, r, x));
    return GPUIMG_OK;
}

/* Only a solver's first system is measured, for the report. Later ones have smaller errors. */
static gpuimg_status reduce_error(gi_solver *s, recurrence *r, gpuimg_array **x)
{
    const gi_tally *tally = s->tally;
    const bool is_first = s->sweeps_needed == 0;
    s->sweeps_needed = gi_chebyshev_steps(condition_of(s), s->options.reduction);
    GI_TRY(iterate_until(s, r, (size_t)s->sweeps_needed, x));
    s->residual = 0;
    if (is_first)
        GI_TRY(bound_error(s, r->b, *x));
    if (tally->progress)
        tally->progress(tally->user, tally->done + tally->fraction);
    return GPUIMG_OK;
}

gpuimg_status gi_chebyshev(gi_solver *s, const gpuimg_array *b, const gpuimg_array *guess,
                           gpuimg_array **x)
{
    GI_TRY(gi_need(s, &s->spare));
    const double gain = gi_chebyshev_gain(condition_of(s));
    recurrence r = {.b = b, .current = guess, .weight = 1};
    GI_TRY(find_burst(s, &r));
    if (s->options.reduction > 0)
        return reduce_error(s, &r, x);
    /* The rate is known, so a test is due only when it should pass. Similar solves take as long. */
    double due = s->options.is_counted ? 256 : fmax(s->sweeps_needed, 2 / gain);
    double best = INFINITY;
    size_t best_at = 0;
    bool is_stuck = false;
    do {
        const size_t end =
            gi_min(s->iterations + (size_t)fmin(fmax(due, 1), 1024), s->options.max_iterations);
        GI_TRY(iterate_until(s, &r, end, x));
        GI_TRY(guess == b ? bound_error(s, guess, *x) : gi_measure(s, b, *x));
        best_at = s->residual < best ? s->iterations : best_at;
        best = fmin(best, s->residual);
        const double missing = log(fmax(s->residual, gi_epsilon(s)) / s->options.tolerance) / gain;
        s->sweeps_needed = ceil((double)s->iterations + missing);
        due = s->options.is_counted ? due : ceil(missing);
        /* The residual ripples on its way down, so only a long standstill is due to rounding. */
        is_stuck = (double)(s->iterations - best_at) * gain > 4 &&
                   s->residual < 100 * gi_epsilon(s) * condition_of(s);
    } while (!gi_is_finished(s) && (s->options.is_counted || !is_stuck));
    return GPUIMG_OK;
}
