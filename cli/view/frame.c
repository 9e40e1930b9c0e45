/* Each run has a chain of its own, so that it is what the printed command line would do. */
#include "view/frame.h"

#include "exec/chain.h"
#include "util/failure.h"
#include "util/warnings.h"

#include <stdlib.h>
#include <string.h>

struct run {
    const struct frame_params *params;
    const struct request *request;
    struct view_frame *frame;
    size_t results;
};

static gpuimg_status make_chain(const struct source *source, struct chain *chain,
                                gpuimg_error *error)
{
    const struct plan *plan = source->plan;
    TRY(chain_create(chain, plan->request, error));
    return chain_set_side_inputs(chain, source->sides.count ? &source->sides : &plan->sides, error);
}

static bool has_option(const struct segment *segment, const char *name)
{
    return gpuimg_operation_find_option(segment->command, name) != NULL;
}

static gpuimg_status make_draft(const struct segment *scene, size_t divisor, gpuimg_job *job,
                                gpuimg_error *error)
{
    static const char *const refinements[] = {"samples", "refine"};
    for (size_t i = 0; i < COUNT(refinements); i++)
        if (has_option(scene, refinements[i]))
            TRY(gpuimg_job_set(job, refinements[i], "1", error));
    char *rest = NULL;
    const size_t width = strtoul(segment_value(scene, "size"), &rest, 10) / divisor;
    const size_t height = strtoul(rest + 1, NULL, 10) / divisor;
    return gpuimg_job_set_numbers(
        job, "size", (double[]){(double)max_size(width, 1), (double)max_size(height, 1)}, 2, error);
}

static gpuimg_status adapt_scene(const struct run *run, const struct chain *chain,
                                 gpuimg_error *error)
{
    const struct segment *scene = run->params->scene;
    gpuimg_job *job =
        gpuimg_pipeline_job(chain->pipeline, (size_t)(scene - run->request->segments));
    if (run->params->divisor > 1)
        return make_draft(scene, run->params->divisor, job, error);
    const bool is_flat = !has_option(scene, "landscape") || !segment_value(scene, "landscape");
    return has_option(scene, "domain") && is_flat ? gpuimg_job_want(job, "values", error)
                                                  : GPUIMG_OK;
}

static gpuimg_status keep(gpuimg_data **kept, gpuimg_data *data, gpuimg_error *error)
{
    gpuimg_data_release(*kept);
    *kept = gpuimg_data_retain(data);
    return gpuimg_data_download(kept, error);
}

static bool is_complete(const struct run *run)
{
    return run->results > run->params->number;
}

static gpuimg_status take_result(void *user, const gpuimg_step_result *made, gpuimg_error *error)
{
    struct run *run = user;
    struct view_frame *frame = run->frame;
    if (made->output > 0)
        return gpuimg_data_content(made->data)->image.layout.type == GPUIMG_C64
                   ? keep(&frame->values, made->data, error)
                   : GPUIMG_OK;
    if (is_complete(run))
        return GPUIMG_OK;
    frame->number = run->results++;
    frame->shows_input = made->shows_input;
    return keep(&frame->result, made->data, error);
}

static bool is_cancelled(void *user)
{
    const struct run *run = user;
    return is_complete(run) || run->params->is_cancelled(run->params->user);
}

static bool read_figure(const gpuimg_pipeline *pipeline, const char *name, double *numbers,
                        size_t count)
{
    const gpuimg_field *field = NULL;
    for (size_t i = 0; (field = gpuimg_pipeline_figure(pipeline, i)); i++) {
        const bool is_list = field->type == GPUIMG_FIELD_LIST;
        if (equal(field->name, name) && (is_list ? field->rows * field->columns : 1) == count) {
            memcpy(numbers, is_list ? field->list : &field->number, count * sizeof *numbers);
            return true;
        }
    }
    return false;
}

static struct pose pose_of(const gpuimg_pipeline *pipeline)
{
    struct pose pose = {0};
    pose.has_camera = read_figure(pipeline, "view", pose.view, 2) &&
                      read_figure(pipeline, "roll", &pose.roll, 1) &&
                      read_figure(pipeline, "view_width", &pose.width, 1) &&
                      read_figure(pipeline, "center", pose.centre, 3);
    pose.has_domain = !pose.has_camera && read_figure(pipeline, "domain", pose.domain, 4);
    return pose;
}

/* The output's format decides how floats become pictures, unless it takes no picture. */
static const gpuimg_format *format_for(const struct source *source)
{
    const struct plan *plan = source->plan;
    const gpuimg_format *format = route_format(plan->routes, &plan->inputs[source->place.input]);
    return format && !format->holds_meshes && !format->holds_complex ? format : NULL;
}

static gpuimg_status run_chain(struct run *run, struct chain *chain, gpuimg_error *error)
{
    const struct source *source = run->params->source;
    TRY(make_chain(source, chain, error));
    if (run->params->scene)
        TRY(adapt_scene(run, chain, error));
    const gpuimg_status status = gpuimg_pipeline_run(
        chain->pipeline, source->device, source->resident,
        GPUIMG_RUN_PARAMS(.put = take_result, .is_cancelled = is_cancelled, .user = run,
                          .warnings = warnings_handler(&run->frame->warnings),
                          .format = format_for(source)),
        error);
    const bool has_result =
        run->results > 0 && (status == GPUIMG_OK || status == GPUIMG_ERROR_NO_RESULT ||
                             (status == GPUIMG_ERROR_INPUT && is_complete(run)));
    if (!has_result)
        return status == GPUIMG_OK ? FAIL(error, GPUIMG_ERROR_NO_RESULT, "there is no picture")
                                   : status;
    if (status == GPUIMG_ERROR_NO_RESULT)
        warnings_add(&run->frame->warnings, error->message);
    run->frame->pose = pose_of(chain->pipeline);
    controls_accept(run->params->controls, run->request, chain->pipeline);
    return GPUIMG_OK;
}

gpuimg_status frame_compute(const struct frame_params *params, struct view_frame *frame,
                            gpuimg_error *error)
{
    *frame = (struct view_frame){0};
    struct run run = {params, params->source->plan->request, frame};
    struct chain chain;
    controls_try(params->controls);
    const gpuimg_status status = run_chain(&run, &chain, error);
    chain_destroy(&chain);
    return from_library(status, error);
}

bool frame_is_possible(const struct source *source)
{
    struct chain chain;
    gpuimg_error error;
    const gpuimg_status status = make_chain(source, &chain, &error);
    chain_destroy(&chain);
    return status == GPUIMG_OK;
}

void frame_free(struct view_frame *frame)
{
    gpuimg_data_release(frame->result);
    gpuimg_data_release(frame->values);
    free(frame->warnings);
    *frame = (struct view_frame){0};
}
