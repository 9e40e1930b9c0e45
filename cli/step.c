#include "step.h"

#include "commands.h"
#include "failure.h"

#include <stdlib.h>

/* A generator has no header to refuse, so its size is held to --max-pixels. It has been parsed. */
static gpuimg_status check_size(const struct step *step, const char *size, gpuimg_error *error)
{
    const uint64_t most = request_most_pixels(step->request);
    char *rest = NULL;
    const double width = (double)strtoull(size, &rest, 10);
    if (width * (double)strtoull(rest + 1, NULL, 10) > (double)most)
        return FAIL(error, GPUIMG_ERROR_INPUT,
                    "an image of %s has more than %llu pixels; raise --max-pixels to make it", size,
                    (unsigned long long)most);
    return GPUIMG_OK;
}

gpuimg_status step_create(struct step *step, const struct request *request,
                          const struct segment *segment, gpuimg_error *error)
{
    *step = (struct step){.request = request, .segment = segment};
    if (segment->depth == GPUIMG_U32 && segment->has_range)
        return MISUSE(error,
                      "--depth 32 keeps values as they are; drop --range, or choose another depth");
    if (segment->command == &convert_command)
        return GPUIMG_OK;

    TRY(gpuimg_job_create(segment->command, &step->job, error));
    const gpuimg_option *option = NULL;
    for (size_t i = 0; (option = gpuimg_operation_option(segment->command, i)); i++) {
        const struct strings *values = &segment->values[i];
        for (size_t k = 0; !is_side_input(option) && k < values->count; k++) {
            if (segment == request->segments && is_live_input(option, values->items[k]))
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

gpuimg_status step_set_side(struct step *step, const struct side *side, gpuimg_error *error)
{
    const gpuimg_option *option = side_option(side, step->request);
    if (option->type == GPUIMG_OPTION_VOLUME)
        return gpuimg_job_set_volume(step->job, option->name, &side->content, error);
    const char *path = side_input_path(option, side->value);
    char *name =
        option->is_named ? new_text("%.*s", (int)(path - side->value - 1), side->value) : NULL;
    const gpuimg_status status =
        gpuimg_job_set_named_image(step->job, option->name, name, &side->content.samples, error);
    free(name);
    return status;
}

bool step_gives_frames(const struct step *step)
{
    return step->live || (step->job && gpuimg_job_gives_frames(step->job));
}

static bool only_converts(const struct request *request)
{
    for (size_t i = 0; i < request->segment_count; i++)
        if (request->segments[i].command != &convert_command)
            return false;
    return true;
}

gpuimg_read_params step_read_params(const struct step *step)
{
    return *GPUIMG_READ_PARAMS(.max_pixels = step->request->max_pixels,
                               .keep_f64 = step->job && gpuimg_job_takes_f64(step->job),
                               .keep_u32 = !step->job || gpuimg_job_takes_u32(step->job),
                               .keep_wide = only_converts(step->request));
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

/* Floats may lie anywhere, so the conversion rounds them: it knows integers, and warns of clipping.
 */
static gpuimg_type filter_type(const struct step *step, const gpuimg_layout *input)
{
    const gpuimg_type type = preferred_type(step, step->format);
    const bool has_floats = input->type == GPUIMG_F32 || input->type == GPUIMG_F64;
    const bool rounds = type == GPUIMG_U8 || type == GPUIMG_U16;
    return has_floats && rounds && !step->segment->has_range ? 0 : type;
}

void step_aim(struct step *step, const gpuimg_format *format)
{
    step->format = format;
    if (!step->job)
        return;
    gpuimg_job_prefer_mesh(step->job, format && format->holds_meshes);
    gpuimg_job_prefer_type(step->job, preferred_type(step, format));
}

/* `units` is the image that the user had in mind, which may have another scale than the result. */
static double level_in_result(struct level level, const gpuimg_layout *units,
                              const gpuimg_layout *result)
{
    const double white = level.is_percent ? 100 : gpuimg_full_scale(units);
    return level.value * gpuimg_full_scale(result) / white;
}

void step_expect(const struct step *step, const gpuimg_layout *layout, const gpuimg_format *format)
{
    const gpuimg_output *output = gpuimg_operation_output(step->segment->command, 0);
    if (output->is_measure)
        gpuimg_job_prefer_type(step->job, measure_type(step, layout, format));
    else if (output->shows_input)
        gpuimg_job_prefer_type(step->job, filter_type(step, layout));
    if (step->segment->has_range) {
        const gpuimg_layout shares = {.type = GPUIMG_F32};
        const gpuimg_layout *units = output->applies_range ? &shares : layout;
        gpuimg_job_prefer_range(step->job, level_in_result(step->segment->low, units, &shares),
                                level_in_result(step->segment->high, units, &shares));
    }
}

gpuimg_effect step_effect(const struct step *step, const gpuimg_layout *input,
                          const gpuimg_layout *result)
{
    if (input && gpuimg_full_scale(input) != gpuimg_full_scale(result))
        return GPUIMG_EFFECT_REPLACES;
    const gpuimg_effect effect = step->job ? gpuimg_job_effect(step->job) : GPUIMG_EFFECT_COPIES;

    /* A writer would otherwise give a file's signed or wide integers their own type again. */
    const bool fixes_type =
        step->segment->depth == GPUIMG_F32 || step->segment->depth == GPUIMG_U32;
    return fixes_type && effect < GPUIMG_EFFECT_KEEPS_UNITS ? GPUIMG_EFFECT_KEEPS_UNITS : effect;
}

gpuimg_convert_params step_conversion(const struct step *step, const gpuimg_layout *input,
                                      const gpuimg_layout *result, bool shows_range)
{
    const struct segment *segment = step->segment;
    gpuimg_convert_params params =
        *GPUIMG_CONVERT_PARAMS(.type = segment->depth,
                               .grey = !step->job && segment_value(segment, "grey") &&
                                       result->channels > 2,
                               .keep_values = step->request->keep_values);
    const bool has_range = segment->has_range && !shows_range;
    if (has_range) {
        const bool shows_input = gpuimg_operation_output(segment->command, 0)->shows_input;
        const gpuimg_layout *units = input && shows_input ? input : result;
        params.low = level_in_result(segment->low, units, result);
        params.high = level_in_result(segment->high, units, result);
    }
    const bool has_depth =
        params.type == result->type &&
        gpuimg_full_scale(&(gpuimg_layout){.type = result->type}) == gpuimg_full_scale(result);
    if (!params.grey && !has_range && (!params.type || has_depth))
        params.size = 0;
    return params;
}
