/*
 * Changes of type, range and channels. Pixels pass in short runs through doubles, which hold every
 * sample exactly, so each type needs one loop in and one loop out, and all of them vectorise.
 */
#include "base/convert.h"

#include "base/image.h"
#include "base/metadata.h"
#include "base/size.h"
#include "base/status.h"

#include <math.h>
#include <string.h>

enum {
    RUN_PIXELS = 256,
    RUN_SAMPLES = RUN_PIXELS * 4,
};

static const gi_scale unscaled = {.from = 1, .to = 1};

/* Filters overshoot black and white a little, which is not worth a warning. */
#define OVERSHOOT 0.01

/* A conversion under way, and the samples that it could not keep. */
struct pass {
    const gi_conversion *conversion;
    bool has_no_data; /* NaN stands for a missing sample */
    double no_data;   /* what that becomes among integers */
    size_t lost, nonzero, missing;
};

static void load(gpuimg_type type, const void *samples, size_t count, double *values)
{
#define LOAD(sample_type)              \
    for (size_t i = 0; i < count; i++) \
        values[i] = (double)((const sample_type *)samples)[i];
    switch (type) {
    case GPUIMG_U8:
        LOAD(uint8_t) break;
    case GPUIMG_U16:
        LOAD(uint16_t) break;
    case GPUIMG_U32:
        LOAD(uint32_t) break;
    case GPUIMG_U64:
        LOAD(uint64_t) break;
    case GPUIMG_F32:
        LOAD(float) break;
    default:
        LOAD(double) break;
    }
#undef LOAD
}

/* NaN fails the first comparison, and so becomes 0. */
static int32_t quantise(double value, double maxval)
{
    const double raised = value + 0.5;
    const double positive = raised > 0 ? raised : 0;
    return (int32_t)(positive < maxval ? positive : maxval);
}

static double largest_integer(const gpuimg_layout *layout)
{
    return layout->type == GPUIMG_U32 ? UINT32_MAX : layout->maxval;
}

/* Processors differ in the bits that they give a NaN, so all get the same. */
static void store(const gpuimg_layout *layout, const double *values, size_t count, void *samples)
{
    const double maxval = layout->maxval;
    switch (layout->type) {
    case GPUIMG_U8:
        for (size_t i = 0; i < count; i++)
            ((uint8_t *)samples)[i] = (uint8_t)quantise(values[i], maxval);
        break;
    case GPUIMG_U16:
        for (size_t i = 0; i < count; i++)
            ((uint16_t *)samples)[i] = (uint16_t)quantise(values[i], maxval);
        break;
    case GPUIMG_U32:
        for (size_t i = 0; i < count; i++)
            ((uint32_t *)samples)[i] = (uint32_t)fmin(fmax(values[i] + 0.5, 0), UINT32_MAX);
        break;
    case GPUIMG_F32:
        for (size_t i = 0; i < count; i++)
            ((float *)samples)[i] = isnan(values[i]) ? NAN : (float)values[i];
        break;
    default:
        for (size_t i = 0; i < count; i++)
            ((double *)samples)[i] = isnan(values[i]) ? NAN : values[i];
    }
}

/* ITU-R BT.601, in whole weights so that a grey pixel keeps its value. */
static double luma(const double *rgb)
{
    return (299 * rgb[0] + 587 * rgb[1] + 114 * rgb[2]) / 1000;
}

static void mix_channels(const gi_conversion *conversion, const double *in, size_t pixels,
                         double *out)
{
    const unsigned colours_in = gi_colours(&conversion->source);
    const unsigned colours_out = gi_colours(&conversion->result);
    for (size_t i = 0; i < pixels; i++) {
        if (colours_out < colours_in)
            out[0] = luma(in);
        else
            for (unsigned c = 0; c < colours_out; c++)
                out[c] = in[colours_in == 1 ? 0 : c];
        if (gi_has_alpha(&conversion->result))
            out[colours_out] = in[colours_in];
        in += conversion->source.channels;
        out += conversion->result.channels;
    }
}

static bool changes_values(gi_scale scale)
{
    return scale.black != 0 || scale.from != scale.to;
}

static void rescale(gi_scale scale, double *values, size_t count, size_t step)
{
    if (changes_values(scale))
        for (size_t i = 0; i < count; i++)
            values[i * step] = (values[i * step] - scale.black) * scale.to / scale.from;
}

static void rescale_channels(const gi_conversion *conversion, double *values, size_t pixels)
{
    const unsigned channels = conversion->result.channels;
    if (!gi_has_alpha(&conversion->result)) {
        rescale(conversion->colour, values, pixels * channels, 1);
        return;
    }
    for (unsigned c = 0; c < channels; c++)
        rescale(c + 1 < channels ? conversion->colour : conversion->alpha, values + c, pixels,
                channels);
}

static void fill_missing(struct pass *pass, double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (isnan(values[i])) {
            values[i] = pass->no_data;
            pass->missing++;
        }
    }
}

static void count_losses(struct pass *pass, const double *values, size_t count)
{
    const gi_conversion *conversion = pass->conversion;
    if (gi_is_float(conversion->result.type)) {
        for (size_t i = 0; i < count; i++)
            pass->lost += fabs((float)values[i] - values[i]) > 0;
        return;
    }
    const double largest = largest_integer(&conversion->result);
    const double margin = conversion->policy == GI_LOSS_WARN_MOSTLY ? OVERSHOOT * largest : 0.5;
    /* Counting in doubles lets the comparisons be vectorised. */
    double lost[4] = {0};
    double nonzero[4] = {0};
    for (size_t i = 0; i < count; i += GI_COUNT(lost)) {
        for (size_t k = 0; k < GI_COUNT(lost); k++) {
            const double value = i + k < count ? values[i + k] : 0;
            lost[k] += fabs(value - largest / 2) > largest / 2 + margin ? 1 : 0;
            nonzero[k] += fabs(value) > 0 ? 1 : 0;
        }
    }
    pass->lost += (size_t)(lost[0] + lost[1] + lost[2] + lost[3]);
    pass->nonzero += (size_t)(nonzero[0] + nonzero[1] + nonzero[2] + nonzero[3]);
}

static void convert_row(struct pass *pass, const char *in, char *out)
{
    const gi_conversion *conversion = pass->conversion;
    const gpuimg_layout *source = &conversion->source;
    const gpuimg_layout *result = &conversion->result;
    double loaded[RUN_SAMPLES] = {0};
    double mixed[RUN_SAMPLES] = {0};
    double *values = source->channels == result->channels ? loaded : mixed;

    for (size_t x = 0; x < source->width; x += RUN_PIXELS) {
        const size_t pixels = gi_min(RUN_PIXELS, source->width - x);
        load(source->type, in + x * gi_pixel_bytes(source), pixels * source->channels, loaded);
        if (values == mixed)
            mix_channels(conversion, loaded, pixels, mixed);
        rescale_channels(conversion, values, pixels);
        if (pass->has_no_data)
            fill_missing(pass, values, pixels * result->channels);
        if (conversion->policy != GI_LOSS_EXPECTED)
            count_losses(pass, values, pixels * result->channels);
        store(result, values, pixels * result->channels, out + x * gi_pixel_bytes(result));
    }
}

bool gi_conversion_is_copy(const gi_conversion *conversion)
{
    return gi_same_storage(&conversion->source, &conversion->result) &&
           conversion->source.maxval <= conversion->result.maxval &&
           !changes_values(conversion->colour) && !changes_values(conversion->alpha);
}

static gpuimg_status check_types(const gi_conversion *conversion, gpuimg_error *error)
{
    if (gi_conversion_is_copy(conversion))
        return GPUIMG_OK;
    if (conversion->source.type == GPUIMG_C64)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "complex values cannot be converted");
    if (conversion->result.type > GPUIMG_U32)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "cannot convert to %s samples; ask for 8-bit, 16-bit, 32-bit or float",
                       gi_type_name(conversion->result.type));
    return GPUIMG_OK;
}

void gi_warn_of_rounding(const gpuimg_warning_handler *warnings)
{
    gi_warn(warnings, "integers beyond 16777216 were rounded to float32, so labels may have "
                      "merged; convert and morphology keep them exact in tiff and npy");
}

static gpuimg_status judge_losses(const struct pass *pass, const gpuimg_warning_handler *warnings,
                                  gpuimg_error *error)
{
    const gi_conversion *conversion = pass->conversion;
    const double largest = largest_integer(&conversion->result);
    if (pass->lost == 0)
        return GPUIMG_OK;
    if (conversion->policy == GI_LOSS_REFUSED)
        return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                       "the values do not fit in 0 to %.0f; rescale them with `range` LOW:HIGH, or "
                       "keep them as they are in tiff or npy",
                       largest);
    if (gi_is_float(conversion->result.type))
        gi_warn_of_rounding(warnings);
    else if (conversion->policy == GI_LOSS_WARN)
        gi_warn(warnings, "values outside 0 to %.0f were clipped; rescale them with `range`",
                largest);
    else if (pass->lost > pass->nonzero / 2)
        gi_warn(warnings,
                "most values lie outside 0 to %.0f and were clipped; choose black and white with "
                "`range` LOW:HIGH, or keep floats in tiff or npy",
                changes_values(conversion->colour) ? 1 : largest);
    return GPUIMG_OK;
}

/* Whether integers of the result can still mark a missing sample with the file's value. */
static bool keeps_no_data(const gpuimg_metadata *metadata, const gi_conversion *conversion)
{
    return !changes_values(conversion->colour) && metadata->no_data >= 0 &&
           metadata->no_data <= largest_integer(&conversion->result) &&
           metadata->no_data == floor(metadata->no_data);
}

static void update_metadata(const gpuimg_image *source, const gi_conversion *conversion,
                            gpuimg_metadata *metadata)
{
    const gpuimg_layout *result = &conversion->result;
    metadata->effect = gi_effect_on(source);
    if (changes_values(conversion->colour))
        gpuimg_metadata_update(metadata, GPUIMG_EFFECT_REPLACES);
    if (gi_colours(result) < gi_colours(&conversion->source))
        gpuimg_metadata_update(metadata, GPUIMG_EFFECT_KEEPS_UNITS);
    if (result->type != conversion->source.type)
        metadata->integers.is_restored = false;
    if (!gi_is_float(result->type) || !gi_is_float(conversion->source.type))
        metadata->has_no_data &= gi_is_float(result->type) ? !changes_values(conversion->colour)
                                                           : keeps_no_data(metadata, conversion);
    metadata->layout.type = result->type;
    metadata->layout.maxval = result->maxval;
}

static gpuimg_status fill(const gpuimg_image *source, const gi_conversion *conversion,
                          const gpuimg_warning_handler *warnings, gpuimg_image *result,
                          gpuimg_error *error)
{
    const gpuimg_layout *layout = &conversion->result;
    const gpuimg_metadata *metadata = gi_metadata_of(source);
    const bool is_copy = gi_conversion_is_copy(conversion);
    const bool is_marked = keeps_no_data(metadata, conversion);
    struct pass pass = {
        .conversion = conversion,
        .has_no_data = metadata->has_no_data && !gi_is_float(layout->type),
        .no_data = is_marked ? metadata->no_data : 0,
    };
    for (size_t y = 0; y < layout->height; y++) {
        if (is_copy)
            memcpy(gi_row(result, y), gi_row(source, y), gi_row_bytes(layout));
        else
            convert_row(&pass, gi_row(source, y), gi_row(result, y));
    }
    GI_TRY(judge_losses(&pass, warnings, error));
    if (pass.missing > 0 && !is_marked)
        gi_warn(warnings, "samples with no data became 0; keep floats in tiff or npy to mark them");

    GI_TRY(gi_metadata_inherit(result, source->metadata, error));
    if (result->metadata)
        update_metadata(source, conversion, result->metadata);
    return GPUIMG_OK;
}

static gpuimg_status convert(const gpuimg_image *source, const gi_conversion *conversion,
                             const gpuimg_warning_handler *warnings, gpuimg_image *result,
                             gpuimg_error *error)
{
    gpuimg_image made;
    GI_TRY(gpuimg_image_alloc(&conversion->result, &made, error));
    const gpuimg_status status = fill(source, conversion, warnings, &made, error);
    if (status == GPUIMG_OK)
        *result = made;
    else
        gpuimg_image_free(&made);
    return status;
}

/* `has_no_white` is true of counts, indices and the floats that stand for them. */
static gi_loss_policy choose_policy(const gpuimg_layout *source, const gpuimg_layout *result,
                                    bool keep_values, bool has_no_white)
{
    if (gi_is_float(result->type)) {
        const bool narrows = result->type == GPUIMG_F32 && source->type != GPUIMG_F32;
        return has_no_white && narrows && gi_colours(source) <= gi_colours(result)
                   ? GI_LOSS_WARN
                   : GI_LOSS_EXPECTED;
    }
    if (source->type == result->type && source->maxval <= result->maxval)
        return GI_LOSS_EXPECTED;
    if (has_no_white || result->type == GPUIMG_U32)
        return keep_values ? GI_LOSS_WARN : GI_LOSS_REFUSED;
    if (gi_is_float(source->type))
        return GI_LOSS_WARN_MOSTLY;
    return keep_values && source->maxval > result->maxval ? GI_LOSS_WARN : GI_LOSS_EXPECTED;
}

static gi_conversion plan(const gpuimg_layout *source, const gpuimg_layout *result,
                          bool keep_values, bool holds_integers)
{
    const gi_scale full = {.from = gpuimg_full_scale(source), .to = gpuimg_full_scale(result)};
    const bool has_no_white = source->type == GPUIMG_U32 || source->type == GPUIMG_U64 ||
                              (holds_integers && gi_is_float(source->type));
    const bool keep = keep_values || has_no_white || result->type == GPUIMG_U32;
    gi_conversion conversion = {
        .source = gi_layout_normal(source),
        .result = gi_layout_normal(result),
        .colour = keep ? unscaled : full,
        .alpha = keep ? unscaled : full,
    };
    conversion.policy =
        choose_policy(&conversion.source, &conversion.result, keep_values, has_no_white);
    return conversion;
}

gpuimg_status gi_image_fit(const gpuimg_image *source, const gpuimg_layout *layout,
                           bool keep_values, const gpuimg_warning_handler *warnings,
                           gpuimg_image *result, gpuimg_error *error)
{
    const gi_conversion conversion =
        plan(&source->layout, layout, keep_values, gpuimg_image_holds_integers(source));
    GI_TRY(check_types(&conversion, error));
    return convert(source, &conversion, warnings, result, error);
}

gpuimg_status gi_image_convert_to(const gpuimg_image *source, const gpuimg_layout *layout,
                                  bool keep_values, gpuimg_image *result, gpuimg_error *error)
{
    return gi_image_fit(source, layout, keep_values, NULL, result, error);
}

gpuimg_status gi_conversion_plan(const gpuimg_layout *source, const gpuimg_convert_params *params,
                                 gi_conversion *conversion, gpuimg_error *error)
{
    gpuimg_convert_params settings;
    gi_params_copy(&settings, sizeof settings, params);
    if (!isfinite(settings.high - settings.low))
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "the range %g:%g is not finite", settings.low,
                       settings.high);
    const bool has_range = settings.low != settings.high;
    if (has_range && settings.type == GPUIMG_U32)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "32-bit integers are never rescaled; drop `range`, or choose another depth");

    gpuimg_layout layout = *source;
    if (settings.type) {
        layout.type = settings.type;
        layout.maxval = 0;
    } else if (has_range && (source->type == GPUIMG_U32 || source->type == GPUIMG_U64)) {
        layout.type = GPUIMG_F32;
    }
    if (settings.grey)
        layout.channels = 1 + gi_has_alpha(&layout);

    *conversion =
        plan(source, &layout, settings.keep_values && !has_range, settings.holds_integers);
    if (has_range) {
        conversion->colour = (gi_scale){
            .black = settings.low,
            .from = settings.high - settings.low,
            .to = gpuimg_full_scale(&layout),
        };
        conversion->policy = GI_LOSS_EXPECTED;
    }
    if (settings.has_data_band)
        conversion->alpha = conversion->colour;
    return check_types(conversion, error);
}

gpuimg_status gpuimg_image_convert(const gpuimg_image *source, const gpuimg_convert_params *params,
                                   gpuimg_image *result, gpuimg_error *error)
{
    gpuimg_convert_params settings;
    gi_params_copy(&settings, sizeof settings, params);
    settings.size = sizeof settings;
    settings.holds_integers |= gpuimg_image_holds_integers(source);
    settings.has_data_band |= gpuimg_image_has_data_band(source);

    gi_conversion conversion;
    *result = (gpuimg_image){0};
    GI_TRY(gi_image_check(source, error));
    GI_TRY(gi_conversion_plan(&source->layout, &settings, &conversion, error));
    GI_TRY(convert(source, &conversion, &settings.warnings, result, error));
    /* The range has given the values a black and a white, even if it is 0 to 1. */
    if (settings.low != settings.high)
        gpuimg_metadata_update(result->metadata, GPUIMG_EFFECT_REPLACES);
    return GPUIMG_OK;
}
