#include "run.h"

#include "device.h"
#include "handle.h"
#include "pipeline.h"
#include "results.h"

enum {
    FIGURES = 1, /* their place among the values */
};

static gpuimg_status run_request(const struct request *request, const struct call *call,
                                 gpuimg_error *error)
{
    gpuimg_device *device = NULL;
    gpuimg_pipeline *pipeline = NULL;
    gpuimg_data *input = NULL;
    const gpuimg_kind kind = request->is_volume ? GPUIMG_VOLUME : GPUIMG_IMAGE;
    TRY(device_get(&device, error));
    TRY(pipeline_for(request, &pipeline, error));
    SCOPED(results_free)
    struct results results = {
        .device = request->input && is_handle(request->input) ? device : NULL,
        .gives_frames = gpuimg_pipeline_gives_frames(pipeline),
        .as_double = request->is_double,
    };
    if (request->input)
        TRY(data_of(request->input, kind == GPUIMG_IMAGE ? "the image" : "the volume", kind,
                    gpuimg_job_takes_f64(gpuimg_pipeline_job(pipeline, 0)), &input, error));
    TRY(gpuimg_pipeline_run(pipeline, device, input,
                            GPUIMG_RUN_PARAMS(.put = results_put, .user = &results,
                                              .warnings = {results_keep_warning, &results},
                                              .prefers_mesh = request->wants_mesh,
                                              .releases_input = true),
                            error));

    for (size_t i = 0; i < request->output_count; i++)
        TRY(results_take(&results, i, &call->values[i < FIGURES ? i : i + 1], error));
    if (call->value_count > FIGURES)
        call->values[FIGURES] = results_figures(&results, pipeline);
    results_warn(&results);
    return GPUIMG_OK;
}

gpuimg_status run_operation(const gpuimg_operation *operation, const struct call *call,
                            gpuimg_error *error)
{
    struct request request;
    TRY(request_parse(&request, operation, call->arguments, call->argument_count, error));
    const gpuimg_operation *last = request.operations[request.step_count - 1];
    if (call->value_count > FIGURES)
        request.output_count = call->value_count - 1;
    if (!gpuimg_operation_output(last, request.output_count - 1))
        return MISUSE(error, "%s does not give %zu values; see 'gpuimg help %s'", last->name,
                      call->value_count, last->name);
    return run_request(&request, call, error);
}
