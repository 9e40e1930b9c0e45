#include "diffuse/diffusion.h"

#include "base/size.h"
#include "diffuse/overlap.h"
#include "diffuse/tensor.h"

#include <math.h>

enum {
    COARSEST_BINNING = 1 << (GI_PYRAMID_LEVELS - 1),
};

/* The diffusion on one level. Its arrays have the size of a tile, and belong to its own work. */
typedef struct stage {
    gi_work work;
    const gi_diffusion *diffusion;
    size_t level;
    gi_plane_curve curve;
    gi_planes inputs;
    gpuimg_array *results[3];
    gi_tensors tensors;
    gi_solver solvers[2]; /* for luminance and for chrominance, which differ in stiffness */
    gi_tally tally;
} stage;

/* Sets results[c] to the solution of (I + time L) v = u + pull (input - u). */
static gpuimg_status advance(stage *s, gi_system system, const gi_step *step, unsigned c,
                             const gpuimg_array *u)
{
    const gi_solver_options *options = &s->diffusion->solver;
    gi_solver *solver = &s->solvers[c > 0 && options->reduction == 0];
    system.mass = 1;
    system.scale = step->times[c];
    GI_TRY(solver->work ? gi_solver_update(solver, &system)
                        : gi_solver_init(&s->work, &system, options, &s->tally, solver));
    const gpuimg_array *right_side = s->inputs.components[c];
    if (u != right_side) {
        gpuimg_array *mixed = s->tensors.smooth[0];
        GI_TRY(gi_axpby(&s->work, 1 - step->pull, u, step->pull, right_side, 0, mixed));
        right_side = mixed;
    }
    return gi_solve(solver, right_side, right_side, &s->results[c]);
}

/* Takes all the steps from the stage's inputs, and says which planes hold the results. */
static gpuimg_status take_steps(stage *s, gi_planes *planes)
{
    const gi_schedule *schedule = &s->diffusion->schedule;
    *planes = s->inputs;
    for (size_t index = 0; index < schedule->stages[s->level].steps; index++) {
        gi_step step = gi_step_at(schedule, s->level, index);
        for (int c = 0; c < 3; c++)
            step.contrasts[c] *= gi_exchange_gain(&s->diffusion->exchange);
        gi_system system;
        GI_TRY(gi_assemble(&s->work, planes, &step, &s->curve, &s->tensors, &system));
        for (unsigned c = 0; c < schedule->noise.components; c++) {
            if (step.times[c] > 0) {
                GI_TRY(advance(s, system, &step, c, planes->components[c]));
                planes->components[c] = s->results[c];
            }
        }
    }
    return GPUIMG_OK;
}

/* With the halo. Each core gets a quarter of a million pixels, which outweigh a launch's cost. */
static size_t tile_side(const gpuimg_device *device)
{
    return (size_t)(500 * sqrt(fmin(fmax(gpuimg_device_describe(device)->compute_units, 2), 10)));
}

static gpuimg_layout level_layout(const gi_diffusion *d, size_t level)
{
    const gpuimg_layout *image = gpuimg_array_layout(d->exchange.channels.image);
    const size_t binning = (size_t)1 << level;
    const size_t coarsest = level > 0 ? COARSEST_BINNING : 1;
    return (gpuimg_layout){gi_divide_up(image->width + d->left % coarsest, binning),
                           gi_divide_up(image->height + d->top % coarsest, binning), 4,
                           d->exchange.precision};
}

static gpuimg_status make_planes(stage *s, gi_overlap x, gi_overlap y)
{
    const gi_diffusion *d = s->diffusion;
    const gpuimg_layout tile = {(size_t)x.length, (size_t)y.length, 1, d->exchange.precision};
    for (unsigned c = 0; c < d->exchange.channels.count; c++)
        GI_TRY(gi_array(&s->work, &tile, &s->inputs.components[c]));
    return d->has_holes ? gi_array(&s->work, &tile, &s->inputs.mask) : GPUIMG_OK;
}

/* `output` is the level's correction, or on the finest level the result. */
static gpuimg_status diffuse_tiles(stage *s, const gpuimg_array *coarser, gpuimg_array *output)
{
    const gi_diffusion *d = s->diffusion;
    const gi_stage *plan = &d->schedule.stages[s->level];
    const unsigned components = d->exchange.channels.count;
    const double speed = components > 1 ? fmax(plan->speeds[1], plan->speeds[2]) : 0;
    const size_t halo = gi_diffusion_halo(plan->time * fmax(speed, plan->speeds[0]));
    const bool is_tiled = gi_uses_strips(s->work.device) && !d->is_whole;
    const size_t longest = is_tiled ? gi_max(tile_side(s->work.device), 8 * halo) : SIZE_MAX;
    const gpuimg_layout layout = level_layout(d, s->level);
    const gi_overlap x = gi_overlap_of(layout.width, longest, halo, 16);
    const gi_overlap y = gi_overlap_of(layout.height, longest, halo, 16);
    GI_TRY(make_planes(s, x, y));
    const size_t tiles = (size_t)x.count * (size_t)y.count;
    s->tally.fraction /= (double)(tiles * gi_max(plan->steps, 1) * components);

    for (int32_t row = 0; row < y.count; row++) {
        for (int32_t column = 0; column < x.count; column++) {
            const gi_window window = {gi_tile_start(x, column), gi_tile_start(y, row),
                                      1 << s->level, (int32_t)(d->left % COARSEST_BINNING),
                                      (int32_t)(d->top % COARSEST_BINNING)};
            const gi_area kept = {gi_first_kept(x, column), gi_first_kept(y, row),
                                  gi_first_kept(x, column + 1), gi_first_kept(y, row + 1)};
            gi_planes planes;
            GI_TRY(gi_load_tile(&s->work, &d->exchange, window, coarser, &s->inputs));
            GI_TRY(take_steps(s, &planes));
            GI_TRY((s->level > 0 ? gi_store_correction : gi_store_tile)(
                &s->work, &d->exchange, window, &planes, kept, output));
        }
    }
    s->tally.iterations /= tiles;
    return GPUIMG_OK;
}

static gpuimg_status diffuse_level(const gi_work *work, const gi_diffusion *d, size_t level,
                                   gi_tally *tally, const gpuimg_array *coarser,
                                   gpuimg_array *output)
{
    const gi_plane_curve curve = gi_curve_for_planes(&d->exchange, &d->schedule.noise.curve);
    stage s = {{work->device, work->error}, d, level, curve, .tally = *tally};
    s.tally.iterations = 0;
    s.tally.fraction = level == 0 ? tally->fraction : 0;

    const gpuimg_status status = diffuse_tiles(&s, coarser, output);
    gi_solver_free(&s.solvers[0]);
    gi_solver_free(&s.solvers[1]);
    tally->iterations += s.tally.iterations;
    tally->residual = s.tally.residual;
    tally->done = s.tally.done;
    return gi_work_end(&s.work, status);
}

gpuimg_status gi_diffuse(gi_work *work, const gi_diffusion *diffusion, gi_tally *tally,
                         gpuimg_array *result)
{
    const gi_stage *stages = diffusion->schedule.stages;
    if (stages[0].steps == 0)
        return gi_copy_channels(work, &diffusion->exchange, result);
    gpuimg_array *coarser = NULL;
    for (size_t level = GI_PYRAMID_LEVELS; level-- > 0;) {
        if (stages[level].steps == 0 && !coarser)
            continue;
        const gpuimg_layout layout = level_layout(diffusion, level);
        gpuimg_array *output = result;
        if (level > 0)
            GI_TRY(gi_array(work, &layout, &output));
        GI_TRY(diffuse_level(work, diffusion, level, tally, coarser, output));
        gi_discard(work, coarser);
        coarser = output;
    }
    return GPUIMG_OK;
}

size_t gi_diffusion_bytes(const gpuimg_layout *plane, unsigned components)
{
    /* A stage's planes with the solver's, and the correction of the next coarser level. */
    return gi_layout_bytes(plane) * (3 * components + 12);
}
