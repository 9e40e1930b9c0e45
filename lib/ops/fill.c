/* fill: fills the holes of a mask, or the basins of a grey image. */
#include "ops/segmentation.h"

#include "objects/flood.h"
#include "parallel/label.h"

enum {
    CONNECTIVITY,
};

static const gpuimg_option options[] = {
    [CONNECTIVITY] = GI_CONNECTIVITY_OPTION("face", "whether a hole drains through corners too"),
    {0},
};

static const gpuimg_output outputs[] = {
    {"image", GPUIMG_IMAGE, .shows_input = true, .help = "the filled image"},
    {0},
};

/* That of a mask. A grey image takes 12 bytes more, which shows only when it is read. */
static void needs(const gi_run *run, gpuimg_needs *result)
{
    result->memory *= 2;
    gi_need_per_pixel(run, 2, result);
}

/* For an image of black and one other value, connected components give the same much sooner. */
static gpuimg_status fill_plane(gi_run *run, gi_dims dims, const gpuimg_array *plane,
                                unsigned channel, gpuimg_array **result)
{
    (void)channel;
    const bool corners = gi_touches_corners(&run->settings[CONNECTIVITY]);
    gi_mask background;
    uint32_t white = 0;
    GI_TRY(gi_pack_mask(run->work, plane, dims, true, &background, &white));
    if (!white)
        return gi_flood(run->work, plane, dims, &(gi_flood_params){GI_FROM_BORDER, corners},
                        result);
    GI_TRY(gi_array(run->work, gpuimg_array_layout(plane), result));
    return gi_fill_holes(run->work, &background, corners, white, *result);
}

static gpuimg_status run_fill(gi_run *run)
{
    return gi_emit_by_channel(run, fill_plane);
}

const gpuimg_operation gi_op_fill = {
    .name = "fill",
    .summary = "fill the holes of a mask, or the basins of a grey image",
    .input = GPUIMG_IMAGE,
    .other_inputs = 1U << GPUIMG_VOLUME,
    .options = options,
    .outputs = outputs,
    .methods =
        &(const struct gpuimg_methods){
            .takes_u32 = true,
            .needs = needs,
            .run = run_fill,
            .takes_data_band = true,
            .effect = GPUIMG_EFFECT_SELECTS,
        },
};
