#include "solve/multigrid.h"

#include "base/memory.h"
#include "base/size.h"
#include "solve/cosine.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

extern const gi_source gi_cl_solve_galerkin;
extern const gi_source gi_cl_solve_transfer;

/* With a condition number below this, a level needs only its smoother. */
static const double easy_condition = 4;

/* The steps whose two sweeps damp the eigenvalues from `low` to `high` best (Chebyshev's roots). */
static void tune_smoother(gi_level *level, double low, double high)
{
    level->steps[0] = 2 / (high + low + (high - low) * M_SQRT1_2);
    level->steps[1] = 2 / (high + low - (high - low) * M_SQRT1_2);
}

static gpuimg_layout halved(const gpuimg_layout *layout, bool in_x, bool in_y)
{
    gpuimg_layout coarse = *layout;
    coarse.width = in_x ? (layout->width + 1) / 2 : layout->width;
    coarse.height = in_y ? (layout->height + 1) / 2 : layout->height;
    return coarse;
}

/* A cold border's zeros lie half a fine pixel beyond the edge. This extrapolates linearly to them.
 */
static double cold_ghost(size_t finest, size_t coarse)
{
    const double pixel = (double)finest / (double)coarse;
    return (1 - pixel) / (1 + pixel);
}

/* Sets up the level's smoother, and `coarse` unless it leaves level->transfer NULL. */
static gpuimg_status coarsen_stencil(gi_work *work, gi_multigrid *multigrid, gi_level *level,
                                     gi_system *coarse)
{
    const gi_system *finest = &multigrid->levels[0].system;
    const gi_stencil *stencil = &level->system.stencil;
    const gpuimg_layout *layout = &level->system.layout;
    const bool reflects = finest->ghost_x == 1;

    /* Errors become smooth only along an axis with strong links, so only such an axis is halved. */
    const double sum = level->system.mass;
    const double across =
        layout->width > 1 ? fabs(creal(gi_symbol(stencil, M_PI / 2, 0)) - sum) : 0;
    const double down = layout->height > 1 ? fabs(creal(gi_symbol(stencil, 0, M_PI / 2)) - sum) : 0;
    const bool in_x = layout->width > 1 && across >= down / 3;
    const bool in_y = layout->height > 1 && down >= across / 3;

    gi_spectrum s = gi_spectrum_of(stencil, layout->width, layout->height, reflects, in_x, in_y);
    if (!reflects) /* the coarse grids' odd reflections hold shorter waves than the zeros do */
        s.lambda_max = fmax(
            s.lambda_max, gi_spectrum_of(stencil, 1 << 20, 1 << 20, true, false, false).lambda_max);
    const bool is_last = (!in_x && !in_y) || s.lambda_max < easy_condition * s.lambda_min;
    const double low = is_last ? s.lambda_min : s.lambda_min_rough;
    tune_smoother(level, fmax(low, s.lambda_max / 16), s.lambda_max);
    if (is_last)
        return GPUIMG_OK;
    /* On a GPU, each further level would cost six launches that have almost nothing to do. */
    level->is_direct = level > multigrid->levels && !gi_uses_strips(work->device) &&
                       gi_has_cosine_solver(&level->system);
    if (level->is_direct)
        return GPUIMG_OK;
    multigrid->error_factor = fmax(multigrid->error_factor, s.lambda_max / low / 12);

    const gpuimg_layout next = halved(layout, in_x, in_y);
    const gi_stencil rescaled =
        gi_stencil_coarsen(stencil, (double)layout->width / (double)next.width,
                           (double)layout->height / (double)next.height);
    GI_TRY(gi_stencil_system(work, &rescaled, &next, reflects, coarse));
    if (!reflects) {
        coarse->ghost_x = cold_ghost(finest->layout.width, next.width);
        coarse->ghost_y = cold_ghost(finest->layout.height, next.height);
    }
    return gi_program_get(work, &gi_cl_solve_transfer, &level->transfer,
                          "#define IS_DOUBLE %d\n#define STORED REAL\n#define CODES 0",
                          layout->type == GPUIMG_F64);
}

/* As `grids` in both transfer programs; the one for stencils has only the first two members. */
typedef struct grids {
    gi_grid fine, coarse, weights;
    int32_t has_leaks;
} grids;

static grids grids_of(const gi_level *level, const gpuimg_layout *coarse)
{
    const gpuimg_layout weights = {coarse->width, coarse->height, 1, GPUIMG_U16};
    return (grids){gi_grid_of(&level->system.layout), gi_grid_of(coarse), gi_grid_of(&weights),
                   level->system.has_leaks};
}

static gpuimg_status coarsen_links(gi_work *work, gi_multigrid *multigrid, gi_level *level,
                                   gi_system *coarse)
{
    const gi_system *finest = &multigrid->levels[0].system;
    const gi_system *system = &level->system;
    const gpuimg_type type = system->layout.type;
    tune_smoother(level, 0.5, 2);
    multigrid->error_factor = 8;
    /* Each level gathers four times the mass into a node. */
    const double mass = ldexp(finest->mass, 2 * (int)(level - multigrid->levels));
    if (system->layout.width * system->layout.height == 1 || finest->scale * finest->largest < mass)
        return GPUIMG_OK;

    const gpuimg_layout next = halved(&system->layout, true, true);
    gpuimg_array *links = NULL;
    GI_TRY(gi_array(work, &(gpuimg_layout){next.width, 9 * next.height, 1, GPUIMG_U16},
                    &level->weights));
    GI_TRY(gi_array(work, &(gpuimg_layout){next.width, 5 * next.height, 1, type}, &links));
    *coarse = (gi_system){GI_LINKS, next, links, .scale = 1, .has_leaks = true};

    GI_TRY(gi_program_get(work, &gi_cl_solve_galerkin, &level->transfer,
                          "#define IS_DOUBLE %d\n#define KIND %d", type == GPUIMG_F64,
                          (int)system->kind));
    const grids g = grids_of(level, &next);
    const gi_argument given = GI_REALS(type, system->mass, system->scale, system->ghost_x);
    GI_TRY(GI_LAUNCH(work, level->transfer, "find_weights",
                     gi_plane_groups(level->transfer, next.width, next.height),
                     GI_ARRAY(system->coefficients), GI_ARRAY(level->weights), GI_STRUCT(g),
                     given));
    return GI_LAUNCH(work, level->transfer, "coarsen",
                     gi_plane_groups(level->transfer, (size_t)g.coarse.stride, next.height),
                     GI_ARRAY(system->coefficients), GI_ARRAY(level->weights), GI_ARRAY(links),
                     GI_STRUCT(g), given);
}

gpuimg_status gi_multigrid_build(gi_work *work, const gi_system *system, gi_multigrid *multigrid)
{
    *multigrid = (gi_multigrid){.error_factor = 0.5};
    gi_system next = *system;
    for (;;) {
        gi_level *levels =
            gi_grow(multigrid->levels, &multigrid->capacity, multigrid->count + 1, sizeof *levels);
        if (!levels)
            return GI_NO_MEMORY(work->error);
        multigrid->levels = levels;
        gi_level *level = &levels[multigrid->count++];
        *level = (gi_level){.system = next};
        if (level > levels) {
            GI_TRY(gi_array(work, &next.layout, &level->b));
            GI_TRY(gi_array(work, &next.layout, &level->x));
        }
        GI_TRY(system->kind == GI_STENCIL ? coarsen_stencil(work, multigrid, level, &next)
                                          : coarsen_links(work, multigrid, level, &next));
        if (!level->transfer)
            return GPUIMG_OK;
    }
}

void gi_multigrid_free(gi_work *work, gi_multigrid *multigrid)
{
    for (size_t i = 1; i < multigrid->count; i++) {
        const gi_level *level = &multigrid->levels[i];
        const gpuimg_array *own[] = {level[-1].weights, level->system.coefficients, level->b,
                                     level->x};
        for (size_t a = 0; a < sizeof own / sizeof(gpuimg_array *); a++)
            gi_discard(work, own[a]);
    }
    free(multigrid->levels);
    *multigrid = (gi_multigrid){0};
}

gpuimg_status gi_transfer(gi_work *work, const gi_level *level, gi_direction how,
                          gpuimg_array *fine)
{
    const gi_system *coarse = &level[1].system;
    const grids g = grids_of(level, &coarse->layout);
    const char *kernel = how == GI_RESTRICT ? "restrict_plane" : "prolong_plane";
    const gi_argument from = GI_ARRAY(how == GI_RESTRICT ? fine : level[1].x);
    const gi_argument to = GI_ARRAY(how == GI_RESTRICT ? level[1].b : fine);
    gi_program *program = level->transfer;
    if (level->weights) {
        const size_t columns = (size_t)(how == GI_RESTRICT ? g.coarse.stride : g.coarse.width);
        return GI_LAUNCH(work, program, kernel,
                         gi_plane_groups(program, columns, coarse->layout.height), from, to,
                         GI_ARRAY(level->weights), GI_STRUCT(g));
    }

    const gpuimg_type type = coarse->layout.type;
    const gi_grid both[2] = {g.fine, g.coarse};
    const gi_argument given = GI_REALS(type, coarse->ghost_x, coarse->ghost_y,
                                       (double)g.coarse.width / g.fine.width - 0.5,
                                       (double)g.coarse.height / g.fine.height - 0.5);
    if (how == GI_RESTRICT)
        return GI_LAUNCH(work, program, kernel,
                         gi_vector_groups(work, program, &coarse->layout, type), from, to,
                         GI_STRUCT(both), given);
    const size_t columns = (size_t)g.fine.stride / gi_vector_width(work->device, type) /
                           (g.coarse.width < g.fine.width ? 2 : 1);
    return GI_LAUNCH(work, program, kernel,
                     gi_plane_groups(program, columns, (size_t)g.fine.height), from, to,
                     GI_STRUCT(both), given, GI_INT(how == GI_PROLONG_ONTO));
}

/* Two sweeps, from x or else from zero. */
static gpuimg_status smooth(gi_work *work, gi_level *level, bool from_x)
{
    /* From zero, steps s and t give (s + t) b - s t A b: one sweep, if floats can hold s t. */
    const double product = level->steps[0] * level->steps[1];
    if (!from_x && level->system.kind == GI_STENCIL && product > 1e-20 && product < 1e20)
        return GI_SWEEP(work, &level->system, level->x, .x = level->b,
                        .keep = level->steps[0] + level->steps[1], .step = product);

    gi_sweep sweep = {
        .x = from_x ? level->x : NULL, .b = level->b, .keep = 1, .step = level->steps[0]};
    sweep.divisor = level->system.kind == GI_STENCIL ? GI_BY_ONE : GI_BY_BOUND;
    GI_TRY(gi_run_sweep(work, &level->system, &sweep, level->spare));
    sweep.x = level->spare;
    sweep.step = level->steps[1];
    return gi_run_sweep(work, &level->system, &sweep, level->x);
}

/* A V-cycle from level `top` down, which improves that level's x or else starts it from zero. */
static gpuimg_status cycle(gi_work *work, gi_level *top, bool from_x)
{
    gi_level *level = top;
    for (; !level->is_direct; level++) {
        level->spare = top->spare;
        GI_TRY(smooth(work, level, from_x && level == top));
        if (!level->transfer)
            break;
        GI_TRY(gi_residual(work, &level->system, level->b, level->x, level->spare));
        GI_TRY(gi_transfer(work, level, GI_RESTRICT, level->spare));
    }
    for (;; level--) {
        if (level->transfer)
            GI_TRY(gi_transfer(work, level, GI_PROLONG_ONTO, level->x));
        GI_TRY(level->is_direct ? gi_solve_by_cosines(work, &level->system, level->b, level->x)
                                : smooth(work, level, true));
        if (level == top)
            return GPUIMG_OK;
    }
}

gpuimg_status gi_v_cycle(gi_work *work, gi_multigrid *multigrid, gpuimg_array *b, gpuimg_array *x,
                         gpuimg_array *spare)
{
    gi_level *finest = multigrid->levels;
    finest->b = b;
    finest->x = x;
    finest->spare = spare;
    return cycle(work, finest, false);
}

gpuimg_status gi_full_multigrid_start(gi_work *work, gi_multigrid *multigrid, gpuimg_array *b,
                                      gpuimg_array *x, gpuimg_array *spare)
{
    gi_level *finest = multigrid->levels;
    /* Where cycles converge fast, five of them make up for starting from zero on a finer level. */
    gi_level *last =
        finest + gi_min(multigrid->count - 1, multigrid->error_factor < 1 ? 5 : SIZE_MAX);
    if (last == finest)
        return gi_zero(work, x);
    finest->b = b;
    finest->x = x;
    for (gi_level *level = finest; level < last; level++)
        GI_TRY(gi_transfer(work, level, GI_RESTRICT, level->b));
    for (gi_level *level = last; level > finest; level--) {
        level->spare = spare;
        GI_TRY(cycle(work, level, level < last));
        GI_TRY(gi_transfer(work, level - 1, GI_PROLONG_INTO, level[-1].x));
    }
    return GPUIMG_OK;
}
