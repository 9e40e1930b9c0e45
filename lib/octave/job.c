#include "job.h"

#include "handle.h"
#include "key.h"
#include "matrix.h"

static gpuimg_job *last_job;
static struct key last_key;

/* The image is a view if the side input is a handle; the caller may free it all the same. */
static gpuimg_status fetch_side(const struct setting *setting, gpuimg_device *device, bool keep_f64,
                                gpuimg_image *image, gpuimg_error *error)
{
    const char *role = setting->option->name;
    if (!is_handle(setting->side))
        return matrix_to_image(setting->side, role, keep_f64, image, error);
    struct handle *handle = NULL;
    gpuimg_array *array = NULL;
    TRY(handle_find(setting->side, role, &handle, error));
    TRY(handle_array(handle, device, keep_f64, &array, error));
    return gpuimg_array_view(array, image, error);
}

/* Gives it the type that its option's reader of files would. */
static gpuimg_status set_side(gpuimg_job *job, const struct setting *setting, gpuimg_device *device,
                              gpuimg_error *error)
{
    const char *name = setting->option->name;
    const bool is_grid = setting->option->type == GPUIMG_OPTION_GRID;
    SCOPED(gpuimg_image_free) gpuimg_image image = {0};
    TRY(fetch_side(setting, device, is_grid || gpuimg_job_takes_f64(job), &image, error));
    if (!is_grid)
        return gpuimg_job_set_named_image(job, name, setting->name, &image, error);

    if (image.layout.channels > 1)
        return BAD_INPUT(error, "%s must be a matrix of two dimensions", name);
    SCOPED(gpuimg_image_free) gpuimg_image grid = {0};
    TRY(gpuimg_image_convert(&image, GPUIMG_CONVERT_PARAMS(.type = GPUIMG_F64, .keep_values = true),
                             &grid, error));
    return gpuimg_job_set_named_image(job, name, setting->name, &grid, error);
}

/* Octave's errors may have several lines, so a fault in an expression is shown in place. */
static gpuimg_status check(gpuimg_job *job, gpuimg_error *error)
{
    gpuimg_error cause;
    const gpuimg_status status = gpuimg_job_check(job, &cause);
    const char *excerpt = gpuimg_job_excerpt(job);
    if (status == GPUIMG_OK)
        return status;
    return FAIL(error, status, "%s%s%s", cause.message, excerpt ? "\n" : "",
                excerpt ? excerpt : "");
}

/* Side inputs come after the other options, which decide their precision. */
static gpuimg_status set_up(gpuimg_job *job, const struct request *request, gpuimg_device *device,
                            gpuimg_error *error)
{
    const struct setting *end = request->settings + request->setting_count;
    for (const struct setting *setting = request->settings; setting < end; setting++)
        for (const struct setting *v = setting; v && v->given && !v->side; v = v->next)
            TRY(gpuimg_job_set(job, v->option->name, v->text, error));
    for (const struct setting *setting = request->settings; setting < end; setting++)
        for (const struct setting *v = setting; v && v->side; v = v->next)
            TRY(set_side(job, v, device, error));
    for (size_t i = 1; i < request->output_count; i++)
        TRY(gpuimg_job_want(job, gpuimg_operation_output(request->operation, i)->name, error));
    return check(job, error);
}

gpuimg_status job_for(const struct request *request, gpuimg_device *device, gpuimg_job **job,
                      gpuimg_error *error)
{
    SCOPED(key_free) struct key key = {0};
    TRY(key_make(&key, request, error));
    if (!keys_match(&key, &last_key)) {
        job_forget();
        TRY(gpuimg_job_create(request->operation, &last_job, error));
        TRY(set_up(last_job, request, device, error));
        /* Only now, so that a job that is half set up matches nothing. */
        last_key = key;
        key = (struct key){0};
    }
    gpuimg_job_rewind(last_job);
    *job = last_job;
    return GPUIMG_OK;
}

void job_forget(void)
{
    gpuimg_job_destroy(last_job);
    last_job = NULL;
    key_free(&last_key);
}
