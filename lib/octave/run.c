#include "run.h"

#include "device.h"
#include "handle.h"
#include "job.h"
#include "matrix.h"
#include "results.h"

enum {
    FIGURES = 1, /* their place among the values */
};

struct input {
    gpuimg_image image; /* the pixels of a matrix, which `array` may use in place */
    gpuimg_array *array;
    bool is_double;
};

static void input_free(struct input *input)
{
    gpuimg_array_release(input->array);
    gpuimg_image_free(&input->image);
}

static gpuimg_status input_load(struct input *input, const mxArray *value, gpuimg_device *device,
                                bool keep_f64, gpuimg_error *error)
{
    if (!is_handle(value)) {
        input->is_double = mxIsDouble(value);
        TRY(matrix_to_image(value, "the image", keep_f64, &input->image, error));
        return gpuimg_array_borrow(device, &input->image, &input->array, error);
    }
    struct handle *handle = NULL;
    gpuimg_array *array = NULL;
    TRY(handle_find(value, "the image", &handle, error));
    TRY(handle_array(handle, device, keep_f64, &array, error));
    input->array = gpuimg_array_retain(array);
    input->is_double = handle->is_double;
    return GPUIMG_OK;
}

/* Doubles that were kept are floats already, and must not be narrowed to become so. */
static gpuimg_type depth_for(const struct request *request, const struct input *input)
{
    const bool is_f64 = input->array && gpuimg_array_layout(input->array)->type == GPUIMG_F64;
    return is_f64 && request->depth == GPUIMG_F32 ? 0 : request->depth;
}

static gpuimg_status give_values(const struct request *request, const gpuimg_job *job,
                                 struct results *results, const struct call *call,
                                 gpuimg_error *error)
{
    for (size_t i = 0; i < request->output_count; i++)
        TRY(results_take(results, gpuimg_operation_output(request->operation, i),
                         &call->values[i < FIGURES ? i : i + 1], error));
    if (call->value_count > FIGURES)
        call->values[FIGURES] = results_figures(results, job);
    results_warn(results);
    return GPUIMG_OK;
}

static gpuimg_status run_request(const struct request *request, const struct call *call,
                                 gpuimg_error *error)
{
    gpuimg_device *device = NULL;
    gpuimg_job *job = NULL;
    SCOPED(input_free) struct input input = {0};
    TRY(device_get(&device, error));
    TRY(job_for(request, device, &job, error));
    if (request->input)
        TRY(input_load(&input, request->input, device, gpuimg_job_takes_f64(job), error));

    SCOPED(results_free)
    struct results results = {
        .device = device,
        .main_output = gpuimg_operation_output(request->operation, 0),
        .depth = depth_for(request, &input),
        .gives_frames = gpuimg_job_gives_frames(job),
        .as_double = input.is_double,
        .as_handles = request->input && is_handle(request->input),
    };
    const gpuimg_value image = {.kind = GPUIMG_IMAGE, .image = input.array};
    gpuimg_job_prefer_type(job, results.depth);
    gpuimg_job_set_warning_handler(job, results_warning_handler(&results));
    TRY(gpuimg_job_run(job, device, request->input ? &image : NULL,
                       GPUIMG_SINK(.put = results_put, .user = &results), error));
    return give_values(request, job, &results, call, error);
}

gpuimg_status run_operation(const gpuimg_operation *operation, const struct call *call,
                            gpuimg_error *error)
{
    struct request request;
    TRY(request_parse(&request, operation, call->arguments, call->argument_count, error));
    if (call->value_count > FIGURES)
        request.output_count = call->value_count - 1;
    if (!gpuimg_operation_output(operation, request.output_count - 1))
        return MISUSE(error, "%s does not give %zu values; see 'gpuimg help %s'", operation->name,
                      call->value_count, operation->name);
    return run_request(&request, call, error);
}
