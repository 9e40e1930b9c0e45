#include "blur/blur.h"

#include "base/image.h"
#include "base/size.h"

#include <stdio.h>

extern const gi_source gi_cl_blur_weights;

/* As `frame` in kernels/blur/weights.cl. */
typedef struct frame {
    int64_t height;
    int32_t width, channel;
    int32_t source_pitch, result_pitch, plane_pitch;
    float opaque;
    gi_rounding rounding;
} frame;

/* A normalised convolution, which goes channel by channel so that it holds only three planes. */
typedef struct weighting {
    gi_work *work;
    const gi_gaussian *gaussian;
    const gpuimg_array *source;
    gpuimg_array *flag; /* set by an infinite sample */
    gi_program *program;
    size_t groups;
    gpuimg_layout plane;
    frame frame;
} weighting;

static gpuimg_status make_flag(gi_work *work, gpuimg_array **flag)
{
    GI_TRY(gi_list(work, GPUIMG_U32, 1, NULL, flag));
    return gi_zero(work, *flag);
}

/* Blurs the current channel's weights, or its samples times their weights. */
static gpuimg_status blur_plane(const weighting *w, bool of_samples, gpuimg_array **blurred)
{
    gpuimg_array *plane = NULL;
    GI_TRY(gi_array(w->work, &w->plane, &plane));
    GI_TRY(GI_LAUNCH(w->work, w->program, "weigh", w->groups, GI_ARRAY(w->source), GI_ARRAY(plane),
                     GI_ARRAY(w->flag), GI_STRUCT(w->frame), GI_INT(of_samples)));
    GI_TRY(gi_gaussian_apply(w->work, w->gaussian, plane, &w->plane, NULL, blurred));
    gi_discard(w->work, plane);
    return GPUIMG_OK;
}

static gpuimg_status blur_channels(weighting *w, gpuimg_array *result)
{
    const gpuimg_layout *layout = gpuimg_array_layout(w->source);
    gpuimg_array *weights = NULL;
    for (unsigned channel = 0; channel < gi_colours(layout); channel++) {
        w->frame.channel = (int32_t)channel;
        /* Each channel of floats may lack other samples. */
        if (channel == 0 || gi_is_float(layout->type)) {
            gi_discard(w->work, weights);
            GI_TRY(blur_plane(w, false, &weights));
        }
        gpuimg_array *sums = NULL;
        GI_TRY(blur_plane(w, true, &sums));
        GI_TRY(GI_LAUNCH(w->work, w->program, "normalise", w->groups, GI_ARRAY(w->source),
                         GI_ARRAY(sums), GI_ARRAY(weights), GI_ARRAY(result), GI_STRUCT(w->frame)));
        gi_discard(w->work, sums);
    }
    gi_discard(w->work, weights);
    return GPUIMG_OK;
}

static gpuimg_status blur_weighted(gi_work *work, const gi_gaussian *gaussian,
                                   const gpuimg_array *source, const gpuimg_layout *layout,
                                   gpuimg_array **result)
{
    const gpuimg_layout *input = gpuimg_array_layout(source);
    weighting w = {work, gaussian, source, .plane = {input->width, input->height, 1, GPUIMG_F32}};
    w.frame = (frame){
        .height = (int64_t)input->height,
        .width = (int32_t)input->width,
        .source_pitch = (int32_t)gi_layout_pitch(input),
        .result_pitch = (int32_t)gi_layout_pitch(layout),
        .plane_pitch = (int32_t)gi_layout_pitch(&w.plane),
        .opaque = (float)gpuimg_full_scale(input),
        .rounding = gi_rounding_between(input, layout),
    };
    char macros[32];
    snprintf(macros, sizeof macros, "#define CHANNELS %u", input->channels);
    GI_TRY(
        gi_blur_program(work, &gi_cl_blur_weights, input->type, layout->type, macros, &w.program));
    w.groups = gi_min(input->height, gi_busy_groups(work->device));
    GI_TRY(make_flag(work, &w.flag));
    GI_TRY(gi_array(work, layout, result));
    GI_TRY(blur_channels(&w, *result));

    uint32_t has_infinity = 0;
    GI_TRY(gi_read(work, w.flag, 0, 1, &has_infinity));
    if (has_infinity)
        return GI_FAIL(work->error, GPUIMG_ERROR_INPUT,
                       "it has an infinite sample; replace that first, with 'gpuimg calc'");
    return GPUIMG_OK;
}

gpuimg_status gi_blur(gi_work *work, const gi_gaussian *gaussian, const gpuimg_array *source,
                      const gpuimg_layout *layout, gpuimg_array **result)
{
    const gpuimg_layout *input = gpuimg_array_layout(source);
    if (gi_has_alpha(input))
        return blur_weighted(work, gaussian, source, layout, result);
    if (!gi_is_float(input->type))
        return gi_gaussian_apply(work, gaussian, source, layout, NULL, result);

    /* Few images hold NaN, so the plain filter goes first, and finds out on its way. */
    gpuimg_array *flag = NULL;
    uint32_t is_spoilt = 0;
    GI_TRY(make_flag(work, &flag));
    GI_TRY(gi_gaussian_apply(work, gaussian, source, layout, flag, result));
    GI_TRY(gi_read(work, flag, 0, 1, &is_spoilt));
    if (!is_spoilt)
        return GPUIMG_OK;
    gi_discard(work, *result);
    return blur_weighted(work, gaussian, source, layout, result);
}

uint64_t gi_blur_memory(const gi_blur_axis axes[3], const gpuimg_layout *source)
{
    if (!gi_has_alpha(source))
        return gi_gaussian_memory(axes, source->channels);
    const gpuimg_layout plane = {source->width, source->height, 1, GPUIMG_F32};
    return 3 * (uint64_t)gi_layout_bytes(&plane) + gi_gaussian_memory(axes, 1);
}
