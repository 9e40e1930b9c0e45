#include "solve/plate.h"

#include "base/image.h"

#include <math.h>
#include <string.h>

/* L's largest eigenvalue at a conductivity of 1, which stripes of single pixels reach. */
static const double stiffest = 4;

/* In a steady state nothing conducts less than this share of the best, so that nothing is cut off.
 */
static const double least_share = 1e-4;

/* Below this share of the best conductivity, a pixel counts as a barrier. */
static const double barrier_share = 5e-4;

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

static gpuimg_status begin_plane(gi_work *work, const gi_plate_plan *plan, gpuimg_image *plane)
{
    GI_TRY(gpuimg_image_alloc(&plan->plane, plane, work->error));
    memset(plane->data, 0, gi_layout_bytes(&plane->layout));
    return GPUIMG_OK;
}

static void put(const gpuimg_image *plane, size_t x, size_t y, double value)
{
    if (plane->layout.type == GPUIMG_F64)
        ((double *)gi_row(plane, y))[x] = value;
    else
        ((float *)gi_row(plane, y))[x] = (float)value;
}

/* Uploads a plane, and frees it. */
static gpuimg_status end_plane(gi_work *work, gpuimg_image *plane, gpuimg_array **array)
{
    const gpuimg_status status = gi_array_from(work, &plane->layout, plane->data, array);
    gpuimg_image_free(plane);
    return status;
}

static gpuimg_status make_source(gi_work *work, const gi_plate_plan *plan, unsigned channel,
                                 gi_plate *plate)
{
    gpuimg_image plane;
    GI_TRY(begin_plane(work, plan, &plane));
    double sum = 0;
    double magnitude = 0;
    for (size_t y = 0; y < plane.layout.height; y++) {
        for (size_t x = 0; x < plane.layout.width; x++) {
            const double net =
                level(plan->source, x, y, channel) - level(plan->sink, x, y, channel);
            const double heat = is_fixed(plan, x, y) ? 0 : plan->source_scale * net;
            put(&plane, x, y, heat);
            sum += heat;
            magnitude += fabs(heat);
            plate->strongest = fabs(heat) > plate->strongest ? fabs(heat) : plate->strongest;
        }
    }
    GI_TRY(end_plane(work, &plane, &plate->sources[channel]));
    if (!isfinite(magnitude))
        return GI_FAIL(work->error, GPUIMG_ERROR_INPUT,
                       "the source or the sink holds NaN or infinity");
    plate->is_balanced &= fabs(sum) <= 1e-4 * magnitude;
    return GPUIMG_OK;
}

static gpuimg_status find_best(const gi_plate_plan *plan, double *best, gpuimg_error *error)
{
    *best = plan->conductivity ? 0 : 1;
    for (size_t y = 0; plan->conductivity && y < plan->plane.height; y++) {
        for (size_t x = 0; x < plan->plane.width; x++) {
            const double value = conductivity_at(plan, x, y);
            if (!(value >= 0 && value <= 1e20))
                return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                               "the conductivity at x = %zu, y = %zu is %s; it must be a number "
                               "from 0 to 1e20",
                               x, y, isnan(value) ? "NaN" : "out of range");
            *best = value > *best ? value : *best;
        }
    }
    return GPUIMG_OK;
}

static gpuimg_status make_conduction(gi_work *work, const gi_plate_plan *plan, gi_system *flow)
{
    double best = 0;
    GI_TRY(find_best(plan, &best, work->error));
    best = best > 0 ? best : 1;
    *flow = (gi_system){GI_CONDUCTION,
                        plan->plane,
                        .scale = best,
                        .ghost_x = plan->is_insulated,
                        .ghost_y = plan->is_insulated,
                        .largest = stiffest};

    gpuimg_image plane;
    GI_TRY(begin_plane(work, plan, &plane));
    for (size_t y = 0; y < plane.layout.height; y++) {
        for (size_t x = 0; x < plane.layout.width; x++) {
            const double share =
                fmax(fabs(conductivity_at(plan, x, y)) / best, plan->is_steady ? least_share : 0);
            const bool fixed = is_fixed(plan, x, y);
            put(&plane, x, y, fixed ? -share : share);
            flow->fixed_pixels += fixed;
            flow->has_barriers |= share < barrier_share;
        }
    }
    gpuimg_array *conductivities = NULL;
    GI_TRY(end_plane(work, &plane, &conductivities));
    flow->coefficients = conductivities;
    return GPUIMG_OK;
}

gpuimg_status gi_plate_make(gi_work *work, const gi_plate_plan *plan, gi_plate *plate)
{
    *plate = (gi_plate){.is_balanced = true};
    const bool in_colour = (plan->source && gi_colours(&plan->source->layout) == 3) ||
                           (plan->sink && gi_colours(&plan->sink->layout) == 3);
    for (unsigned channel = 0; (plan->source || plan->sink) && channel < 3; channel++) {
        plate->sources[channel] = plate->sources[0];
        if (channel == 0 || in_colour)
            GI_TRY(make_source(work, plan, channel, plate));
    }
    if (plan->fixed || plan->conductivity)
        return make_conduction(work, plan, &plate->flow);

    const gi_stencil stencil = gi_nine_point_stencil();
    GI_TRY(gi_stencil_system(work, &stencil, &plan->plane, plan->is_insulated, &plate->flow));
    plate->flow.scale = 1;
    plate->flow.largest = stiffest;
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
