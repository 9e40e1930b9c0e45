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
    HALVINGS = 4, /* in one launch */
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

gpuimg_status gi_pyramid_fill(gi_work *work, const gpuimg_array *image, gi_pyramid *pyramid)
{
    const gpuimg_layout *layout = gpuimg_array_layout(image);
    gi_program *program = NULL;
    GI_TRY(gi_program_get(work, &gi_cl_iris_pyramid, &program,
                          "#define SAMPLE %s\n#define CHANNELS %u\n#define HALVINGS %d",
                          gi_kernel_type(layout->type), layout->channels, HALVINGS));
    const gi_level *levels = pyramid->shape.levels;
    const gi_level last = levels[pyramid->shape.count - 1];
    const gi_level overview = levels[pyramid->overview];
    GI_TRY(gi_list(work, GPUIMG_F32,
                   (size_t)last.start + (size_t)last.stride * (size_t)last.height + 1, NULL,
                   &pyramid->values));
    GI_TRY(gi_array(
        work, &(gpuimg_layout){(size_t)overview.width, (size_t)overview.height, 1, GPUIMG_F32},
        &pyramid->overview_image));

    const size_t stride = gi_layout_pitch(layout);
    const size_t first = pyramid->region.top * stride + pyramid->region.left * layout->channels;
    for (int base = 0; base == 0 || base + 1 < pyramid->shape.count; base += HALVINGS) {
        const size_t pixels = (size_t)levels[base].width * (size_t)levels[base].height;
        GI_TRY(GI_LAUNCH(work, program, "fill_levels", gi_groups_for(program, pixels),
                         GI_ARRAY(image), GI_LONG(first), GI_LONG(stride),
                         GI_FLOAT(pyramid->is_inverted ? -1 : 1), GI_ARRAY(pyramid->shape_list),
                         GI_INT(base), GI_INT(pyramid->overview), GI_ARRAY(pyramid->values),
                         GI_ARRAY(pyramid->overview_image)));
    }
    return GPUIMG_OK;
}

gpuimg_status gi_pyramid_measure(gi_work *work, gi_pyramid *pyramid)
{
    const gi_level level = pyramid->shape.levels[pyramid->overview];
    gi_totals totals;
    GI_TRY(gi_total(work, &(gi_terms){.image = pyramid->overview_image},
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

gpuimg_status gi_pyramid_build(gi_work *work, const gpuimg_array *image, gi_pyramid *pyramid)
{
    GI_TRY(gi_pyramid_fill(work, image, pyramid));
    return gi_pyramid_measure(work, pyramid);
}
