/* reconstruct: morphological reconstruction by dilation. */
#include "ops/segmentation.h"

#include "base/image.h"
#include "objects/flood.h"

#include <math.h>

enum {
    MARKER,
    HEIGHT,
    CONNECTIVITY,
};

static const gpuimg_option options[] = {
    [MARKER] = {"marker", 0, GPUIMG_OPTION_IMAGE, "FILE", .keeps_u32 = true,
                .help = "start from this image"},
    [HEIGHT] = {"height", 0, GPUIMG_OPTION_INTENSITY, "H", .min = 0, .max = INFINITY,
                .help = "start from the input minus this"},
    [CONNECTIVITY] = GI_CONNECTIVITY_OPTION("full", "whether pixels touch at corners too"),
    {0},
};

static const gpuimg_output outputs[] = {
    {"image", GPUIMG_IMAGE, .shows_input = true, .help = "the reconstruction"},
    {0},
};

typedef struct state {
    gpuimg_array *marker; /* of the input's type */
} state;

static gpuimg_status check(const gi_setting *settings, gpuimg_error *error)
{
    if (settings[MARKER].given == settings[HEIGHT].given)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "give either `marker` or `height`");
    return GPUIMG_OK;
}

static void needs(const gi_run *run, gpuimg_needs *result)
{
    result->memory *= run->settings[MARKER].given ? 3 : 2;
    gi_need_per_pixel(run, 12, result);
}

/* White stays white. Labels have none, so beside them values stay as they are. */
static gpuimg_status upload_rescaled(gi_run *run, const gpuimg_image *marker, gpuimg_array **array)
{
    const gpuimg_layout *ours = run->layout;
    const bool has_labels = ours->type == GPUIMG_U32 || marker->layout.type == GPUIMG_U32;
    const double top = ours->type == GPUIMG_U32 ? UINT32_MAX : gpuimg_full_scale(ours);
    const double gain = has_labels ? 1 : top / gpuimg_full_scale(&marker->layout);
    gpuimg_layout layout = *ours;
    gpuimg_image image;
    layout.channels = marker->layout.channels;
    GI_TRY(gpuimg_image_alloc(&layout, &image, run->work->error));
    for (size_t y = 0; y < layout.height; y++) {
        void *row = gi_row(&image, y);
        for (size_t i = 0; i < layout.width * layout.channels; i++) {
            const double value =
                gain * gi_sample(marker, i / layout.channels, y, (unsigned)(i % layout.channels));
            const uint32_t whole = (uint32_t)fmin(fmax(round(value), 0), top);
            if (layout.type == GPUIMG_F32)
                ((float *)row)[i] = (float)value;
            else if (layout.type == GPUIMG_U32)
                ((uint32_t *)row)[i] = whole;
            else if (layout.type == GPUIMG_U16)
                ((uint16_t *)row)[i] = (uint16_t)whole;
            else
                ((uint8_t *)row)[i] = (uint8_t)whole;
        }
    }
    const gpuimg_status status = gi_array_from(run->work, &layout, image.data, array);
    gpuimg_image_free(&image);
    return status;
}

static gpuimg_status prepare(gi_run *run)
{
    const gi_setting *marker = &run->settings[MARKER];
    const gpuimg_layout *theirs = &marker->image.layout;
    gpuimg_array **array = &((state *)run->state)->marker;
    if (!marker->given)
        return GPUIMG_OK;
    GI_TRY(gi_check_side_size(run, marker, "marker"));
    if (gi_colours(theirs) > 1 && theirs->channels < run->layout->channels - gi_ends_in_alpha(run))
        return GI_FAIL(run->work->error, GPUIMG_ERROR_INPUT,
                       "`marker` lacks the input's data band; give it one, or make it grey");
    if (gi_colours(theirs) > gi_colours(run->layout))
        return GI_FAIL(run->work->error, GPUIMG_ERROR_INPUT,
                       "it is grey and `marker` is in colour; make the marker grey");
    if (theirs->type == run->layout->type &&
        gpuimg_full_scale(theirs) == gpuimg_full_scale(run->layout))
        return gi_upload(run->work, &marker->image, array);
    return upload_rescaled(run, &marker->image, array);
}

static gpuimg_status reconstruct_plane(gi_run *run, gi_dims dims, const gpuimg_array *plane,
                                       unsigned channel, gpuimg_array **result)
{
    gpuimg_array *marker = ((const state *)run->state)->marker;
    if (marker) {
        const bool is_grey = gi_colours(gpuimg_array_layout(marker)) == 1;
        GI_TRY(gi_take_channel(run->work, dims, marker, is_grey ? 0 : channel, &marker));
    }
    const gi_flood_params params = {
        .flooding = marker ? GI_UNDER_MARKER : GI_UNDER_LOWERED,
        .corners = gi_touches_corners(&run->settings[CONNECTIVITY]),
        .marker = marker,
        .height = gi_intensity(&run->settings[HEIGHT], run->layout),
    };
    return gi_flood(run->work, plane, dims, &params, result);
}

static gpuimg_status run_reconstruct(gi_run *run)
{
    return gi_emit_by_channel(run, reconstruct_plane);
}

const gpuimg_operation gi_op_reconstruct = {
    .name = "reconstruct",
    .summary = "dilate a marker under the image until it stops growing",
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
            .run = run_reconstruct,
            .takes_data_band = true,
            .effect = GPUIMG_EFFECT_KEEPS_UNITS,
        },
};
