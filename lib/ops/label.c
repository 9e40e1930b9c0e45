/* label: connected components, which may be split, selected and expanded. */
#include "ops/segmentation.h"

#include "objects/labels.h"
#include "objects/overlay.h"

#include <math.h>

enum {
    CONNECTIVITY,
    MIN_SIZE,
    MAX_SIZE,
    CLEAR_BORDER,
    SPLIT,
    SPLIT_HEIGHT,
    EXPAND,
};

static const gpuimg_option options[] = {
    [CONNECTIVITY] = GI_CONNECTIVITY_OPTION("full", "whether pixels touch at corners too"),
    [MIN_SIZE] = {"min-size", 0, GPUIMG_OPTION_INTEGER, "N", .min = 0, .max = UINT32_MAX,
                  .help = "drop objects of fewer pixels"},
    [MAX_SIZE] = {"max-size", 0, GPUIMG_OPTION_INTEGER, "N", .min = 1, .max = UINT32_MAX,
                  .help = "drop objects of more pixels"},
    [CLEAR_BORDER] = {"clear-border", .help = "drop objects that touch the border"},
    [SPLIT] = {"split", .help = "part touching objects by a watershed of their distances"},
    [SPLIT_HEIGHT] = {"split-height", 0, GPUIMG_OPTION_LENGTH, "H", "1", .min = 0, .max = 1e9,
                      .help = "how far a peak of the distances must stand above its saddle"},
    [EXPAND] = {"expand", 0, GPUIMG_OPTION_LENGTH, "R", .min = 0, .max = 1e9,
                .help = "at last, grow the labels this far, without overlap"},
    {0},
};

enum {
    LABELS,
    OVERLAY,
};

static const gpuimg_output outputs[] = {
    [LABELS] = {"labels", GPUIMG_IMAGE, .shows_input = true,
                .help = "each object's number, and 0 elsewhere"},
    [OVERLAY] = {"overlay", GPUIMG_IMAGE, .help = "the objects' outlines on the line's input"},
    {0},
};

static gpuimg_status check(const gi_setting *settings, gpuimg_error *error)
{
    if (settings[SPLIT_HEIGHT].given && !settings[SPLIT].given)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "`split-height` needs `split`");
    if (settings[MAX_SIZE].given && settings[MIN_SIZE].number > settings[MAX_SIZE].number)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "`min-size` must not exceed `max-size`");
    return GPUIMG_OK;
}

static bool uses_origin(const gi_setting *settings, const void *parsed, uint32_t wanted)
{
    (void)settings;
    (void)parsed;
    return (wanted >> OVERLAY) & 1;
}

static void needs(const gi_run *run, gpuimg_needs *result)
{
    const gi_setting *settings = run->settings;
    gi_need_per_pixel(run, settings[EXPAND].given ? 24 : settings[SPLIT].given ? 13 : 6, result);
}

static gpuimg_status emit_overlay(gi_run *run, gi_dims dims, const gpuimg_array *labels)
{
    gpuimg_array *ground = run->input->image;
    gpuimg_array *picture = NULL;
    if (run->origin)
        GI_TRY(gi_upload_origin(run, &ground));
    GI_TRY(gi_grey(run->work, ground, dims, &ground));
    GI_TRY(gi_draw_outlines(run->work, labels, ground, dims, &picture));
    return gi_emit(run, OVERLAY, (gpuimg_value){.kind = GPUIMG_IMAGE, .image = picture});
}

static gpuimg_status run_label(gi_run *run)
{
    const gi_setting *settings = run->settings;
    const gi_labelling how = {
        .corners = gi_touches_corners(&settings[CONNECTIVITY]),
        .splits = settings[SPLIT].given,
        .split_height = settings[SPLIT_HEIGHT].number,
        .min_size = (uint32_t)settings[MIN_SIZE].number,
        .max_size = settings[MAX_SIZE].given ? (uint32_t)settings[MAX_SIZE].number : UINT32_MAX,
        .clears_border = settings[CLEAR_BORDER].given,
        .expansion = settings[EXPAND].number,
        .spacing = {run->aspect[0], run->aspect[1], run->aspect[2]},
    };
    gpuimg_array *labels = NULL;
    size_t count = 0;
    gi_dims dims;
    GI_TRY(gi_input_dims(run, &dims));
    GI_TRY(gi_find_objects(run->work, run->input->image, dims, &how, &labels, &count));
    GI_TRY(gi_record_number(run->figures, "objects", (double)count, run->work->error));
    GI_TRY(gi_emit_image(run, labels));
    return gi_wanted(run, OVERLAY) ? emit_overlay(run, dims, labels) : GPUIMG_OK;
}

const gpuimg_operation gi_op_label = {
    .name = "label",
    .summary = "number the connected objects of a mask",
    .input = GPUIMG_IMAGE,
    .other_inputs = 1U << GPUIMG_VOLUME,
    .options = options,
    .outputs = outputs,
    .methods =
        &(const struct gpuimg_methods){
            .check = check,
            .uses_origin = uses_origin,
            .takes_u32 = true,
            .needs = needs,
            .run = run_label,
            .takes_data_band = true,
            .effect = GPUIMG_EFFECT_REPLACES,
        },
};
