#include "diffuse/volume.h"

#include "base/size.h"
#include "blur/gaussian.h"
#include "solve/recurrence.h"

#include <float.h>
#include <math.h>

extern const gi_source gi_cl_diffuse_volume;

enum {
    ENTRIES = 6, /* of a symmetric tensor */
};

/* What each system's error is multiplied by. The next step smooths away the rest. */
static const double reduction = 0.2;

/* One diffusion. Its arrays belong to its own work. */
typedef struct flow {
    gi_work work;
    const gi_diffusion *diffusion;
    gi_voxels voxels;
    gi_program *program;
    gpuimg_layout plane;
    gi_grid grid;
    size_t groups, slice_height;
    gi_planes input;
    gpuimg_array *tensor[ENTRIES];
} flow;

#define TENSOR(f)                                                                 \
    GI_ARRAY((f)->tensor[0]), GI_ARRAY((f)->tensor[1]), GI_ARRAY((f)->tensor[2]), \
        GI_ARRAY((f)->tensor[3]), GI_ARRAY((f)->tensor[4]), GI_ARRAY((f)->tensor[5])

static gpuimg_status plan_blur(flow *f, double sigma, gi_gaussian *gaussian)
{
    const size_t lengths[3] = {f->plane.width, f->slice_height, f->voxels.depth};
    gi_blur_axis axes[3];
    for (int i = 0; i < 3; i++)
        axes[i] = (gi_blur_axis){lengths[i], 0, sigma / f->voxels.sides[i]};
    return gi_gaussian_plan(&f->work, axes, gaussian);
}

static gpuimg_status find_structure(flow *f, const gi_step *step, const gpuimg_array *u)
{
    gi_work *work = &f->work;
    gi_gaussian gaussian;
    gpuimg_array *smooth = NULL;
    gpuimg_array *weights = NULL;
    GI_TRY(plan_blur(f, step->presmooth, &gaussian));
    GI_TRY(gi_gaussian_apply(work, &gaussian, u, &f->plane, NULL, &smooth));
    if (f->input.mask)
        GI_TRY(gi_gaussian_apply(work, &gaussian, f->input.mask, &f->plane, NULL, &weights));
    for (int i = 0; i < ENTRIES; i++)
        GI_TRY(gi_ensure_plane(work, &f->plane, &f->tensor[i]));

    const gi_exchange *exchange = &f->diffusion->exchange;
    const gi_plane_curve curve = gi_curve_for_planes(exchange, &f->diffusion->schedule.noise.curve);
    const double factor = 1 / fmax(step->contrasts[0] * gi_exchange_gain(exchange), 1e-8);
    const double *sides = f->voxels.sides;
    GI_TRY(GI_LAUNCH(work, f->program, "structure", f->groups, GI_ARRAY(smooth), GI_ARRAY(weights),
                     GI_STRUCT(f->grid), GI_INT(f->slice_height), TENSOR(f),
                     GI_REALS(GPUIMG_F32, factor / sides[0], factor / sides[1], factor / sides[2]),
                     GI_OCTET(GPUIMG_F32, curve.knots), GI_OCTET(GPUIMG_F32, curve.slopes)));
    gi_discard(work, smooth);
    gi_discard(work, weights);
    return GPUIMG_OK;
}

static gpuimg_status steer(flow *f, const gi_step *step)
{
    gi_gaussian gaussian;
    GI_TRY(plan_blur(f, step->rho, &gaussian));
    for (int i = 0; i < ENTRIES && step->rho > 0; i++) {
        gpuimg_array *rough = f->tensor[i];
        GI_TRY(gi_gaussian_apply(&f->work, &gaussian, rough, &f->plane, NULL, &f->tensor[i]));
        gi_discard(&f->work, rough);
    }
    const double *sides = f->voxels.sides;
    return GI_LAUNCH(&f->work, f->program, "steer", f->groups, TENSOR(f), GI_ARRAY(f->input.mask),
                     GI_STRUCT(f->grid), GI_INT(f->slice_height),
                     GI_REALS(GPUIMG_F32, 1 / sides[0], 1 / sides[1], 1 / sides[2], step->linear,
                              step->linear_fade),
                     GI_INT(step->is_isotropic));
}

/* Sets `*v` to a new plane with the solution of (I + time L) v = b, by Chebyshev's iteration. */
static gpuimg_status solve(flow *f, double time, const gpuimg_array *b, gi_tally *tally,
                           gpuimg_array **v)
{
    double largest = 1;
    for (int i = 0; i < 3; i++)
        largest += 4 * time / pow(f->voxels.sides[i], 2);
    const size_t count = (size_t)gi_chebyshev_steps(largest, reduction);

    gpuimg_array *iterates[2] = {NULL};
    const gpuimg_array *current = b;
    const gpuimg_array *previous = b;
    double weight = 1;
    for (size_t i = 0; i < count; i++) {
        weight = gi_chebyshev_weight(largest, i, weight);
        GI_TRY(gi_ensure_plane(&f->work, &f->plane, &iterates[i % 2]));
        GI_TRY(GI_LAUNCH(&f->work, f->program, "relax", f->groups, TENSOR(f), GI_ARRAY(b),
                         GI_ARRAY(current), GI_ARRAY(previous), GI_ARRAY(iterates[i % 2]),
                         GI_STRUCT(f->grid), GI_INT(f->slice_height),
                         GI_REALS(GPUIMG_F32, weight, 2 / (largest + 1), time)));
        previous = current;
        current = iterates[i % 2];
    }
    *v = iterates[(count - 1) % 2];
    gi_discard(&f->work, iterates[count % 2]);
    tally->iterations += count;

    /* Only the first system is measured, for the report. Later ones have smaller errors. */
    if (b != f->input.components[0])
        return GPUIMG_OK;
    gi_sums sums;
    GI_TRY(gi_sums_of(&f->work, b, *v, &sums));
    if (sums.bb > 0)
        tally->residual = fmax(
            tally->residual, gi_chebyshev_error(largest, count, sums, FLT_EPSILON) / sqrt(sums.bb));
    return GPUIMG_OK;
}

static gpuimg_status take_steps(flow *f, gi_tally *tally, gpuimg_array *result)
{
    gi_work *work = &f->work;
    const gi_diffusion *d = f->diffusion;
    const gi_window whole = {.binning = 1};
    GI_TRY(gi_array(work, &f->plane, &f->input.components[0]));
    if (d->has_holes)
        GI_TRY(gi_array(work, &f->plane, &f->input.mask));
    GI_TRY(gi_load_tile(work, &d->exchange, whole, NULL, &f->input));

    gpuimg_array *input = f->input.components[0];
    gpuimg_array *u = input;
    const size_t steps = d->schedule.stages[0].steps;
    for (size_t index = 0; index < steps; index++) {
        const gi_step step = gi_step_at(&d->schedule, 0, index);
        gpuimg_array *b = u;
        GI_TRY(find_structure(f, &step, u));
        GI_TRY(steer(f, &step));
        if (b != input)
            GI_TRY(gi_axpby(work, 1 - step.pull, b, step.pull, input, 0, b));
        GI_TRY(solve(f, step.times[0], b, tally, &u));
        if (b != input)
            gi_discard(work, b);
        tally->done += tally->fraction / (double)steps;
        if (tally->progress)
            tally->progress(tally->user, tally->done);
    }
    return gi_store_tile(work, &d->exchange, whole, &(gi_planes){{u}},
                         (gi_area){0, 0, f->grid.width, f->grid.height}, result);
}

gpuimg_status gi_diffuse_volume(gi_work *work, const gi_diffusion *diffusion, gi_voxels voxels,
                                gi_tally *tally, gpuimg_array *result)
{
    const gpuimg_layout *layout = gpuimg_array_layout(result);
    flow f = {{work->device, work->error},
              diffusion,
              voxels,
              .plane = {layout->width, layout->height, 1, GPUIMG_F32},
              .slice_height = layout->height / voxels.depth};
    GI_TRY(gi_program_get(work, &gi_cl_diffuse_volume, &f.program, "%s",
                          "#define IS_DOUBLE 0\n#define STORED REAL\n#define CODES 0"));
    f.grid = gi_grid_of(&f.plane);
    f.groups = gi_plane_groups(
        f.program, gi_divide_up(layout->width, gi_vector_width(work->device, GPUIMG_F32)),
        layout->height);
    return gi_work_end(&f.work, take_steps(&f, tally, result));
}

size_t gi_volume_diffusion_bytes(const gpuimg_layout *plane)
{
    return gi_layout_bytes(plane) * (ENTRIES + 7);
}
