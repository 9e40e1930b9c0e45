/* Running a job: checking its input, preparing when the layout changes, and timing its results. */
#include "job/job.h"

#include "base/image.h"
#include "base/size.h"
#include "job/bands.h"
#include "job/tiles.h"

#include <string.h>

static gi_run run_of(gpuimg_job *job, const gpuimg_layout *layout)
{
    const gi_sampling grid = gi_sampling_of(job, layout);
    return (gi_run){
        .settings = job->settings,
        .layout = layout,
        .depth = gi_max(grid.depth, 1),
        .state = job->state,
        .variant = job->operation->methods->variant,
        .preferred = job->preferred,
        .low = job->low,
        .high = job->high,
        .prefers_mesh = job->prefers_mesh,
        .needs_mesh = job->needs_mesh,
        .wants_scene = job->wants_scene,
        .figures = &job->figures,
        .history = job->history,
        .job = job,
        .parsed = job->parsed,
        .warnings = &job->warnings,
        .info = &job->input_info,
        .volume = job->volume,
        .spacing = {grid.spacing[0], grid.spacing[1], grid.spacing[2]},
        .unit = grid.unit,
        .aspect = {grid.aspect[0], grid.aspect[1], grid.aspect[2]},
        .origin = job->origin.layout.type ? &job->origin.layout : NULL,
    };
}

gpuimg_status gi_check_sample_type(const char *taker, gpuimg_type type, bool takes_f64,
                                   gpuimg_error *error)
{
    if (type > (takes_f64 ? GPUIMG_F64 : GPUIMG_F32))
        return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                       "%s takes 8-bit, 16-bit or float samples, not %s ones", taker,
                       gi_type_name(type));
    return GPUIMG_OK;
}

static gpuimg_status check_layout(const gpuimg_job *job, const gpuimg_layout *layout,
                                  gpuimg_error *error)
{
    if (!layout != (job->operation->input == GPUIMG_NOTHING))
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "%s %s input", job->operation->name,
                       layout ? "takes no" : "needs an");
    if (!layout)
        return GPUIMG_OK;
    GI_TRY(gi_layout_check(layout, error));
    if (job->volume && job->operation->input == GPUIMG_IMAGE && layout->channels > 1)
        return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                       "%s takes a volume of one channel; make it grey with convert first",
                       job->operation->name);
    if ((job->operation->input == GPUIMG_VOLUME && layout->type == GPUIMG_C64) ||
        (gpuimg_job_takes_u32(job) && layout->type == GPUIMG_U32))
        return GPUIMG_OK;
    return gi_check_sample_type(job->operation->name, layout->type, gpuimg_job_takes_f64(job),
                                error);
}

gpuimg_status gpuimg_job_needs(gpuimg_job *job, const gpuimg_layout *input, gpuimg_needs *needs,
                               gpuimg_error *error)
{
    GI_TRY(gpuimg_job_check(job, error));
    GI_TRY(check_layout(job, input, error));
    GI_TRY(gi_resolve_lengths(job, error));
    gpuimg_needs ours = {.size = needs->size, .memory = input ? gi_layout_bytes(input) : 0};
    if (job->operation->methods->needs) {
        const gi_run run = run_of(job, input);
        job->operation->methods->needs(&run, &ours);
    }
    memcpy(needs, &ours, gi_min(needs->size, sizeof ours));
    return GPUIMG_OK;
}

gpuimg_status gi_job_check_memory(gpuimg_job *job, gpuimg_device *device,
                                  const gpuimg_layout *layout, gpuimg_error *error)
{
    gpuimg_needs needs = GPUIMG_NEEDS_INIT;
    GI_TRY(gpuimg_job_needs(job, layout, &needs, error));
    return gi_check_capacity(device, job->operation->name, needs.memory, error);
}

static bool is_prepared(const gpuimg_job *job, const gpuimg_device *device,
                        const gpuimg_layout *layout)
{
    const gi_sampling grid = gi_sampling_of(job, layout);
    return job->prepared.device == device && gi_same_sampling(&grid, &job->grid) &&
           (!layout ||
            (gi_same_storage(layout, &job->layout) && layout->maxval == job->layout.maxval));
}

/* Two volumes of as many rows may still differ in their depth. */
static gpuimg_status check_side_depths(const gpuimg_job *job, gpuimg_error *error)
{
    const size_t slices = job->volume ? job->volume->slices : 1;
    for (size_t i = 0; i < job->setting_count; i++)
        FOR_EACH_GIVEN (side, &job->settings[i])
            if (job->operation->options[i].type == GPUIMG_OPTION_IMAGE &&
                gi_max(side->volume.slices, 1) != slices)
                return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                               "it has %zu slice%s, and the file for `%s` %zu; they must match",
                               slices, slices == 1 ? "" : "s", job->operation->options[i].name,
                               gi_max(side->volume.slices, 1));
    return GPUIMG_OK;
}

static gpuimg_status prepare(gpuimg_job *job, gpuimg_device *device, const gpuimg_layout *layout,
                             const gi_tiling *tiling, gpuimg_error *error)
{
    gi_job_unprepare(job);
    GI_TRY(check_side_depths(job, error));
    GI_TRY(gi_job_check_memory(job, device, layout, error));

    const struct gpuimg_methods *methods = job->operation->methods;
    memset(job->state, 0, methods->state_size);
    job->layout = layout ? *layout : (gpuimg_layout){0};
    job->grid = gi_sampling_of(job, layout);
    job->prepared = (gi_work){.device = device, .error = error};
    gi_run run = run_of(job, layout ? &job->layout : NULL);
    run.work = &job->prepared;
    run.tiling = tiling;
    const gpuimg_status status = methods->prepare ? methods->prepare(&run) : GPUIMG_OK;
    if (status != GPUIMG_OK)
        gi_job_unprepare(job);
    return status;
}

static gpuimg_status find_layout(const gpuimg_job *job, const gpuimg_device *device,
                                 const gpuimg_value *input, const gpuimg_layout **layout,
                                 gpuimg_error *error)
{
    const gpuimg_kind kind = input ? input->kind : GPUIMG_NOTHING;
    if (!gpuimg_operation_takes(job->operation, kind))
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "%s takes another kind of input",
                       job->operation->name);
    if (kind == GPUIMG_NOTHING)
        return GPUIMG_OK;
    const gpuimg_array *samples = kind == GPUIMG_IMAGE ? input->image : input->volume->samples;
    if (!samples || gi_array_device(samples) != device)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "the input is not on this device");
    *layout = gpuimg_array_layout(samples);
    return GPUIMG_OK;
}

void gi_job_begin(gpuimg_job *job, gpuimg_device *device, const gpuimg_sink *sink)
{
    gi_record_clear(&job->figures);
    gi_params_copy(&job->sink, sizeof job->sink, sink);
    job->start_ms = gi_clock_ms(device);
    job->trailing_ms = 0;
    job->has_emitted = false;
    gi_clear_memory_failure(device);
}

static gpuimg_status compute(gi_run run, gpuimg_device *device, gpuimg_error *error)
{
    gi_work work = {.device = device, .error = error};
    run.work = &work;
    const gpuimg_status status = run.job->operation->methods->run(&run);
    run.job->trailing_ms = gi_clock_ms(device) - run.job->start_ms;
    return gi_work_end(&work, status);
}

static gpuimg_status run_on_device(gpuimg_job *job, gpuimg_device *device,
                                   const gpuimg_value *input, const gpuimg_layout *layout,
                                   gpuimg_error *error)
{
    GI_TRY(gi_resolve_lengths(job, error));
    if (!is_prepared(job, device, layout))
        GI_TRY(prepare(job, device, layout, NULL, error));
    const gpuimg_value tall = {GPUIMG_IMAGE, .image = job->volume ? job->volume->samples : NULL};
    gi_run run = run_of(job, layout);
    run.input = job->volume && job->operation->input == GPUIMG_IMAGE ? &tall : input;
    return compute(run, device, error);
}

gpuimg_status gi_job_begin_volume(gpuimg_job *job, const gpuimg_volume *volume,
                                  const gpuimg_layout *layout, gpuimg_error *error)
{
    if (volume->slices == 0 || layout->height % volume->slices != 0)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "the volume's %zu rows do not make %zu slices",
                       layout->height, volume->slices);
    job->volume = volume;
    job->slice_height = layout->height / volume->slices;
    return GPUIMG_OK;
}

gpuimg_status gpuimg_job_run(gpuimg_job *job, gpuimg_device *device, const gpuimg_value *input,
                             const gpuimg_sink *sink, gpuimg_error *error)
{
    gi_job_begin(job, device, sink);
    const gpuimg_layout *layout = NULL;
    GI_TRY(find_layout(job, device, input, &layout, error));
    GI_TRY(gpuimg_job_check(job, error));
    if (input && input->kind == GPUIMG_VOLUME) {
        GI_TRY(gi_job_begin_volume(job, input->volume, layout, error));
    } else if (gi_job_splits_band(job, layout)) {
        gpuimg_image view;
        GI_TRY(gpuimg_array_view(input->image, &view, error));
        return gi_job_run_split(job, device, &view, false, sink, error);
    }
    const gpuimg_status status = run_on_device(job, device, input, layout, error);
    job->volume = NULL;
    return status;
}

gpuimg_status gi_job_run_tiled(gpuimg_job *job, gpuimg_device *device, const gi_tiling *tiling,
                               const gpuimg_sink *sink, gpuimg_error *error)
{
    if (gi_job_splits_band(job, &tiling->whole.layout))
        return gi_job_run_split(job, device, &tiling->whole, true, sink, error);
    gi_job_begin(job, device, sink);
    GI_TRY(prepare(job, device, &tiling->tile, tiling, error));
    gi_run run = run_of(job, &tiling->whole.layout);
    run.tiling = tiling;
    run.depth = gi_max(job->grid.depth, 1);
    const gpuimg_status status = compute(run, device, error);

    /* What serves a tile need not serve a whole image of its size. */
    gi_job_unprepare(job);
    return status;
}

double gpuimg_job_trailing_ms(const gpuimg_job *job)
{
    return job->trailing_ms;
}

static gpuimg_status keep_image(void *user, const gpuimg_result *result, gpuimg_error *error)
{
    (void)error;
    gpuimg_array **kept = user;
    if (result->value.kind == GPUIMG_IMAGE) {
        gpuimg_array_release(*kept);
        *kept = gpuimg_array_retain(result->value.image);
    }
    return GPUIMG_OK;
}

gpuimg_status gpuimg_job_apply(gpuimg_job *job, gpuimg_array *image, gpuimg_array **result,
                               gpuimg_error *error)
{
    *result = NULL;
    if (job->operation->outputs[0].kind != GPUIMG_IMAGE)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "%s gives no image", job->operation->name);
    const gpuimg_value input = {.kind = GPUIMG_IMAGE, .image = image};
    const gpuimg_status status = gpuimg_job_run(
        job, gi_array_device(image), &input, GPUIMG_SINK(.put = keep_image, .user = result), error);
    if (status != GPUIMG_OK) {
        gpuimg_array_release(*result);
        *result = NULL;
    }
    return status;
}

bool gi_ends_in_alpha(const gi_run *run)
{
    return gi_has_alpha(run->layout) && !run->info->has_data_band;
}

size_t gi_front(const gi_run *run)
{
    return run->volume ? run->top / run->job->slice_height : 0;
}

bool gi_is_first_step(const gi_run *run)
{
    return !run->job->is_later_step;
}

gpuimg_status gi_upload_origin(const gi_run *run, gpuimg_array **array)
{
    const gpuimg_job *job = run->job;
    const gpuimg_layout *whole = run->tiling ? &run->tiling->whole.layout : run->layout;
    if (!run->origin || run->origin->width != whole->width || run->origin->height != whole->height)
        return GI_FAIL(run->work->error, GPUIMG_ERROR_INPUT,
                       "the first command has no input of the size that %s works on; name a file "
                       "instead",
                       job->operation->name);
    gpuimg_image samples = job->origin;
    *array = job->origin_array;
    if (*array && !run->tiling)
        return GPUIMG_OK;
    if (*array)
        GI_TRY(gpuimg_array_view(*array, &samples, run->work->error));
    return run->tiling
               ? gi_upload_part(run->work, &samples, run->left, run->top, run->layout, array)
               : gi_upload(run->work, &samples, array);
}

bool gi_wanted(const gi_run *run, size_t output)
{
    return (run->job->wanted >> output) & 1;
}

/* Whether a value is the tall image of a volume like the input. */
static bool is_tall(const gi_run *run, gpuimg_value value, const gpuimg_image *tiled)
{
    if (!run->volume || run->job->operation->input != GPUIMG_IMAGE || value.kind != GPUIMG_IMAGE)
        return false;
    const gpuimg_layout *layout = tiled ? &tiled->layout : gpuimg_array_layout(value.image);
    return layout->width == run->layout->width && layout->height == run->layout->height;
}

static gpuimg_status emit(gi_run *run, size_t output, gpuimg_value value, gpuimg_image *tiled)
{
    gpuimg_job *job = run->job;
    if (!gi_wanted(run, output))
        return GPUIMG_OK;
    GI_TRY(gpuimg_device_finish(run->work->device, run->work->error));
    gpuimg_volume volume;
    if (is_tall(run, value, tiled)) {
        volume = *run->volume;
        volume.samples = value.image;
        value = (gpuimg_value){GPUIMG_VOLUME, .volume = &volume};
    }
    const gpuimg_result result = {
        .output = &job->operation->outputs[output],
        .value = value,
        .figures = &job->figures,
        .compute_ms = gi_clock_ms(run->work->device) - job->start_ms,
        .shows_range = run->shows_range,
        .part = job->operation->outputs[output].has_parts ? run->part : NULL,
        .is_blank = run->is_blank,
        .is_empty = run->is_empty,
        .tiled = tiled,
        .geometry = run->plane,
    };
    job->has_emitted = true;
    if (job->sink.put)
        GI_TRY(job->sink.put(job->sink.user, &result, run->work->error));
    job->start_ms = gi_clock_ms(run->work->device);
    return GPUIMG_OK;
}

gpuimg_status gi_emit(gi_run *run, size_t output, gpuimg_value value)
{
    return emit(run, output, value, NULL);
}

gpuimg_status gi_emit_tiled(gi_run *run, gpuimg_image *image)
{
    return emit(run, 0, (gpuimg_value){.kind = GPUIMG_IMAGE}, image);
}

void gi_progress(const gi_run *run, double fraction)
{
    const gpuimg_sink *sink = &run->job->sink;
    if (sink->progress)
        sink->progress(sink->user, fraction);
}
