#include "iris/pyramid.h"

#include "base/image.h"
#include "base/size.h"
#include "parallel/reduce.h"

#include <math.h>

extern const gi_source gi_cl_iris_pyramid;

enum {
    MAX_PIXELS = 1 << 28,
    OVERVIEW_PIXELS = 224 * 224, /* at most */
    SMALLEST_SIDE = 16,
};

gpuimg_status gi_pyramid_plan(gi_work *work, gi_region region, gi_pyramid *pyramid)
{
    if (gi_round_up(region.width, 64) > MAX_PIXELS / region.height)
        return GI_FAIL(work->error, GPUIMG_ERROR_INPUT,
                       "it is too large to search for an eye; choose a part with `roi`");
    *pyramid = (gi_pyramid){.region = region};
    gi_levels *shape = &pyramid->shape;
    gi_level level = {0, 0, (int32_t)region.width, (int32_t)region.height};
    do {
        level.stride = (int32_t)gi_round_up((size_t)level.width, 16);
        if (shape->count == 0 || 4 * level.width * level.height > OVERVIEW_PIXELS)
            pyramid->overview = shape->count;
        shape->levels[shape->count++] = level;
        level = (gi_level){level.start + level.stride * level.height, 0, level.width / 2,
                           level.height / 2};
    } while (shape->count < GI_MAX_LEVELS && level.width >= SMALLEST_SIDE &&
             level.height >= SMALLEST_SIDE);
    return gi_list(work, GPUIMG_U32, sizeof *shape / sizeof(uint32_t), shape, &pyramid->shape_list);
}

static size_t groups_for(const gi_program *program, gi_level level)
{
    return gi_groups_for(program, (size_t)level.width * (size_t)level.height);
}

gpuimg_status gi_pyramid_extend(gi_work *work, double spacing, gi_pyramid *pyramid)
{
    const gi_level *levels = pyramid->shape.levels;
    for (int i = pyramid->filled; i < pyramid->shape.count && ldexp(1, i) <= spacing; i++) {
        GI_TRY(GI_LAUNCH(work, pyramid->program, "halve", groups_for(pyramid->program, levels[i]),
                         GI_ARRAY(pyramid->values), GI_STRUCT(levels[i - 1]),
                         GI_STRUCT(levels[i])));
        pyramid->filled++;
    }
    return GPUIMG_OK;
}

gpuimg_status gi_pyramid_finish(gi_work *work, gi_pyramid *pyramid)
{
    GI_TRY(gi_pyramid_extend(work, INFINITY, pyramid));
    gi_program *program = pyramid->program;
    const gi_level level = pyramid->shape.levels[pyramid->overview];
    gpuimg_array *overview = NULL;
    GI_TRY(gi_array(work,
                    &(gpuimg_layout){(size_t)level.width, (size_t)level.height, 1, GPUIMG_F32},
                    &overview));
    GI_TRY(GI_LAUNCH(work, program, "copy_level", groups_for(program, level),
                     GI_ARRAY(pyramid->values), GI_STRUCT(level), GI_ARRAY(overview)));
    gi_totals totals;
    GI_TRY(gi_total(work, &(gi_terms){.image = overview},
                    GI_WANT(GI_SUM) | GI_WANT(GI_SQUARES) | GI_WANT(GI_MIN_TERM) |
                        GI_WANT(GI_MAX_TERM),
                    &totals));
    const double count = (double)level.width * level.height;
    const double mean = (double)totals.sums[GI_SUM] / count;
    const double deviation = sqrt(fmax((double)totals.sums[GI_SQUARES] / count - mean * mean, 0));
    pyramid->black = totals.minimum;
    pyramid->peak = totals.maximum;
    pyramid->white = fmin(mean + 2 * deviation, totals.maximum);
    return GPUIMG_OK;
}

gpuimg_status gi_pyramid_begin(gi_work *work, const gpuimg_array *image, gi_pyramid *pyramid)
{
    const gpuimg_layout *layout = gpuimg_array_layout(image);
    gi_program *program = NULL;
    GI_TRY(gi_program_get(work, &gi_cl_iris_pyramid, &program,
                          "#define SAMPLE %s\n#define CHANNELS %u", gi_kernel_type(layout->type),
                          layout->channels));
    const gi_level *levels = pyramid->shape.levels;
    const gi_level last = levels[pyramid->shape.count - 1];
    GI_TRY(gi_list(work, GPUIMG_F32, (size_t)last.start + (size_t)last.stride * (size_t)last.height,
                   NULL, &pyramid->values));

    const size_t stride = gi_layout_pitch(layout);
    const size_t first = pyramid->region.top * stride + pyramid->region.left * layout->channels;
    GI_TRY(GI_LAUNCH(work, program, "take_grey", groups_for(program, levels[0]), GI_ARRAY(image),
                     GI_LONG(first), GI_LONG(stride), GI_FLOAT(pyramid->is_inverted ? -1 : 1),
                     GI_STRUCT(levels[0]), GI_ARRAY(pyramid->values)));
    pyramid->filled = 1;
    pyramid->program = program;
    return GPUIMG_OK;
}

gpuimg_status gi_pyramid_build(gi_work *work, const gpuimg_array *image, gi_pyramid *pyramid)
{
    GI_TRY(gi_pyramid_begin(work, image, pyramid));
    return gi_pyramid_finish(work, pyramid);
}
