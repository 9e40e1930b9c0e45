/* Building a pipeline, and asking about it. None of this needs a device. */
#include "pipeline/step.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

gpuimg_status gpuimg_pipeline_create(gpuimg_pipeline **pipeline, gpuimg_error *error)
{
    *pipeline = calloc(1, sizeof **pipeline);
    return *pipeline ? GPUIMG_OK : GI_NO_MEMORY(error);
}

static void remove_last(gpuimg_pipeline *pipeline)
{
    const gi_step *step = &pipeline->steps[--pipeline->count];
    gpuimg_job_destroy(step->job);
    gpuimg_job_destroy(step->conversion);
}

void gpuimg_pipeline_destroy(gpuimg_pipeline *pipeline)
{
    if (!pipeline)
        return;
    while (pipeline->count > 0)
        remove_last(pipeline);
    free(pipeline->steps);
    free(pipeline);
}

static gpuimg_status set_up_last(gpuimg_pipeline *pipeline, const gpuimg_operation *operation,
                                 const gpuimg_setting *settings, gpuimg_error *error)
{
    gi_step *step = &pipeline->steps[pipeline->count - 1];
    GI_TRY(gpuimg_job_create(gpuimg_conversion(), &step->conversion, error));
    if (operation != gpuimg_conversion())
        GI_TRY(gpuimg_job_create(operation, &step->job, error));
    if (pipeline->count > 1)
        GI_TRY(gpuimg_operation_check_next(gi_step_operation(step - 1), operation, error));
    return gpuimg_pipeline_set(pipeline, pipeline->count - 1, settings, error);
}

gpuimg_status gpuimg_pipeline_add(gpuimg_pipeline *pipeline, const gpuimg_operation *operation,
                                  const gpuimg_setting *settings, gpuimg_error *error)
{
    gi_step *steps =
        gi_grow(pipeline->steps, &pipeline->capacity, pipeline->count + 1, sizeof *steps);
    if (!steps)
        return GI_NO_MEMORY(error);
    pipeline->steps = steps;
    steps[pipeline->count++] = (gi_step){0};
    const gpuimg_status status = set_up_last(pipeline, operation, settings, error);
    if (status != GPUIMG_OK)
        remove_last(pipeline);
    return status;
}

/* An operation's own option hides one of the conversion's, most of which are for images. */
static gpuimg_job *job_with_option(const gi_step *step, const char *name)
{
    const gpuimg_operation *operation = gi_step_operation(step);
    const gpuimg_kind kind = operation->outputs->kind;
    const bool converts =
        (kind == GPUIMG_IMAGE || kind == GPUIMG_VOLUME || strcmp(name, "spacing") == 0) &&
        gpuimg_operation_find_option(gpuimg_conversion(), name) &&
        !gpuimg_operation_find_option(operation, name);
    return converts || !step->job ? step->conversion : step->job;
}

gpuimg_status gpuimg_pipeline_set(gpuimg_pipeline *pipeline, size_t step,
                                  const gpuimg_setting *settings, gpuimg_error *error)
{
    if (step >= pipeline->count)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "the pipeline has no step %zu", step);
    for (const gpuimg_setting *setting = settings; setting && setting->name; setting++) {
        gpuimg_job *job = job_with_option(&pipeline->steps[step], setting->name);
        GI_TRY(setting->text ? gpuimg_job_set(job, setting->name, setting->text, error)
                             : gpuimg_job_set_number(job, setting->name, setting->number, error));
    }
    return GPUIMG_OK;
}

gpuimg_job *gpuimg_pipeline_conversion(const gpuimg_pipeline *pipeline, size_t step)
{
    return step < pipeline->count ? pipeline->steps[step].conversion : NULL;
}

gpuimg_job *gpuimg_pipeline_job(const gpuimg_pipeline *pipeline, size_t step)
{
    gpuimg_job *job = step < pipeline->count ? pipeline->steps[step].job : NULL;
    return job ? job : gpuimg_pipeline_conversion(pipeline, step);
}

gpuimg_status gpuimg_pipeline_check(gpuimg_pipeline *pipeline, gpuimg_error *error)
{
    if (pipeline->count == 0)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "the pipeline has no steps");
    for (size_t i = 0; i < pipeline->count; i++) {
        GI_TRY(gpuimg_job_check(pipeline->steps[i].conversion, error));
        GI_TRY(gpuimg_job_check(gpuimg_pipeline_job(pipeline, i), error));
    }
    return GPUIMG_OK;
}

const char *gpuimg_pipeline_excerpt(const gpuimg_pipeline *pipeline)
{
    const char *excerpt = NULL;
    for (size_t i = 0; !excerpt && i < pipeline->count; i++)
        excerpt = gpuimg_job_excerpt(gpuimg_pipeline_job(pipeline, i));
    return excerpt;
}

void gpuimg_pipeline_rewind(gpuimg_pipeline *pipeline)
{
    for (size_t i = 0; i < pipeline->count; i++)
        gpuimg_job_rewind(gpuimg_pipeline_job(pipeline, i));
}

bool gpuimg_pipeline_gives_frames(const gpuimg_pipeline *pipeline)
{
    for (size_t i = 0; i < pipeline->count; i++)
        if (gpuimg_job_gives_frames(gpuimg_pipeline_job(pipeline, i)))
            return true;
    return false;
}

bool gpuimg_pipeline_needs_device(const gpuimg_pipeline *pipeline)
{
    for (size_t i = 0; i < pipeline->count; i++)
        if (pipeline->steps[i].job)
            return true;
    return false;
}

void gpuimg_pipeline_read_params(const gpuimg_pipeline *pipeline, size_t step,
                                 gpuimg_read_params *params)
{
    const gpuimg_job *job = gpuimg_pipeline_job(pipeline, step);
    params->keep_f64 = job && gpuimg_job_takes_f64(job);
    params->keep_u32 = job && gpuimg_job_takes_u32(job);
    params->keep_wide = !gpuimg_pipeline_needs_device(pipeline);
}

static bool is_superseded(const gpuimg_pipeline *pipeline, size_t step, const char *name)
{
    while (++step < pipeline->count)
        if (gpuimg_record_find(&gpuimg_pipeline_job(pipeline, step)->figures, name))
            return true;
    return false;
}

const gpuimg_field *gpuimg_pipeline_figure(const gpuimg_pipeline *pipeline, size_t index)
{
    for (size_t step = 0; step < pipeline->count; step++) {
        const gpuimg_record *figures = &gpuimg_pipeline_job(pipeline, step)->figures;
        for (size_t i = 0; i < figures->count; i++)
            if (!is_superseded(pipeline, step, figures->fields[i].name) && index-- == 0)
                return &figures->fields[i];
    }
    return NULL;
}

double gpuimg_pipeline_trailing_ms(const gpuimg_pipeline *pipeline)
{
    return pipeline->compute_ms;
}
