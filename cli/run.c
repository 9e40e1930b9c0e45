#include "run.h"

#include "failure.h"
#include "json.h"
#include "pins.h"
#include "warnings.h"

struct run {
    struct chain *chain;
    const struct receiver *receiver;
    char *warnings; /* that no product holds yet */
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

static bool hand_over(struct run *run, struct product *product)
{
    if (run->chain->request->report)
        product->figures = figures_of(run->chain->pipeline);
    product->warnings = run->warnings;
    run->warnings = NULL;
    return run->receiver->put(run->receiver->user, product);
}

static const gpuimg_output *output_of(const struct run *run, size_t segment, size_t output)
{
    return gpuimg_operation_output(run->chain->request->segments[segment].command, output);
}

static gpuimg_status fetch(const struct run *run, const gpuimg_step_result *result,
                           struct product *product, gpuimg_error *error)
{
    const gpuimg_content *content = gpuimg_data_content(result->data);
    if (content->kind == GPUIMG_VOLUME)
        return MISUSE(error, "no file format holds the output '%s'",
                      output_of(run, result->step, result->output)->name);
    if (content->kind == GPUIMG_RECORD) {
        product->record =
            fields_of(content->record, output_of(run, result->step, result->output)->is_row);
        return GPUIMG_OK;
    }
    product->data = gpuimg_data_retain(result->data);
    if (content->array)
        TRY(pins_move(run->receiver->pins, &product->data, error));
    return gpuimg_data_download(&product->data, error);
}

static gpuimg_status take_result(void *user, const gpuimg_step_result *result, gpuimg_error *error)
{
    struct run *run = user;
    struct product product = {
        .kind = gpuimg_data_content(result->data)->kind,
        .segment = result->step,
        .output = result->output,
        .conversion = result->conversion ? *result->conversion : (gpuimg_convert_params){0},
        .shows_input = result->shows_input,
        .part = result->part ? new_text("%s", result->part) : NULL,
        .is_blank = result->is_blank,
        .is_empty = result->is_empty,
        .compute_ms = result->compute_ms,
    };
    const double start_ms = now_ms();
    const gpuimg_status status = fetch(run, result, &product, error);
    if (status != GPUIMG_OK) {
        product_free(&product);
        return status;
    }
    product.fetch_ms = now_ms() - start_ms;
    return hand_over(run, &product)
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

/* Only the first order of a live option brings the input. */
static gpuimg_status set_live_value(struct chain *chain, gpuimg_device *device, struct order *order,
                                    gpuimg_error *error)
{
    if (order->is_first) {
        gpuimg_data_release(chain->live_input);
        chain->live_input = order->input;
        order->input = NULL;
    }
    TRY(gpuimg_data_upload(&chain->live_input, device, error));
    order->input = gpuimg_data_retain(chain->live_input);
    return gpuimg_job_set(gpuimg_pipeline_job(chain->pipeline, 0), chain->live->name,
                          order->live_value, error);
}

static gpuimg_status run_pipeline(struct run *run, gpuimg_device *device, struct order *order,
                                  struct product *outcome)
{
    struct chain *chain = run->chain;
    if (order->is_first)
        gpuimg_pipeline_rewind(chain->pipeline);
    if (chain->live)
        TRY(set_live_value(chain, device, order, &outcome->error));
    const gpuimg_run_params *params =
        GPUIMG_RUN_PARAMS(.put = take_result, .progress = take_progress,
                          .is_cancelled = is_cancelled, .user = run,
                          .warnings = warnings_handler(&run->warnings),
                          .format = order->output_format, .defers_conversion = true,
                          .releases_input = true);
    gpuimg_data *input = order->input;
    order->input = NULL;
    const gpuimg_status status =
        gpuimg_pipeline_run(chain->pipeline, device, input, params, &outcome->error);
    outcome->compute_ms = gpuimg_pipeline_trailing_ms(chain->pipeline);
    return status;
}

gpuimg_status run_order(struct chain *chain, gpuimg_device *device, struct order *order,
                        const struct receiver *receiver)
{
    struct run run = {chain, receiver};
    struct product outcome = {0};
    const gpuimg_status status = run_pipeline(&run, device, order, &outcome);
    outcome.error.status = from_library(status, &outcome.error);
    gpuimg_data_release(order->input);
    order->input = NULL;

    /* Where the output is one line per image, finding nothing is an answer too. */
    const size_t last = chain->request->segment_count - 1;
    const gpuimg_output *output = output_of(&run, last, 0);
    if (status == GPUIMG_ERROR_NO_RESULT && output->kind == GPUIMG_RECORD)
        outcome.record = fields_of(gpuimg_job_figures(gpuimg_pipeline_job(chain->pipeline, last)),
                                   output->is_row);
    hand_over(&run, &outcome);
    return status;
}
