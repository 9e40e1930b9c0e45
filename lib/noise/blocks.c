#include "noise/blocks.h"

#include "base/size.h"

#include <float.h>
#include <math.h>

extern const gi_source gi_cl_noise_blocks;

enum {
    SIDE = 8, /* as in the kernel */
    BLOCK_FLOATS = sizeof(gi_block) / sizeof(float),
};

/*
 * For each level: about how many blocks it has at most, and their least spacing in pixels. No
 * spacing follows JPEG's grid of 8, within whose cells the noise looks finer than it is.
 */
static const struct {
    double count, spacing;
} densities[GI_BLOCK_LEVELS] = {{4096, 7}, {2048, 10}, {1024, 16}, {512, 24}, {128, 40}};

/* An even number, so that the blocks of a mirror image are the mirror images of these. */
static int32_t blocks_along(size_t length, size_t size, double spacing, double limit)
{
    if (length <= size)
        return 1;
    return 2 * (int32_t)(fmin((double)(length - size) / spacing, limit) / 2 + 1);
}

/* Returns the number of blocks. */
static size_t place_blocks(const gpuimg_layout *layout, gi_survey *survey)
{
    const double pixels = (double)layout->width * (double)layout->height;
    size_t total = 0;
    for (size_t level = 0; level < GI_BLOCK_LEVELS; level++) {
        const size_t size = (size_t)SIDE << level;
        if (level > 0 && gi_min(layout->width, layout->height) < size)
            break;
        const double limit = densities[level].count;
        const double spacing = fmax(densities[level].spacing, sqrt(pixels / limit));
        survey->lattices[survey->levels++] = (gi_lattice){
            .first = (int32_t)total,
            .across = blocks_along(layout->width, size, spacing, limit),
            .down = blocks_along(layout->height, size, spacing, limit),
            .binning = 1 << level,
            .width = (int32_t)layout->width,
            .height = (int32_t)layout->height,
        };
        total += gi_block_count(survey, level);
    }
    return total;
}

static gpuimg_layout samples_layout(size_t blocks, gpuimg_type precision)
{
    return (gpuimg_layout){(size_t)SIDE * SIDE, blocks, 4, precision};
}

size_t gi_survey_bytes(const gpuimg_layout *layout, gpuimg_type precision)
{
    const gpuimg_layout samples = samples_layout(place_blocks(layout, &(gi_survey){0}), precision);
    return gi_layout_bytes(&samples) + samples.height * sizeof(gi_block);
}

gpuimg_status gi_survey_begin(gi_work *work, const gpuimg_layout *layout, gpuimg_type precision,
                              gi_survey *survey)
{
    *survey = (gi_survey){.channels = gi_colours(layout)};
    GI_TRY(gi_program_get(work, &gi_cl_noise_blocks, &survey->program, "#define IS_DOUBLE %d",
                          precision == GPUIMG_F64));
    const gpuimg_layout samples = samples_layout(place_blocks(layout, survey), precision);
    return gi_array(work, &samples, &survey->samples);
}

gpuimg_status gi_survey_add(gi_work *work, const gi_survey *survey, const gpuimg_array *part,
                            size_t left, size_t top)
{
    const gi_channel_layout layout = gi_channel_layout_of((gi_channels){part, 0, survey->channels});
    const int32_t corner[2] = {(int32_t)left, (int32_t)top};
    for (size_t level = 0; level < survey->levels; level++) {
        const size_t groups =
            gi_plane_groups(survey->program, (size_t)SIDE * SIDE, gi_block_count(survey, level));
        GI_TRY(GI_LAUNCH(work, survey->program, "gather", groups, GI_ARRAY(part), GI_STRUCT(layout),
                         GI_STRUCT(corner), GI_ARRAY(survey->samples),
                         GI_STRUCT(survey->lattices[level])));
    }
    return GPUIMG_OK;
}

gpuimg_status gi_survey_finish(gi_work *work, gi_survey *survey)
{
    const gpuimg_layout samples = *gpuimg_array_layout(survey->samples);
    const gi_summary *summary = &survey->summary;
    double low[3] = {0};
    double high[3] = {0};
    for (unsigned c = 0; c < survey->channels; c++) {
        const double rounding = 4 * FLT_EPSILON * fmax(-summary->lowest[c], summary->highest[c]);
        low[c] = summary->lowest[c] + rounding;
        high[c] = summary->highest[c] - rounding;
    }
    gpuimg_array *blocks = NULL;
    GI_TRY(gi_list(work, GPUIMG_F32, samples.height * BLOCK_FLOATS, NULL, &blocks));
    GI_TRY(GI_LAUNCH(work, survey->program, "describe",
                     gi_groups_for(survey->program, samples.height), GI_ARRAY(survey->samples),
                     GI_ARRAY(blocks), GI_INT(samples.height),
                     GI_REALS(samples.type, low[0], low[1], low[2], summary->range.centre, high[0],
                              high[1], high[2], summary->range.scale)));
    gi_discard(work, survey->samples);
    gpuimg_image view;
    GI_TRY(gpuimg_array_view(blocks, &view, work->error));
    survey->samples = NULL;
    survey->blocks = view.data;
    return GPUIMG_OK;
}
