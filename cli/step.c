#include "step.h"

#include "commands.h"
#include "failure.h"
#include "path.h"
#include "route.h"

#include <stdlib.h>

/* What the library's sink needs to know of the run in progress. */
struct run {
    const struct step *step;
    const gpuimg_image *input;
    const struct receiver *receiver;
    bool shows_range; /* the result in hand has --range applied already */
};

/* A generator has no header to refuse, so its size is held to --max-pixels. It has been parsed. */
static gpuimg_status check_size(const struct step *step, const char *size, gpuimg_error *error)
{
    const uint64_t most = step->request->max_pixels ? step->request->max_pixels : 1ULL << 32;
    char *rest = NULL;
    const double width = (double)strtoull(size, &rest, 10);
    if (width * (double)strtoull(rest + 1, NULL, 10) > (double)most)
        return FAIL(error, GPUIMG_ERROR_INPUT,
                    "an image of %s has more than %llu pixels; raise --max-pixels to make it", size,
                    (unsigned long long)most);
    return GPUIMG_OK;
}

gpuimg_status step_create(struct step *step, const struct request *request, gpuimg_error *error)
{
    const struct segment *segment = &request->segment;
    *step = (struct step){.request = request, .segment = segment};
    if (segment->command == &convert_command)
        return GPUIMG_OK;

    TRY(gpuimg_job_create(segment->command, &step->job, error));
    gpuimg_job_prefer_mesh(step->job, route_mesh_format(request, segment->outputs[0]) != NULL);
    const gpuimg_option *option = NULL;
    for (size_t i = 0; (option = gpuimg_operation_option(segment->command, i)); i++) {
        const struct strings *values = &segment->values[i];
        for (size_t k = 0; !is_side_input(option) && k < values->count; k++) {
            if (is_live_input(option, values->items[k]))
                step->live = option;
            else
                TRY(gpuimg_job_set(step->job, option->name,
                                   option->type == GPUIMG_OPTION_FLAG ? NULL : values->items[k],
                                   error));
        }
        const char *value = values->count ? values->items[0] : option->fallback;
        if (segment->command->input == GPUIMG_NOTHING && option->type == GPUIMG_OPTION_SIZE &&
            value)
            TRY(check_size(step, value, error));
    }
    const gpuimg_output *output = NULL;
    for (size_t i = 1; (output = gpuimg_operation_output(segment->command, i)); i++)
        if (segment->outputs[i])
            TRY(gpuimg_job_want(step->job, output->name, error));
    return GPUIMG_OK;
}

static gpuimg_status load_side_input(struct step *step, const gpuimg_option *option,
                                     const char *value, gpuimg_error *error)
{
    const char *path = side_input_path(option, value);
    const gpuimg_read_params params = step_read_params(step);
    const char *file = path_is_stdin(path) ? "/dev/stdin" : path;
    if (option->type == GPUIMG_OPTION_VOLUME) {
        gpuimg_host_volume volume;
        TRY(gpuimg_read_volume(file, &params, &volume, error));
        const gpuimg_status status = gpuimg_job_set_volume(step->job, option->name, &volume, error);
        gpuimg_host_volume_free(&volume);
        return status;
    }
    gpuimg_image image;
    if (option->type == GPUIMG_OPTION_MASK)
        TRY(gpuimg_read_mask(file, &params, &image, error));
    else if (option->type == GPUIMG_OPTION_GRID)
        TRY(gpuimg_read_grid(file, &params, &image, error));
    else
        TRY(gpuimg_read_image(file, &params, &image, error));
    char *name = option->is_named ? new_text("%.*s", (int)(path - value - 1), value) : NULL;
    const gpuimg_status status =
        gpuimg_job_set_named_image(step->job, option->name, name, &image, error);
    free(name);
    gpuimg_image_free(&image);
    return status;
}

gpuimg_status step_load_side_inputs(struct step *step, gpuimg_error *error)
{
    const char *label = NULL;
    size_t loaded = 0;
    const gpuimg_option *option = NULL;
    for (size_t i = 0; (option = gpuimg_operation_option(step->segment->command, i)); i++) {
        const struct strings *values = &step->segment->values[i];
        for (size_t k = 0; is_side_input(option) && k < values->count; k++, loaded++) {
            label = path_input_label(side_input_path(option, values->items[k]));
            TRY(blame(label, load_side_input(step, option, values->items[k], error), error));
        }
    }

    /* The library knows no paths, but bad data can only have come from a side input. */
    const gpuimg_status status = step->job ? gpuimg_job_check(step->job, error) : GPUIMG_OK;
    return status == GPUIMG_ERROR_INPUT && loaded == 1 ? blame(label, status, error) : status;
}

const char *step_excerpt(const struct step *step)
{
    return step->job ? gpuimg_job_excerpt(step->job) : NULL;
}

bool step_gives_frames(const struct step *step)
{
    return step->live || (step->job && gpuimg_job_gives_frames(step->job));
}

gpuimg_read_params step_read_params(const struct step *step)
{
    return *GPUIMG_READ_PARAMS(.max_pixels = step->request->max_pixels,
                               .keep_f64 = step->job && gpuimg_job_takes_f64(step->job));
}

/* An operation rounds to the type that it is told, at that type's full scale. */
static gpuimg_type preferred_type(const struct step *step, const gpuimg_format *format)
{
    const gpuimg_type depth = step->segment->depth;
    const bool has_range = step->segment->has_range;
    const gpuimg_output *output = gpuimg_operation_output(step->segment->command, 0);
    if (output->may_be_complex && format && format->holds_complex && !depth && !has_range)
        return GPUIMG_C64;
    if (step->request->keep_values)
        return 0;
    if ((has_range && !output->applies_range) || (!depth && format && !format->holds_integers))
        return GPUIMG_F32;
    return depth;
}

/* A measure stays in floats wherever it can, except that PNM of integers gives the same. */
static gpuimg_type measure_type(const struct step *step, const gpuimg_layout *input,
                                const gpuimg_format *input_format)
{
    if (step->request->keep_values)
        return 0;
    if (step->segment->depth)
        return step->segment->depth;
    const gpuimg_format *format = step->format;
    const bool has_floats = input->type == GPUIMG_F32;
    if (format && !format->holds_floats)
        return has_floats ? GPUIMG_U8 : input->type;
    const bool is_pnm = format ? format->is_pnm && format->holds_integers : input_format->is_pnm;
    return is_pnm && !has_floats ? input->type : 0;
}

void step_begin_input(struct step *step, const gpuimg_format *format)
{
    step->format = format;
    if (!step->job)
        return;
    gpuimg_job_rewind(step->job);
    gpuimg_job_prefer_type(step->job, preferred_type(step, format));
}

/* `units` is the image that the user had in mind, which may have another scale than the result. */
static double level_in_result(struct level level, const gpuimg_layout *units,
                              const gpuimg_layout *result)
{
    const double white = level.is_percent ? 100 : gpuimg_full_scale(units);
    return level.value * gpuimg_full_scale(result) / white;
}

/* What --depth, --range and --grey ask of the main result. Returns false if that is nothing. */
static bool find_conversion(const struct run *run, const gpuimg_output *output,
                            const gpuimg_layout *result, gpuimg_convert_params *params)
{
    const struct segment *segment = run->step->segment;
    *params = *GPUIMG_CONVERT_PARAMS(.type = segment->depth,
                                     .grey = segment->command == &convert_command &&
                                             segment->values->count > 0 && result->channels > 2,
                                     .keep_values = run->step->request->keep_values);
    const bool has_range = segment->has_range && !run->shows_range;
    if (has_range) {
        const gpuimg_layout *units =
            run->input && output->shows_input ? &run->input->layout : result;
        params->low = level_in_result(segment->low, units, result);
        params->high = level_in_result(segment->high, units, result);
    }
    const bool has_depth =
        params->type == result->type &&
        gpuimg_full_scale(&(gpuimg_layout){.type = result->type}) == gpuimg_full_scale(result);
    return params->grey || has_range || (params->type && !has_depth);
}

/* `image` is a view, and owns nothing. */
static gpuimg_status hand_over_image(const struct run *run, struct product product,
                                     gpuimg_image image, double start_ms, gpuimg_error *error)
{
    const bool is_main = product.output == gpuimg_operation_output(run->step->segment->command, 0);
    image.metadata = run->input && product.output->shows_input ? run->input->metadata : NULL;
    product.image = &image;

    gpuimg_image converted = {0};
    gpuimg_convert_params params;
    if (is_main && find_conversion(run, product.output, &image.layout, &params)) {
        TRY(gpuimg_image_convert(&image, &params, &converted, error));
        product.image = &converted;
    }
    product.fetch_ms = now_ms() - start_ms;
    const gpuimg_status status = run->receiver->put(run->receiver->user, &product, error);
    gpuimg_image_free(&converted);
    return status;
}

static gpuimg_status put_result(void *user, const gpuimg_result *result, gpuimg_error *error)
{
    struct run *run = user;
    run->shows_range = result->shows_range;
    struct product product = {
        .output = result->output,
        .figures = result->figures,
        .part = result->part,
        .is_blank = result->is_blank,
        .is_empty = result->is_empty,
        .compute_ms = result->compute_ms,
    };
    if (result->value.kind == GPUIMG_RECORD) {
        product.record = result->value.record;
        return run->receiver->put(run->receiver->user, &product, error);
    }
    const double start_ms = now_ms();
    if (result->value.kind == GPUIMG_MESH) {
        gpuimg_host_mesh mesh;
        TRY(gpuimg_mesh_view(result->value.mesh, &mesh, error));
        product.mesh = &mesh;
        product.fetch_ms = now_ms() - start_ms;
        return run->receiver->put(run->receiver->user, &product, error);
    }
    if (result->value.kind != GPUIMG_IMAGE)
        return MISUSE(error, "no file format holds the output '%s'", result->output->name);

    gpuimg_image view;
    TRY(gpuimg_array_view(result->value.image, &view, error));
    return hand_over_image(run, product, view, start_ms, error);
}

static void put_progress(void *user, double fraction)
{
    const struct run *run = user;
    run->receiver->progress(run->receiver->user, fraction);
}

static void prefer_for_image(const struct step *step, const gpuimg_layout *layout,
                             const gpuimg_format *format)
{
    const gpuimg_output *output = gpuimg_operation_output(step->segment->command, 0);
    if (output->is_measure)
        gpuimg_job_prefer_type(step->job, measure_type(step, layout, format));
    if (step->segment->has_range) {
        const gpuimg_layout shares = {.type = GPUIMG_F32};
        const gpuimg_layout *units = output->applies_range ? &shares : layout;
        gpuimg_job_prefer_range(step->job, level_in_result(step->segment->low, units, &shares),
                                level_in_result(step->segment->high, units, &shares));
    }
}

gpuimg_status step_run(struct step *step, gpuimg_device *device, const gpuimg_host_volume *input,
                       const gpuimg_format *format, const struct receiver *receiver,
                       gpuimg_error *error)
{
    const gpuimg_kind kind = step->segment->command->input;
    struct run run = {step, kind == GPUIMG_IMAGE ? &input->samples : NULL, receiver};
    if (!step->job) {
        const struct product product = {.output = gpuimg_operation_output(&convert_command, 0)};
        return hand_over_image(&run, product, input->samples, now_ms(), error);
    }

    const gpuimg_sink *sink =
        GPUIMG_SINK(.put = put_result, .progress = put_progress, .user = &run);
    if (kind == GPUIMG_NOTHING)
        return gpuimg_job_run(step->job, device, NULL, sink, error);
    if (!step->kept)
        TRY(gpuimg_array_borrow(device, &input->samples, &step->kept, error));

    gpuimg_volume volume = input->volume;
    volume.samples = step->kept;
    gpuimg_value value = {.kind = kind, .volume = &volume};
    if (kind == GPUIMG_IMAGE) {
        prefer_for_image(step, &input->samples.layout, format);
        value.image = step->kept;
    }
    return gpuimg_job_run(step->job, device, &value, sink, error);
}

void step_end_frame(struct step *step)
{
    gpuimg_array_release(step->kept);
    step->kept = NULL;
}

const gpuimg_record *step_figures(const struct step *step)
{
    return step->job ? gpuimg_job_figures(step->job) : NULL;
}
