#include "pipeline.h"

#include "handle.h"
#include "key.h"

static gpuimg_pipeline *cached;
static struct key cached_key;

/* Gives it the type that its option's reader of files would. */
static gpuimg_status set_side(gpuimg_job *job, const struct request *request,
                              const struct setting *setting, gpuimg_error *error)
{
    const char *name = setting->option->name;
    const bool is_grid = setting->option->type == GPUIMG_OPTION_GRID;
    SCOPED(release_data) gpuimg_data *data = NULL;
    TRY(data_of(setting->side, name, side_kind(request, setting),
                is_grid || gpuimg_job_takes_f64(job), &data, error));
    if (is_grid && gpuimg_data_content(data)->image.layout.channels > 1)
        return BAD_INPUT(error, "%s must be a matrix of two dimensions", name);
    if (is_grid) {
        TRY(gpuimg_data_download(&data, error));
        TRY(gpuimg_data_convert(
            &data, GPUIMG_CONVERT_PARAMS(.type = GPUIMG_F64, .keep_values = true), error));
    }
    return gpuimg_job_set_data(job, name, setting->text, data, error);
}

static gpuimg_status set_option(const struct request *request, const struct setting *setting,
                                gpuimg_error *error)
{
    const char *name = setting->option->name;
    gpuimg_job *job = gpuimg_pipeline_job(cached, setting->step);
    if (setting->side)
        return set_side(job, request, setting, error);
    if (setting->is_conversion) {
        /* Doubles that are kept are floats already, and must not be narrowed to become so. */
        const bool keeps_doubles = request->is_double && gpuimg_job_takes_f64(job);
        job = gpuimg_pipeline_conversion(cached, setting->step);
        if (keeps_doubles && setting->text && equal(name, "depth") && equal(setting->text, "float"))
            return gpuimg_job_unset(job, name, error);
    }
    return setting->text
               ? gpuimg_job_set(job, name, setting->text, error)
               : gpuimg_job_set_numbers(job, name, setting->numbers, setting->count, error);
}

/* Octave's errors may have several lines, so a fault in an expression is shown in place. */
static gpuimg_status check(gpuimg_error *error)
{
    gpuimg_error cause;
    const gpuimg_status status = gpuimg_pipeline_check(cached, &cause);
    const char *excerpt = gpuimg_pipeline_excerpt(cached);
    if (status == GPUIMG_OK)
        return status;
    return FAIL(error, status, "%s%s%s", cause.message, excerpt ? "\n" : "",
                excerpt ? excerpt : "");
}

/* Side inputs and conversions come after the other options, which decide their precision. */
static gpuimg_status build(const struct request *request, gpuimg_error *error)
{
    const size_t last = request->step_count - 1;
    TRY(gpuimg_pipeline_create(&cached, error));
    for (size_t i = 0; i <= last; i++)
        TRY(gpuimg_pipeline_add(cached, request->operations[i], NULL, error));
    for (int is_late = false; is_late <= true; is_late++)
        for (size_t i = 0; i < request->setting_count; i++)
            if (is_late == (request->settings[i].side || request->settings[i].is_conversion))
                TRY(set_option(request, &request->settings[i], error));
    for (size_t i = 1; i < request->output_count; i++)
        TRY(gpuimg_job_want(gpuimg_pipeline_job(cached, last),
                            gpuimg_operation_output(request->operations[last], i)->name, error));
    return check(error);
}

gpuimg_status pipeline_for(const struct request *request, gpuimg_pipeline **pipeline,
                           gpuimg_error *error)
{
    SCOPED(key_free) struct key key = {0};
    TRY(key_make(&key, request, error));
    if (!keys_match(&key, &cached_key)) {
        pipeline_forget();
        TRY(build(request, error));
        /* The key is set last, so that a pipeline that is half built matches nothing. */
        cached_key = key;
        key = (struct key){0};
    }
    gpuimg_pipeline_rewind(cached);
    *pipeline = cached;
    return GPUIMG_OK;
}

void pipeline_forget(void)
{
    gpuimg_pipeline_destroy(cached);
    cached = NULL;
    key_free(&cached_key);
}
