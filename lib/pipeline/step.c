#include "pipeline/step.h"

#include "base/image.h"
#include "base/number.h"
#include "base/vector.h"
#include "pipeline/data.h"

#include <gpuimg/parallel.h>

enum {
    DEPTH,
    RANGE,
    KEEP_VALUES,
    GREY,
    SPACING,
};

static const char *const depth_names[] = {"8", "16", "32", "float", NULL};
static const gpuimg_type depths[] = {GPUIMG_U8, GPUIMG_U16, GPUIMG_U32, GPUIMG_F32};

static const gpuimg_option options[] = {
    [DEPTH] = {"depth", 0, GPUIMG_OPTION_CHOICE, "DEPTH", .choices = depth_names,
               .help = "convert the result's samples"},
    [RANGE] = {"range", 0, GPUIMG_OPTION_RANGE, "LO:HI",
               .help = "the values that become black and white"},
    [KEEP_VALUES] = {"keep-values", .help = "never rescale samples to another full scale"},
    [GREY] = {"grey", .help = "replace colours by their luma"},
    [SPACING] = {"spacing", 0, GPUIMG_OPTION_TEXT, "X,Y[,Z]",
                 .help = "the size of the input's pixels, such as 0.1,0.1,0.3um"},
    {0},
};

static const gpuimg_output outputs[] = {
    {"image", GPUIMG_IMAGE, .shows_input = true, .help = "the same image"},
    {0},
};

/* 0 keeps the result's own type. */
static gpuimg_type depth_of(const gi_setting *settings)
{
    return settings[DEPTH].given ? depths[settings[DEPTH].choice] : 0;
}

static gpuimg_status check(const gi_setting *settings, gpuimg_error *error)
{
    if (settings[RANGE].given && settings[KEEP_VALUES].given)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "`range` rescales and `keep-values` does not; give only one");
    if (settings[RANGE].given && depth_of(settings) == GPUIMG_U32)
        return GI_FAIL(
            error, GPUIMG_ERROR_USAGE,
            "`depth` 32 keeps values as they are; drop `range`, or choose another depth");
    return GPUIMG_OK;
}

typedef struct spacing {
    double steps[3]; /* 0 where the input's own stays */
    double unit;
} spacing;

static gpuimg_status parse(const gi_setting *settings, void *parsed, gi_excerpt *excerpt,
                           gpuimg_error *error)
{
    (void)excerpt;
    spacing *given = parsed;
    const char *end = settings[SPACING].text;
    size_t count = 0;
    if (!end)
        return GPUIMG_OK;
    do {
        end = gi_parse_number(end + (count > 0), &given->steps[count]);
        end = given->steps[count] >= 1e-30 && given->steps[count] <= 1e30 ? end : NULL;
    } while (++count < 3 && end && *end == ',');
    given->unit = end ? gi_parse_unit(end) : 0;
    if (!end || (*end && given->unit == 0))
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "`spacing` takes lengths above 0, with a unit only after the last, such as "
                       "1,1,2.5 or 0.1,0.1,0.3um, not '%s'",
                       settings[SPACING].text);
    if (count == 1)
        given->steps[1] = given->steps[2] = given->steps[0];
    return GPUIMG_OK;
}

void gi_step_apply_spacing(const gi_step *step, gpuimg_content *content)
{
    const spacing *given = step->conversion->parsed;
    gpuimg_volume *geometry = &content->geometry;
    if (geometry->unit == 0)
        geometry->unit = given->unit;
    const double scale = given->unit > 0 ? given->unit / geometry->unit : 1;
    for (size_t i = 0; i < 3 && given->steps[i] > 0; i++) {
        const double length = gi_length(gi_vector_of(geometry->axes[i]));
        for (size_t k = 0; k < 3; k++)
            geometry->axes[i][k] =
                (length > 0 ? geometry->axes[i][k] / length : i == k) * given->steps[i] * scale;
        geometry->is_placed = content->has_new_spacing = true;
    }
}

/* For a caller that runs the conversion as a job, outside any pipeline. */
static gpuimg_status run_conversion(gi_run *run)
{
    gpuimg_convert_params params;
    gpuimg_array *result = NULL;
    gi_step_conversion(&(gi_step){.conversion = run->job}, run->layout, run->layout, false,
                       &params);
    params.warnings = *run->warnings;
    params.has_data_band = run->info->has_data_band;
    GI_TRY(gpuimg_array_convert(run->input->image, &params, &result, run->work->error));
    const gpuimg_status status = gi_emit_image(run, result);
    gpuimg_array_release(result);
    return status;
}

const gpuimg_operation *gpuimg_conversion(void)
{
    static const struct gpuimg_methods methods = {.check = check,
                                                  .parsed_size = sizeof(spacing),
                                                  .parse = parse,
                                                  .run = run_conversion,
                                                  .takes_u32 = true,
                                                  .takes_data_band = true};
    static const gpuimg_operation operation = {"convert",
                                               "change the depth or the range",
                                               GPUIMG_IMAGE,
                                               options,
                                               outputs,
                                               &methods,
                                               1U << GPUIMG_VOLUME};
    return &operation;
}

/* An operation rounds to the type that it is told, at that type's full scale. */
static gpuimg_type preferred_type(const gi_setting *settings, const gpuimg_output *output,
                                  const gpuimg_format *format)
{
    const gpuimg_type depth = depth_of(settings);
    const bool has_range = settings[RANGE].given;
    if (output->may_be_complex && format && format->holds_complex && !depth && !has_range)
        return GPUIMG_C64;
    if (settings[KEEP_VALUES].given)
        return 0;
    if ((has_range && !output->applies_range) || (!depth && format && !format->holds_integers))
        return GPUIMG_F32;
    return depth;
}

/* A measure stays in floats wherever it can, except that PNM of integers gives the same. */
static gpuimg_type measure_type(const gi_setting *settings, const gpuimg_content *input,
                                const gpuimg_format *format)
{
    if (settings[KEEP_VALUES].given)
        return 0;
    if (settings[DEPTH].given)
        return depth_of(settings);
    const gpuimg_type type = input->image.layout.type;
    if (format && !format->holds_floats)
        return type == GPUIMG_F32 ? GPUIMG_U8 : type;
    const bool is_pnm =
        format ? format->is_pnm && format->holds_integers : input->format && input->format->is_pnm;
    return is_pnm && type != GPUIMG_F32 ? type : 0;
}

/* `units` is the image that the user had in mind, which may have another scale than the result. */
static double level_in(const gpuimg_layout *result, double level, bool is_percent,
                       const gpuimg_layout *units)
{
    return level * gpuimg_full_scale(result) / (is_percent ? 100 : gpuimg_full_scale(units));
}

void gi_step_configure(const gi_step *step, const gpuimg_content *input,
                       const gpuimg_format *format)
{
    const gi_setting *settings = step->conversion->settings;
    const gi_setting *range = &settings[RANGE];
    const gpuimg_output *output = step->job->operation->outputs;
    const gpuimg_layout *layout = &input->image.layout;

    /* A volume is written with its values as they are, whatever the format holds. */
    if (input->kind == GPUIMG_VOLUME && step->job->operation->input == GPUIMG_IMAGE)
        format = NULL;
    gpuimg_type type = preferred_type(settings, output, format);

    /* Floats may lie anywhere, so the conversion rounds them: it warns of clipping. */
    if (output->is_measure && gi_has_samples(input))
        type = measure_type(settings, input, format);
    else if (output->shows_input && gi_is_float(layout->type) && !range->given &&
             (type == GPUIMG_U8 || type == GPUIMG_U16))
        type = 0;
    gpuimg_job_prefer_type(step->job, type);

    const gpuimg_layout fractions = {.type = GPUIMG_F32};
    const gpuimg_layout *units = output->applies_range ? &fractions : layout;
    if (range->given && gi_has_samples(input))
        gpuimg_job_prefer_range(step->job,
                                level_in(&fractions, range->low, range->is_percent, units),
                                level_in(&fractions, range->high, range->high_is_percent, units));
    else
        gpuimg_job_prefer_range(step->job, 0, 0);
    gpuimg_job_describe_input(
        step->job, GPUIMG_INPUT_INFO(.has_data_band = input->has_data_band,
                                     .is_multiband = input->is_multiband, .channel = input->channel,
                                     .series = input->series,
                                     .spacing = {gi_length(gi_vector_of(input->geometry.axes[0])),
                                                 gi_length(gi_vector_of(input->geometry.axes[1]))},
                                     .unit = input->geometry.unit));
}

gpuimg_effect gi_step_effect(const gi_step *step, const gpuimg_layout *input,
                             const gpuimg_layout *result)
{
    const gpuimg_effect effect = step->job ? gpuimg_job_effect(step->job) : GPUIMG_EFFECT_COPIES;
    if (gpuimg_full_scale(input) != gpuimg_full_scale(result) && effect < GPUIMG_EFFECT_REPLACES)
        return GPUIMG_EFFECT_REPLACES;

    /* A writer would otherwise give a file's signed or wide integers their own type again. */
    const gpuimg_type depth = depth_of(step->conversion->settings);
    const bool fixes_type = depth == GPUIMG_F32 || depth == GPUIMG_U32;
    return fixes_type && effect < GPUIMG_EFFECT_KEEPS_UNITS ? GPUIMG_EFFECT_KEEPS_UNITS : effect;
}

static bool has_full_range(const gpuimg_layout *layout)
{
    return gpuimg_full_scale(layout) == gpuimg_full_scale(&(gpuimg_layout){.type = layout->type});
}

/* Whether the result's values are of another quantity than the input's, such as distances. */
static bool has_own_units(const gi_step *step)
{
    const gpuimg_output *output = gi_step_operation(step)->outputs;
    return !output->shows_input || (step->job && !output->applies_range &&
                                    gpuimg_job_effect(step->job) >= GPUIMG_EFFECT_REPLACES);
}

bool gi_step_conversion(const gi_step *step, const gpuimg_layout *input,
                        const gpuimg_layout *result, bool shows_range,
                        gpuimg_convert_params *params)
{
    const gi_setting *settings = step->conversion->settings;
    const gi_setting *range = &settings[RANGE];
    *params = *GPUIMG_CONVERT_PARAMS(.type = depth_of(settings),
                                     .grey = settings[GREY].given && result->channels > 2,
                                     .keep_values = settings[KEEP_VALUES].given);
    if (range->given && !shows_range) {
        const gpuimg_layout *units = has_own_units(step) ? result : input;
        params->low = level_in(result, range->low, range->is_percent, units);
        params->high = level_in(result, range->high, range->high_is_percent, units);
        return true;
    }
    return params->grey ||
           (params->type && (params->type != result->type || !has_full_range(result)));
}

/* PNG has no maxval, apart from those of grey in 1, 2 and 4 bits. */
static bool png_rescales(const gpuimg_layout *layout, bool keep_values)
{
    const double white = gpuimg_full_scale(layout);
    const bool is_packed = layout->channels == 1 && (white == 1 || white == 3 || white == 15);
    return !has_full_range(layout) && (keep_values || !is_packed);
}

/* A pipe carries PNM if the input was PNM, and otherwise PNG or NPY. */
bool gi_step_input_conversion(const gpuimg_pipeline *pipeline, size_t index,
                              const gpuimg_content *input, gpuimg_convert_params *params)
{
    const gpuimg_layout *layout = &input->image.layout;
    const gpuimg_format *piped = index > 0 && input->kind == GPUIMG_IMAGE ? input->format : NULL;
    gpuimg_read_params *takes = GPUIMG_READ_PARAMS(.keep_f64 = false);
    gpuimg_pipeline_read_params(pipeline, index, takes);
    *params = *GPUIMG_CONVERT_PARAMS(.type = GPUIMG_F32);
    if (!gi_has_samples(input) || (takes->keep_wide && gi_has_no_white(input)))
        return false;
    if (layout->type == GPUIMG_U32)
        return !takes->keep_u32;
    if (layout->type == GPUIMG_F64)
        return !takes->keep_f64 || (piped && piped->is_pnm);
    params->type = layout->type;
    params->keep_values = pipeline->steps[index].conversion->settings[KEEP_VALUES].given;
    return piped && !piped->is_pnm && png_rescales(layout, params->keep_values);
}
