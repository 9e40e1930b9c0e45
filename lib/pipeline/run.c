/* Running a pipeline. Each step's job hands its results to the next step, or to the caller. */
#include "base/metadata.h"
#include "pipeline/data.h"
#include "pipeline/step.h"

typedef struct run {
    gpuimg_pipeline *pipeline;
    gpuimg_device *device;
    gpuimg_run_params params;
    gpuimg_image origin; /* has only the input's metadata, which goes around the steps */
} run;

/* One step's part in a run, on one input. */
typedef struct stage {
    const run *run;
    size_t index;
    bool shows_input; /* of the whole pipeline */
    bool is_empty;
    bool has_results;
    gpuimg_content input; /* its layout and facts; it points to nothing */
    gpuimg_data *pending; /* a result that waits for the next step */
} stage;

static const gi_step *step_of(const stage *s)
{
    return &s->run->pipeline->steps[s->index];
}

static bool is_last(const stage *s)
{
    return s->index + 1 == s->run->pipeline->count;
}

/* The caller's functions may let others use the device, so launches then ask nobody. */
static void allow_cancelling(const run *r, bool allows)
{
    if (r->device)
        gi_set_cancellation(
            r->device, (gi_cancellation){allows ? r->params.is_cancelled : NULL, r->params.user});
}

static gpuimg_status convert(const run *r, gpuimg_data **data, gpuimg_convert_params params,
                             gpuimg_error *error)
{
    params.warnings = r->params.warnings;
    return gpuimg_data_convert(data, &params, error);
}

/* Makes data with the facts of the step's input. `same` is the input of a step that converts. */
static gpuimg_status keep_samples(const stage *s, const gpuimg_result *result, gpuimg_data *same,
                                  gpuimg_metadata *metadata, gpuimg_data **data,
                                  gpuimg_error *error)
{
    gpuimg_content content = s->input;
    const gpuimg_value *value = &result->value;
    content.kind = value->kind;
    if (same) {
        content = same->content;
    } else if (value->kind == GPUIMG_VOLUME) {
        content.geometry = *value->volume;
        content.depth = value->volume->slices;
        content.array = value->volume->samples;
    } else if (result->tiled) {
        content.image = *result->tiled;
    } else {
        content.array = value->image;
    }

    /* A further output, such as a mask or an overlay, is never on the input's scale. */
    const gpuimg_layout *layout =
        content.array ? gpuimg_array_layout(content.array) : &content.image.layout;
    const bool is_filtered =
        result->output == gi_step_operation(step_of(s))->outputs && result->output->shows_input;
    const gpuimg_effect effect = is_filtered
                                     ? gi_step_effect(step_of(s), &s->input.image.layout, layout)
                                     : GPUIMG_EFFECT_REPLACES;
    content.effect = effect > content.effect ? effect : content.effect;
    content.image.metadata = metadata;
    if (same)
        return gi_data_share(same, content, data, error);
    if (result->tiled) {
        GI_TRY(gi_metadata_inherit(result->tiled, metadata, error));
        return gi_data_adopt(content, result->tiled, data, error);
    }

    /* A job may hand back its input, whose pixels last only as long as the run. */
    gpuimg_array *copy = NULL;
    if (gi_array_is_borrowed(content.array))
        GI_TRY(gpuimg_array_copy(content.array, &copy, error));
    content.array = copy ? copy : content.array;
    const gpuimg_status status = gpuimg_data_create(&content, data, error);
    gpuimg_array_release(copy);
    return status;
}

static gpuimg_status keep_other(const gpuimg_value *value, gpuimg_data **data, gpuimg_error *error)
{
    gpuimg_content *content = GPUIMG_CONTENT(.kind = value->kind);
    if (value->kind == GPUIMG_MESH)
        content->device_mesh = *value->mesh;
    else if (value->kind == GPUIMG_TABLE)
        content->table = *value->table;
    else
        content->record = value->record;
    return gpuimg_data_create(content, data, error);
}

static gpuimg_status deliver(const run *r, gpuimg_step_result *result, gpuimg_error *error)
{
    result->compute_ms = r->pipeline->compute_ms;
    r->pipeline->compute_ms = 0;
    allow_cancelling(r, false);
    const gpuimg_status status =
        r->params.put ? r->params.put(r->params.user, result, error) : GPUIMG_OK;
    allow_cancelling(r, true);
    return status;
}

static gpuimg_status run_stage(stage *s, gpuimg_data *input, gpuimg_error *error);

/* NOLINTBEGIN(misc-no-recursion): each step calls the next, and a pipeline has few. */

/* Runs the rest of the pipeline on the result that waits, if there is one. */
static gpuimg_status pass_on(stage *s, gpuimg_error *error)
{
    gpuimg_data *data = s->pending;
    s->pending = NULL;
    const bool shows_input = s->shows_input && gi_step_operation(step_of(s))->outputs->shows_input;
    return data ? run_stage(&(stage){s->run, s->index + 1, shows_input, s->is_empty}, data, error)
                : GPUIMG_OK;
}

static gpuimg_status accept(stage *s, const gpuimg_result *result, gpuimg_data *same,
                            gpuimg_error *error)
{
    const run *r = s->run;
    const gi_step *step = step_of(s);
    gpuimg_step_result out = {
        .step = s->index,
        .output = (size_t)(result->output - gi_step_operation(step)->outputs),
        .shows_input = s->shows_input && result->output->shows_input,
        .is_blank = result->is_blank,
        .is_empty = s->is_empty || result->is_empty,
        .part = result->part,
    };
    const bool leaves = is_last(s) || out.output > 0;
    s->has_results = true;
    r->pipeline->compute_ms += result->compute_ms;
    if (!leaves)
        GI_TRY(pass_on(s, error));

    const gpuimg_kind kind = result->value.kind;
    gpuimg_metadata *metadata = leaves && out.shows_input ? r->origin.metadata : NULL;
    GI_TRY(kind == GPUIMG_IMAGE || kind == GPUIMG_VOLUME
               ? keep_samples(s, result, same, metadata, &out.data, error)
               : keep_other(&result->value, &out.data, error));

    gpuimg_convert_params params;
    gpuimg_status status = GPUIMG_OK;
    if (out.output == 0 && gi_has_samples(&out.data->content) &&
        gi_step_conversion(step, &s->input.image.layout, &out.data->content.image.layout,
                           result->shows_range, &params)) {
        out.conversion = leaves && r->params.defers_conversion ? &params : NULL;
        status = out.conversion ? GPUIMG_OK : convert(r, &out.data, params, error);
    }
    if (status != GPUIMG_OK || leaves) {
        status = status == GPUIMG_OK ? deliver(r, &out, error) : status;
        gpuimg_data_release(out.data);
        return status;
    }

    /* A frame goes on at once. A sole result waits until its job has returned its other arrays. */
    s->pending = out.data;
    s->is_empty = out.is_empty;
    return step->job && gpuimg_job_gives_frames(step->job) ? pass_on(s, error) : GPUIMG_OK;
}

static gpuimg_status take_result(void *user, const gpuimg_result *result, gpuimg_error *error)
{
    return accept(user, result, NULL, error);
}

static void take_progress(void *user, double fraction)
{
    const stage *s = user;
    const run *r = s->run;
    if (!gpuimg_pipeline_gives_frames(r->pipeline))
        fraction = ((double)s->index + fraction) / (double)r->pipeline->count;
    else if (!gpuimg_job_gives_frames(step_of(s)->job))
        return;
    allow_cancelling(r, false);
    if (r->params.progress)
        r->params.progress(r->params.user, fraction);
    allow_cancelling(r, true);
}

static gpuimg_status run_on_volume(const stage *s, const gpuimg_content *content,
                                   const gpuimg_sink *sink, gpuimg_error *error)
{
    const gpuimg_image samples = gi_content_samples(content);
    gpuimg_volume volume = content->geometry;
    volume.samples = gpuimg_array_retain(content->array);
    if (!volume.samples)
        GI_TRY(gpuimg_array_borrow(s->run->device, &samples, &volume.samples, error));
    const gpuimg_value input = {.kind = GPUIMG_VOLUME, .volume = &volume};
    const gpuimg_status status =
        gpuimg_job_run(step_of(s)->job, s->run->device, &input, sink, error);
    gpuimg_array_release(volume.samples);
    return status;
}

/* An image that leaves the job too little memory on the device moves to the host, to be tiled. */
static gpuimg_status run_job(stage *s, gpuimg_data **input, gpuimg_error *error)
{
    const run *r = s->run;
    gpuimg_job *job = step_of(s)->job;
    const gpuimg_format *format = is_last(s) ? r->params.format : NULL;
    const gpuimg_sink *sink = GPUIMG_SINK(.put = take_result, .progress = take_progress, .user = s);
    gi_step_configure(step_of(s), &s->input, format);
    gpuimg_job_prefer_mesh(job, is_last(s) &&
                                    (r->params.prefers_mesh || (format && format->holds_meshes)));
    gpuimg_job_set_warning_handler(job, r->params.warnings);
    if (!*input)
        return gpuimg_job_run(job, r->device, NULL, sink, error);
    if (s->input.kind == GPUIMG_VOLUME)
        return run_on_volume(s, &(*input)->content, sink, error);

    const gpuimg_value image = {.kind = GPUIMG_IMAGE, .image = (*input)->content.array};
    if (image.image) {
        const gpuimg_status status = gpuimg_job_run(job, r->device, &image, sink, error);
        if (status != GPUIMG_ERROR_DEVICE || s->has_results ||
            !gpuimg_device_lacked_memory(r->device))
            return status;
        GI_TRY(gpuimg_data_download(input, error));
    }
    return gpuimg_job_run_image(job, r->device, &(*input)->content.image, sink, error);
}

static gpuimg_status run_step(stage *s, gpuimg_data **input, gpuimg_error *error)
{
    const run *r = s->run;
    const gpuimg_operation *operation = gi_step_operation(step_of(s));
    const gpuimg_content *content = gpuimg_data_content(*input);
    for (size_t i = s->index; i < r->pipeline->count; i++)
        gi_record_clear(&gpuimg_pipeline_job(r->pipeline, i)->figures);
    if (r->params.is_cancelled && r->params.is_cancelled(r->params.user))
        return GI_FAIL(error, GPUIMG_ERROR_INPUT, "the work was cancelled");
    if (!gpuimg_operation_takes(operation, content->kind))
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "%s takes %s", operation->name,
                       operation->input == GPUIMG_NOTHING ? "no input"
                       : operation->input == GPUIMG_IMAGE ? "an image"
                                                          : "a volume");
    gpuimg_convert_params params;
    if (gi_step_input_conversion(r->pipeline, s->index, content, &params))
        GI_TRY(convert(r, input, params, error));

    s->input = *gpuimg_data_content(*input);
    s->input.image = (gpuimg_image){s->input.image.layout};
    s->input.geometry = (gpuimg_volume){0};
    s->input.depth = 1;
    s->input.array = NULL;
    s->input.release = NULL;
    if (step_of(s)->job)
        return run_job(s, input, error);
    return accept(s, &(gpuimg_result){operation->outputs, {s->input.kind}}, *input, error);
}

/* Runs the pipeline from this stage on, and releases its input as soon as it can. */
static gpuimg_status run_stage(stage *s, gpuimg_data *input, gpuimg_error *error)
{
    gpuimg_status status = run_step(s, &input, error);
    gpuimg_data_release(input);
    if (status == GPUIMG_ERROR_NO_RESULT && step_of(s)->job)
        s->run->pipeline->compute_ms += gpuimg_job_trailing_ms(step_of(s)->job);

    /* An empty result goes on, though its run has failed. */
    if (status == GPUIMG_OK || (status == GPUIMG_ERROR_NO_RESULT && s->is_empty)) {
        const gpuimg_status later = pass_on(s, error);
        status = later == GPUIMG_OK ? status : later;
    }
    gpuimg_data_release(s->pending);
    return status;
}

/* NOLINTEND(misc-no-recursion) */

static gpuimg_status begin(run *r, const gpuimg_data *input, gpuimg_error *error)
{
    r->pipeline->compute_ms = 0;
    GI_TRY(gpuimg_pipeline_check(r->pipeline, error));
    if (!r->device && gpuimg_pipeline_needs_device(r->pipeline))
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "the pipeline needs a device");
    const gpuimg_image *image = &gpuimg_data_content(input)->image;
    r->origin.layout = image->layout;
    return gi_metadata_inherit(&r->origin, image->metadata, error);
}

gpuimg_status gpuimg_pipeline_run(gpuimg_pipeline *pipeline, gpuimg_device *device,
                                  gpuimg_data *input, const gpuimg_run_params *params,
                                  gpuimg_error *error)
{
    run r = {pipeline, device};
    gi_params_copy(&r.params, sizeof r.params, params);
    if (!r.params.releases_input)
        gpuimg_data_retain(input);
    gpuimg_status status = begin(&r, input, error);
    allow_cancelling(&r, true);
    if (status == GPUIMG_OK)
        status = run_stage(&(stage){&r, .shows_input = input != NULL}, input, error);
    else
        gpuimg_data_release(input);
    allow_cancelling(&r, false);
    gpuimg_image_free(&r.origin);
    return status;
}
