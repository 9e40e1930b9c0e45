/* watershed: floods an image from labelled markers. */
#include "ops/segmentation.h"

#include "objects/flood.h"
#include "objects/measure.h"

enum {
    MARKERS,
    MASK,
};

static const gpuimg_option options[] = {
    [MARKERS] = {"markers", 0, GPUIMG_OPTION_IMAGE, "FILE", .keeps_u32 = true,
                 .help = "the labels to flood from, with 0 elsewhere"},
    [MASK] = {"mask", 0, GPUIMG_OPTION_IMAGE, "FILE", .keeps_u32 = true,
              .help = "flood only this image's non-black pixels"},
    {0},
};

static const gpuimg_output outputs[] = {
    {"labels", GPUIMG_IMAGE, .shows_input = true, .help = "the marker of each pixel's basin"},
    {0},
};

typedef struct state {
    gpuimg_array *markers;
    gi_mask mask;
} state;

static gpuimg_status check(const gi_setting *settings, gpuimg_error *error)
{
    if (!settings[MARKERS].given)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "watershed needs `markers`; to part the objects of a mask, use label with "
                       "its option split");
    return GPUIMG_OK;
}

static void needs(const gi_run *run, gpuimg_needs *result)
{
    gi_need_per_pixel(run, 17, result);
}

static gpuimg_status prepare(gi_run *run)
{
    state *s = run->state;
    gpuimg_array *given = NULL;
    gi_dims dims;
    GI_TRY(gi_input_dims(run, &dims));
    GI_TRY(gi_upload_side(run, &run->settings[MARKERS], "markers", &given));
    GI_TRY(gi_as_labels(run->work, given, dims, "`markers`", &s->markers));
    if (given != s->markers)
        gi_discard(run->work, given);
    if (!run->settings[MASK].given)
        return GPUIMG_OK;
    GI_TRY(gi_upload_side(run, &run->settings[MASK], "mask", &given));
    GI_TRY(gi_pack_mask(run->work, given, dims, false, &s->mask, NULL));
    GI_TRY(gpuimg_device_finish(run->work->device, run->work->error));
    gi_discard(run->work, given);
    return GPUIMG_OK;
}

static gpuimg_status run_watershed(gi_run *run)
{
    const state *s = run->state;
    const gi_flood_params params = {GI_FROM_MARKERS, .marker = s->markers,
                                    .mask = s->mask.words ? &s->mask : NULL};
    gpuimg_array *relief = NULL;
    gpuimg_array *labels = NULL;
    gi_dims dims;
    GI_TRY(gi_input_dims(run, &dims));
    GI_TRY(gi_grey_input(run, dims, &relief));
    GI_TRY(gi_flood(run->work, relief, dims, &params, &labels));
    return gi_emit_image(run, labels);
}

const gpuimg_operation gi_op_watershed = {
    .name = "watershed",
    .summary = "flood the image from labelled markers",
    .input = GPUIMG_IMAGE,
    .other_inputs = 1U << GPUIMG_VOLUME,
    .options = options,
    .outputs = outputs,
    .methods =
        &(const struct gpuimg_methods){
            .state_size = sizeof(state),
            .check = check,
            .prepare = prepare,
            .takes_u32 = true,
            .needs = needs,
            .run = run_watershed,
            .takes_data_band = true,
            .effect = GPUIMG_EFFECT_REPLACES,
        },
};
