/* distance: the exact Euclidean distance transform. */
#include "ops/segmentation.h"

#include "objects/distance.h"

#include <math.h>

enum {
    PHYSICAL,
};

static const gpuimg_option options[] = {
    [PHYSICAL] = {"physical", .help = "measure in the file's unit, not in pixels along x"},
    {0},
};

static const gpuimg_output outputs[] = {
    {"distances", GPUIMG_IMAGE, .shows_input = true, .help = "the distances, as floats"},
    {0},
};

static void needs(const gi_run *run, gpuimg_needs *result)
{
    gi_need_per_pixel(run, 13, result);
}

static gpuimg_status run_distance(gi_run *run)
{
    const bool is_physical = run->settings[PHYSICAL].given;
    double spacing[3];
    for (int axis = 0; axis < 3; axis++)
        spacing[axis] = run->spacing[axis] / (is_physical ? 1 : run->spacing[0]);
    if (is_physical && run->unit == 0 && spacing[0] == 1 && spacing[1] == 1 && spacing[2] == 1)
        gi_warn(run->warnings, "the size of a pixel is unknown, so the distances are in pixels; "
                               "give it with `spacing`");
    gpuimg_array *distances = NULL;
    float first = 0;
    gi_dims dims;
    GI_TRY(gi_input_dims(run, &dims));
    GI_TRY(gi_distances(run->work, run->input->image, dims, spacing, &distances));
    GI_TRY(gi_read(run->work, distances, 0, 1, &first));
    if (isinf(first))
        gi_warn(run->warnings, "no pixel is black, so every distance is infinite; put threshold "
                               "before distance to make a mask");
    return gi_emit_image(run, distances);
}

const gpuimg_operation gi_op_distance = {
    .name = "distance",
    .summary = "measure how far each pixel is from the nearest black one",
    .input = GPUIMG_IMAGE,
    .other_inputs = 1U << GPUIMG_VOLUME,
    .options = options,
    .outputs = outputs,
    .methods =
        &(const struct gpuimg_methods){
            .takes_u32 = true,
            .needs = needs,
            .run = run_distance,
            .takes_data_band = true,
            .effect = GPUIMG_EFFECT_REPLACES,
        },
};
