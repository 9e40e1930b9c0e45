#include "objects/threshold.h"

#include "parallel/samples.h"

#include <math.h>

extern const gi_source gi_cl_objects_threshold;

/* As in the kernel. */
typedef struct window {
    int32_t length, step, radius, segment, count;
    float inverse_count, gain, base, slope;
    int32_t takes_below;
} window;

enum {
    MIN_SEGMENT = 64,
    MAX_WINDOW = 1 << 26, /* pixels, which leaves floats 18 bits */
};

gpuimg_status gi_threshold(gi_work *work, const gpuimg_array *image, gi_dims grid, double level,
                           bool takes_below, gpuimg_array **mask)
{
    gi_program *program = NULL;
    GI_TRY(gi_program_get(work, &gi_cl_objects_threshold, &program, "%s", ""));
    GI_TRY(gi_dims_array(work, grid, GPUIMG_U8, mask));
    return GI_LAUNCH(work, program, "compare", gi_dims_groups(program, grid), GI_ARRAY(image),
                     GI_STRUCT(grid), GI_INT(gpuimg_array_layout(image)->type),
                     GI_FLOAT(gi_float_to(level)), GI_INT(takes_below), GI_ARRAY(*mask));
}

/* The power of two that makes floats as large as they can be while their squares add up in a long.
 */
static gpuimg_status find_gain(gi_work *work, const gpuimg_array *image, gi_dims grid, double count,
                               double *gain)
{
    double low = 0;
    double high = 0;
    GI_TRY(gi_finite_range(work, image, grid, &low, &high));
    const int bits = (61 - ilogb(count)) / 2;
    *gain = ldexp(1, bits - 1 - ilogb(fmax(fmax(-low, high), 0x1p-90)));
    return GPUIMG_OK;
}

gpuimg_status gi_sauvola(gi_work *work, const gpuimg_array *image, gi_dims grid,
                         const double radii[3], double k, bool takes_below, gpuimg_array **mask)
{
    const gpuimg_layout *layout = gpuimg_array_layout(image);
    const int axes = grid.depth > 1 ? 3 : 2;
    const int32_t lengths[3] = {grid.width, grid.height, grid.depth};
    const size_t pixels = layout->width * layout->height;
    double count = 1;
    for (int axis = 0; axis < axes; axis++)
        count *= 2 * floor(radii[axis]) + 1;
    if (count > MAX_WINDOW)
        return GI_FAIL(work->error, GPUIMG_ERROR_INPUT,
                       "the window has more than %d pixels; give a smaller `radius`", MAX_WINDOW);

    /* The deviation is measured against half the range of the type, which for floats is -1 to 1. */
    double gain = 1;
    double half_range = gpuimg_full_scale(layout) / 2;
    if (layout->type == GPUIMG_F32) {
        GI_TRY(find_gain(work, image, grid, count, &gain));
        half_range = gain;
    }
    window w = {
        .step = 1,
        .count = (int32_t)count,
        .inverse_count = (float)(1 / count),
        .gain = (float)gain,
        .base = (float)(1 - k),
        .slope = (float)(k / half_range),
        .takes_below = takes_below,
    };
    gi_program *program = NULL;
    gpuimg_array *sums = NULL;
    GI_TRY(gi_program_get(work, &gi_cl_objects_threshold, &program, "%s", ""));
    GI_TRY(gi_dims_array(work, grid, GPUIMG_U8, mask));
    for (int axis = 0; axis < axes; axis++) {
        gpuimg_array *wider = NULL;
        w.length = lengths[axis];
        w.radius = (int32_t)radii[axis];
        w.segment = MIN_SEGMENT + 2 * w.radius;
        if (axis + 1 < axes)
            GI_TRY(gi_list(work, GPUIMG_U64, 2 * pixels, NULL, &wider));
        GI_TRY(GI_LAUNCH(work, program, "sauvola", gi_groups_for(program, pixels), GI_ARRAY(image),
                         GI_ARRAY(sums), GI_STRUCT(grid), GI_INT(layout->type), GI_STRUCT(w),
                         GI_ARRAY(wider), GI_ARRAY(*mask)));
        gi_discard(work, sums);
        sums = wider;
        w.step *= w.length;
    }
    return GPUIMG_OK;
}
