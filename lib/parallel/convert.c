/* Changes of type, range and channels, for an image that is on a device. */
#include "base/convert.h"

#include "base/image.h"
#include "parallel/parallel.h"
#include "parallel/reduce.h"

extern const gi_source gi_cl_parallel_convert;

static gpuimg_status convert_on_device(gi_work *work, const gpuimg_array *source,
                                       const gi_conversion *conversion, gpuimg_array **result)
{
    const gpuimg_layout *from = &conversion->source;
    const gpuimg_layout *to = &conversion->result;
    gi_program *program = NULL;
    GI_TRY(gi_program_get(work, &gi_cl_parallel_convert, &program,
                          "#define SOURCE %s\n#define SOURCE_CHANNELS %u\n#define RESULT %s\n"
                          "#define RESULT_CHANNELS %u\n#define IS_FLOAT %d",
                          gi_kernel_type(from->type), from->channels, gi_kernel_type(to->type),
                          to->channels, gi_is_float(to->type)));
    GI_TRY(gi_array(work, to, result));
    return GI_LAUNCH(
        work, program, "convert_pixels", gi_groups_for(program, to->width * to->height),
        GI_ARRAY(source), GI_LONG(gi_layout_pitch(from)), GI_ARRAY(*result),
        GI_LONG(gi_layout_pitch(to)), GI_LONG(to->height), GI_INT(to->width),
        GI_STRUCT(conversion->colour), GI_STRUCT(conversion->alpha), GI_INT(to->maxval));
}

static gpuimg_status convert_on_host(gpuimg_array *source, const gpuimg_convert_params *params,
                                     gpuimg_array **result, gpuimg_error *error)
{
    gpuimg_image view;
    gpuimg_image converted;
    GI_TRY(gpuimg_array_view(source, &view, error));
    GI_TRY(gpuimg_image_convert(&view, params, &converted, error));
    const gpuimg_status status =
        gpuimg_array_upload(gi_array_device(source), &converted, result, error);
    gpuimg_image_free(&converted);
    return status;
}

/* Only the host counts the samples that a type cannot hold, so it converts wherever some may be. */
static gpuimg_status find_loss(gi_work *work, const gpuimg_array *source,
                               const gi_conversion *conversion, bool is_heard, bool *may_lose)
{
    const bool clamps_floats = conversion->policy == GI_LOSS_WARN_MOSTLY;
    *may_lose = clamps_floats ? is_heard : conversion->policy != GI_LOSS_EXPECTED;
    if (!*may_lose || !clamps_floats || conversion->source.type != GPUIMG_F32)
        return GPUIMG_OK;
    gi_totals totals;
    GI_TRY(gi_total(work, &(gi_terms){.image = source}, GI_WANT(GI_MIN_TERM) | GI_WANT(GI_MAX_TERM),
                    &totals));
    const gi_scale scale = conversion->colour;
    *may_lose =
        totals.minimum < 0 || totals.maximum * scale.to / scale.from > conversion->result.maxval;
    return GPUIMG_OK;
}

gpuimg_status gpuimg_array_convert(gpuimg_array *source, const gpuimg_convert_params *params,
                                   gpuimg_array **result, gpuimg_error *error)
{
    gi_conversion conversion;
    gi_work work = {.device = gi_array_device(source), .error = error};
    *result = NULL;
    gi_clear_memory_failure(work.device);
    GI_TRY(gi_conversion_plan(gpuimg_array_layout(source), params, &conversion, error));
    if (gi_conversion_is_copy(&conversion) &&
        conversion.source.maxval == conversion.result.maxval) {
        *result = gpuimg_array_retain(source);
        return GPUIMG_OK;
    }
    gpuimg_convert_params wish;
    gi_params_copy(&wish, sizeof wish, params);
    bool may_lose = false;
    GI_TRY(gi_work_end(
        &work, find_loss(&work, source, &conversion, wish.warnings.warn != NULL, &may_lose)));
    if (may_lose || conversion.result.type == GPUIMG_U32 ||
        !gpuimg_device_describe(work.device)->has_f64 || conversion.source.width > INT32_MAX / 2)
        return convert_on_host(source, params, result, error);
    return gi_work_end_keeping(&work, convert_on_device(&work, source, &conversion, result),
                               result);
}
