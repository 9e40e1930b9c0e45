#include "solve/plate.h"

#include "base/image.h"

#include <math.h>

/* L's largest eigenvalue at a conductivity of 1, which stripes of single pixels reach. */
static const double max_eigenvalue = 4;

/* Below this fraction of the best conductivity, a pixel counts as a barrier. */
static const double barrier_fraction = 5e-4;

/* A grey picture serves for every channel. */
static double level(const gpuimg_image *picture, size_t x, size_t y, unsigned channel)
{
    if (!picture)
        return 0;
    return gi_sample(picture, x, y, channel % gi_colours(&picture->layout)) /
           gpuimg_full_scale(&picture->layout);
}

static double conductivity_at(const gi_plate_plan *plan, size_t x, size_t y)
{
    const gpuimg_image *picture = plan->conductivity;
    if (!picture)
        return 1;
    if (gi_colours(&picture->layout) == 1)
        return level(picture, x, y, 0);
    return (level(picture, x, y, 0) + level(picture, x, y, 1) + level(picture, x, y, 2)) / 3;
}

static bool is_fixed(const gi_plate_plan *plan, size_t x, size_t y)
{
    return plan->fixed && !gi_is_black(plan->fixed, x, y);
}

static gpuimg_status make_source(gi_work *work, const gi_plate_plan *plan, unsigned channel,
                                 gi_plate *plate)
{
    gpuimg_image plane;
    GI_TRY(gi_begin_host_plane(work, &plan->plane, &plane));
    double sum = 0;
    double magnitude = 0;
    for (size_t y = 0; y < plane.layout.height; y++) {
        for (size_t x = 0; x < plane.layout.width; x++) {
            const double net =
                level(plan->source, x, y, channel) - level(plan->sink, x, y, channel);
            const double heat = is_fixed(plan, x, y) ? 0 : plan->source_scale * net;
            gi_put(&plane, x, y, heat);
            sum += heat;
            magnitude += fabs(heat);
            plate->strongest = fabs(heat) > plate->strongest ? fabs(heat) : plate->strongest;
        }
    }
    GI_TRY(gi_end_host_plane(work, &plane, &plate->sources[channel]));
    if (!isfinite(magnitude))
        return GI_FAIL(work->error, GPUIMG_ERROR_INPUT,
                       "the source or the sink holds NaN or infinity");
    plate->is_balanced &= fabs(sum) <= GI_BALANCE * magnitude;
    return GPUIMG_OK;
}

/* The conductivities above zero. */
typedef struct range {
    double worst, best;
    bool has_zero;
} range;

static gpuimg_status find_range(const gi_plate_plan *plan, range *found, gpuimg_error *error)
{
    *found = (range){INFINITY, 0};
    for (size_t y = 0; plan->conductivity && y < plan->plane.height; y++) {
        for (size_t x = 0; x < plan->plane.width; x++) {
            const double value = conductivity_at(plan, x, y);
            if (!(value >= 0 && value <= 1e20))
                return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                               "the conductivity at x = %zu, y = %zu is %s; it must be a number "
                               "from 0 to 1e20",
                               x, y, isnan(value) ? "NaN" : "out of range");
            found->best = value > found->best ? value : found->best;
            found->worst = value < found->worst && value > 0 ? value : found->worst;
            found->has_zero |= value == 0;
        }
    }
    if (found->best == 0)
        found->best = found->worst = 1;
    return GPUIMG_OK;
}

/* Fills a plane with the conductivities relative to the best, and describes its system. */
static void fill_conduction(const gi_plate_plan *plan, range found, const gpuimg_image *plane,
                            gi_system *flow)
{
    *flow =
        (gi_system){GI_CONDUCTION,
                    plan->plane,
                    .scale = found.best,
                    .ghost_x = plan->is_insulated,
                    .ghost_y = plan->is_insulated,
                    .largest = max_eigenvalue,
                    .has_barriers = found.has_zero || found.worst < barrier_fraction * found.best,
                    .contrast = found.best / found.worst};
    for (size_t y = 0; y < plane->layout.height; y++) {
        for (size_t x = 0; x < plane->layout.width; x++) {
            const double fraction = fabs(conductivity_at(plan, x, y)) / found.best;
            const bool fixed = is_fixed(plan, x, y);
            gi_put(plane, x, y, fixed ? -fraction : fraction);
            flow->fixed_pixels += fixed;
        }
    }
}

static gpuimg_status upload_conduction(gi_work *work, const gpuimg_image *plane, gi_system *system)
{
    gpuimg_array *conductivities = NULL;
    GI_TRY(gi_array_from(work, &plane->layout, plane->data, &conductivities));
    system->coefficients = conductivities;
    return GPUIMG_OK;
}

/* Without barriers the plate is one piece, and the solvers themselves keep its mean. */
static gpuimg_status make_conduction(gi_work *work, const gi_plate_plan *plan, range found,
                                     const gpuimg_image *plane, gi_plate *plate)
{
    fill_conduction(plan, found, plane, &plate->flow);
    GI_TRY(upload_conduction(work, plane, &plate->flow));
    plate->steady = plate->flow;
    if (!plan->is_steady || !plate->flow.has_barriers)
        return GPUIMG_OK;
    GI_TRY(gi_regions_pin(work, plane, plan->is_insulated, &plate->regions));
    plate->steady.fixed_pixels += plate->regions.count;
    return plate->regions.count ? upload_conduction(work, plane, &plate->steady) : GPUIMG_OK;
}

static gpuimg_status choose_precision(gi_work *work, double contrast, gi_plate_plan *plan)
{
    if (!plan->is_steady || contrast <= GI_FLOAT_CONTRAST)
        return GPUIMG_OK;
    if (contrast > GI_DOUBLE_CONTRAST)
        return GI_FAIL(work->error, GPUIMG_ERROR_NO_RESULT,
                       "the conductivities differ by a factor of %.3g, and a steady state can be "
                       "found only up to %.0e; make the worst 0, which insulates, or raise them",
                       contrast, GI_DOUBLE_CONTRAST);
    if (plan->may_use_doubles && plan->plane.type != GPUIMG_F64) {
        gi_log(work->device, "the conductivities differ too much for floats, so doubles are used");
        plan->plane.type = GPUIMG_F64;
    }
    return GPUIMG_OK;
}

static gpuimg_status make_sources(gi_work *work, const gi_plate_plan *plan, gi_plate *plate)
{
    const bool in_colour = (plan->source && gi_colours(&plan->source->layout) == 3) ||
                           (plan->sink && gi_colours(&plan->sink->layout) == 3);
    for (unsigned channel = 0; (plan->source || plan->sink) && channel < 3; channel++) {
        plate->sources[channel] = plate->sources[0];
        if (channel == 0 || in_colour)
            GI_TRY(make_source(work, plan, channel, plate));
    }
    return GPUIMG_OK;
}

gpuimg_status gi_plate_make(gi_work *work, const gi_plate_plan *given, gi_plate *plate)
{
    *plate = (gi_plate){.is_balanced = true};
    gi_plate_plan plan = *given;
    range found;
    GI_TRY(find_range(&plan, &found, work->error));
    GI_TRY(choose_precision(work, found.best / found.worst, &plan));
    GI_TRY(make_sources(work, &plan, plate));
    if (plan.fixed || plan.conductivity) {
        gpuimg_image plane;
        GI_TRY(gi_begin_host_plane(work, &plan.plane, &plane));
        const gpuimg_status status = make_conduction(work, &plan, found, &plane, plate);
        gpuimg_image_free(&plane);
        return status;
    }

    const gi_stencil stencil = gi_nine_point_stencil();
    GI_TRY(gi_stencil_system(work, &stencil, &plan.plane, plan.is_insulated, &plate->flow));
    plate->flow.scale = 1;
    plate->flow.largest = max_eigenvalue;
    plate->steady = plate->flow;
    return GPUIMG_OK;
}

/* A sweep from zero adds its right side to the free pixels alone, so neither sum is rounded. */
gpuimg_status gi_plate_restore(gi_work *work, const gi_plate *plate, gpuimg_array *original,
                               gpuimg_array *plane)
{
    gi_system flow = plate->flow;
    GI_TRY(GI_SWEEP(work, &flow, original, .y = original, .carry = 1, .b = original, .step = -1));
    return GI_SWEEP(work, &flow, plane, .y = original, .carry = 1, .b = plane, .step = 1);
}
