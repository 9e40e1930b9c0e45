#include "exec/run.h"

#include "exec/pinned_pool.h"
#include "util/failure.h"
#include "util/json.h"
#include "util/warnings.h"

struct run {
    struct chain *chain;
    const struct receiver *receiver;
    char *warnings; /* that no result holds yet */
};

static char *figures_of(const gpuimg_pipeline *pipeline)
{
    struct builder builder;
    struct json json = {.stream = builder_begin(&builder)};
    const gpuimg_field *field = NULL;
    for (size_t i = 0; (field = gpuimg_pipeline_figure(pipeline, i)); i++)
        json_field(&json, field);
    return builder_end(&builder);
}

static bool hand_over(struct run *run, struct work_result *result)
{
    if (run->chain->request->report)
        result->figures = figures_of(run->chain->pipeline);
    result->warnings = run->warnings;
    run->warnings = NULL;
    return run->receiver->put(run->receiver->user, result);
}

static const gpuimg_output *output_of(const struct run *run, size_t segment, size_t output)
{
    return gpuimg_operation_output(run->chain->request->segments[segment].command, output);
}

static gpuimg_status fetch(const struct run *run, const gpuimg_step_result *made,
                           struct work_result *result, gpuimg_error *error)
{
    const gpuimg_content *content = gpuimg_data_content(made->data);
    if (content->kind == GPUIMG_RECORD) {
        result->record =
            fields_of(content->record, output_of(run, made->step, made->output)->is_row);
        return GPUIMG_OK;
    }
    result->data = gpuimg_data_retain(made->data);
    if (content->array)
        TRY(pinned_pool_move(run->receiver->pool, &result->data, error));
    return gpuimg_data_download(&result->data, error);
}

static gpuimg_status take_result(void *user, const gpuimg_step_result *made, gpuimg_error *error)
{
    struct run *run = user;
    struct work_result result = {
        .kind = gpuimg_data_content(made->data)->kind,
        .segment = made->step,
        .output = made->output,
        .conversion = made->conversion ? *made->conversion : (gpuimg_convert_params){0},
        .shows_input = made->shows_input,
        .part = made->part ? new_text("%s", made->part) : NULL,
        .is_blank = made->is_blank,
        .is_empty = made->is_empty,
        .compute_ms = made->compute_ms,
    };
    const double start_ms = now_ms();
    const gpuimg_status status = fetch(run, made, &result, error);
    if (status != GPUIMG_OK) {
        work_result_free(&result);
        return status;
    }
    result.fetch_ms = now_ms() - start_ms;
    return hand_over(run, &result)
               ? GPUIMG_OK
               : FAIL(error, GPUIMG_ERROR_INPUT, "the results are no longer wanted");
}

static void take_progress(void *user, double fraction)
{
    const struct receiver *receiver = ((const struct run *)user)->receiver;
    receiver->progress(receiver->user, fraction);
}

static bool is_cancelled(void *user)
{
    const struct receiver *receiver = ((const struct run *)user)->receiver;
    return receiver->is_cancelled && receiver->is_cancelled(receiver->user);
}

/* Only the first work item of a live option brings the input. */
static gpuimg_status set_live_value(struct chain *chain, gpuimg_device *device,
                                    struct work_item *work, gpuimg_error *error)
{
    if (work->is_first) {
        gpuimg_data_release(chain->live_input);
        chain->live_input = work->input;
        work->input = NULL;
    }
    TRY(gpuimg_data_upload(&chain->live_input, device, error));
    work->input = gpuimg_data_retain(chain->live_input);
    return gpuimg_job_set(gpuimg_pipeline_job(chain->pipeline, 0), chain->live->name,
                          work->live_value, error);
}

static gpuimg_status run_pipeline(struct run *run, gpuimg_device *device, struct work_item *work,
                                  struct work_result *outcome)
{
    struct chain *chain = run->chain;
    if (work->is_first)
        gpuimg_pipeline_rewind(chain->pipeline);
    if (work->sides.count > 0)
        TRY(chain_set_side_inputs(chain, &work->sides, &outcome->error));
    if (chain->live)
        TRY(set_live_value(chain, device, work, &outcome->error));
    const gpuimg_run_params *params =
        GPUIMG_RUN_PARAMS(.put = take_result, .progress = take_progress,
                          .is_cancelled = is_cancelled, .user = run,
                          .warnings = warnings_handler(&run->warnings),
                          .format = work->output_format, .defers_conversion = true,
                          .releases_input = true);
    gpuimg_data *input = work->input;
    work->input = NULL;
    const gpuimg_status status =
        gpuimg_pipeline_run(chain->pipeline, device, input, params, &outcome->error);
    outcome->compute_ms = gpuimg_pipeline_trailing_ms(chain->pipeline);
    return status;
}

gpuimg_status run_work_item(struct chain *chain, gpuimg_device *device, struct work_item *work,
                            const struct receiver *receiver)
{
    struct run run = {chain, receiver};
    struct work_result outcome = {0};
    const gpuimg_status status = run_pipeline(&run, device, work, &outcome);
    outcome.error.status = from_library(status, &outcome.error);
    gpuimg_data_release(work->input);
    work->input = NULL;

    /* Where the output is one line per image, finding nothing is an answer too. */
    const size_t last = chain->request->segment_count - 1;
    const gpuimg_output *output = output_of(&run, last, 0);
    if (status == GPUIMG_ERROR_NO_RESULT && output->kind == GPUIMG_RECORD)
        outcome.record = fields_of(gpuimg_job_figures(gpuimg_pipeline_job(chain->pipeline, last)),
                                   output->is_row);
    hand_over(&run, &outcome);
    return status;
}
