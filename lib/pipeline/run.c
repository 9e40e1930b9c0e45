/* Running a pipeline. Each step's job hands its results to the next step, or to the caller. */
#include "base/metadata.h"
#include "pipeline/data.h"
#include "pipeline/step.h"

typedef struct run {
    gpuimg_pipeline *pipeline;
    gpuimg_device *device;
    gpuimg_run_params params;
    gpuimg_image described; /* has only the input's metadata, which goes around the steps */
    gpuimg_data *origin;    /* the input, if a later step uses it */
} run;

/* One step's part in a run, on one input. */
typedef struct stage {
    const run *run;
    size_t index;
    bool shows_input; /* of the whole pipeline */
    bool is_empty;
    bool has_results;
    gpuimg_content input; /* its layout, geometry and facts, without its samples */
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
        content.geometry = s->input.geometry;
        content.has_new_spacing = s->input.has_new_spacing;
    } else if (value->kind == GPUIMG_VOLUME) {
        content.geometry = *value->volume;
        content.depth = value->volume->slices;
        content.array = value->volume->samples;
    } else {
        content.array = value->image;
        content.geometry.atom_count = 0;
        if (s->input.kind != GPUIMG_IMAGE) {
            content.geometry = result->geometry ? *result->geometry : (gpuimg_volume){0};
            content.has_new_spacing = result->geometry && s->input.geometry.is_placed;
        }
    }
    if (result->tiled)
        content.image = *result->tiled;

    /* A further output, such as a mask or an overlay, is never on the input's scale. */
    const gpuimg_layout *layout =
        content.array ? gpuimg_array_layout(content.array) : &content.image.layout;
    const gpuimg_layout *before = &s->input.image.layout;
    if (s->input.kind == GPUIMG_IMAGE)
        content.has_new_spacing &=
            layout->width == before->width && layout->height == before->height;
    const bool is_filtered =
        result->output == gi_step_operation(step_of(s))->outputs && result->output->shows_input;
    const gpuimg_effect effect =
        is_filtered ? gi_step_effect(step_of(s), before, layout) : GPUIMG_EFFECT_REPLACES;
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
    gpuimg_metadata *metadata = leaves && out.shows_input ? r->described.metadata : NULL;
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

static gpuimg_status run_where_it_is(const stage *s, const gpuimg_content *content,
                                     const gpuimg_sink *sink, gpuimg_error *error)
{
    gpuimg_job *job = step_of(s)->job;
    gpuimg_device *device = s->run->device;
    gpuimg_host_volume input = {gi_content_samples(content), s->input.geometry};
    input.volume.samples = content->array;
    input.volume.atoms = content->geometry.atoms;
    if (content->kind == GPUIMG_VOLUME)
        return content->array
                   ? gpuimg_job_run(job, device,
                                    &(gpuimg_value){GPUIMG_VOLUME, .volume = &input.volume}, sink,
                                    error)
                   : gpuimg_job_run_volume(job, device, &input, sink, error);
    if (content->image.data)
        return gpuimg_job_run_image(job, device, &content->image, sink, error);
    return gpuimg_job_run(job, device, &(gpuimg_value){content->kind, .image = content->array},
                          sink, error);
}

static void set_origin(gpuimg_job *job, const gpuimg_data *origin)
{
    job->origin = gi_content_samples(gpuimg_data_content(origin));
    job->origin_array = gpuimg_data_content(origin)->array;
}

/* An input that leaves the job too little memory on the device moves to the host, to be tiled. */
static gpuimg_status run_job(stage *s, gpuimg_data **input, gpuimg_error *error)
{
    const run *r = s->run;
    gpuimg_job *job = step_of(s)->job;
    const gpuimg_format *format = is_last(s) ? r->params.format : NULL;
    const gpuimg_sink *sink = GPUIMG_SINK(.put = take_result, .progress = take_progress, .user = s);
    gi_step_configure(step_of(s), &s->input, format);
    job->needs_mesh = format && format->holds_meshes;
    gpuimg_job_prefer_mesh(job, job->needs_mesh || (is_last(s) && r->params.prefers_mesh));
    job->wants_scene = format && format->holds_scenes;
    gpuimg_job_set_warning_handler(job, r->params.warnings);
    job->is_later_step = s->index > 0;
    set_origin(job, s->index > 0 && gi_job_uses_origin(job) ? r->origin : NULL);
    gpuimg_status status = run_where_it_is(s, gpuimg_data_content(*input), sink, error);
    if (status == GPUIMG_ERROR_DEVICE && gpuimg_data_content(*input)->array && !s->has_results &&
        gpuimg_device_lacked_memory(r->device)) {
        status = gpuimg_data_download(input, error);
        if (status == GPUIMG_OK)
            status = run_where_it_is(s, gpuimg_data_content(*input), sink, error);
    }
    set_origin(job, NULL);
    return status;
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
    if (content->kind == GPUIMG_VOLUME && operation->input == GPUIMG_IMAGE &&
        !gpuimg_operation_takes(operation, GPUIMG_VOLUME))
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "%s has no 3-D form; convert the volume to TIFF, whose pages it takes one "
                       "by one",
                       operation->name);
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
    gi_step_apply_spacing(step_of(s), &s->input);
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

static gpuimg_status begin(run *r, gpuimg_data *input, gpuimg_error *error)
{
    r->pipeline->compute_ms = 0;
    GI_TRY(gpuimg_pipeline_check(r->pipeline, error));
    if (!r->device && gpuimg_pipeline_needs_device(r->pipeline))
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "the pipeline needs a device");
    const gpuimg_image *image = &gpuimg_data_content(input)->image;
    for (size_t i = 1; i < r->pipeline->count && !r->origin; i++)
        if (gi_job_uses_origin(gpuimg_pipeline_job(r->pipeline, i)))
            r->origin = gpuimg_data_retain(input);
    if (image->layout.type > GPUIMG_F32)
        GI_TRY(convert(r, &r->origin, *GPUIMG_CONVERT_PARAMS(.type = GPUIMG_F32), error));
    r->described.layout = image->layout;
    return gi_metadata_inherit(&r->described, image->metadata, error);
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
    gpuimg_image_free(&r.described);
    gpuimg_data_release(r.origin);
    return status;
}
