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

static void convert_row(const gi_conversion *conversion, const char *in, char *out)
{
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
    if (conversion->result.type > GPUIMG_F64)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "cannot convert to %s samples; ask for 8-bit, 16-bit or float",
                       gi_type_name(conversion->result.type));
    return GPUIMG_OK;
}

static gpuimg_status convert(const gpuimg_image *source, const gi_conversion *conversion,
                             gpuimg_image *result, gpuimg_error *error)
{
    const gpuimg_layout *layout = &conversion->result;
    const bool is_copy = gi_conversion_is_copy(conversion);
    gpuimg_image made;
    GI_TRY(gpuimg_image_alloc(layout, &made, error));
    const gpuimg_status status = gi_metadata_inherit(&made, source->metadata, error);
    if (status != GPUIMG_OK) {
        gpuimg_image_free(&made);
        return status;
    }
    for (size_t y = 0; y < layout->height; y++) {
        if (is_copy)
            memcpy(gi_row(&made, y), gi_row(source, y), gi_row_bytes(layout));
        else
            convert_row(conversion, gi_row(source, y), gi_row(&made, y));
    }
    *result = made;
    return GPUIMG_OK;
}

static gi_conversion plan(const gpuimg_layout *source, const gpuimg_layout *result,
                          bool keep_values)
{
    const gi_scale full = {.from = gpuimg_full_scale(source), .to = gpuimg_full_scale(result)};
    /* Counts and indices have no white to be scaled by. */
    const bool keep = keep_values || source->type == GPUIMG_U32 || source->type == GPUIMG_U64;
    return (gi_conversion){
        .source = gi_layout_normal(source),
        .result = gi_layout_normal(result),
        .colour = keep ? unscaled : full,
        .alpha = keep ? unscaled : full,
    };
}

gpuimg_status gi_image_convert_to(const gpuimg_image *source, const gpuimg_layout *layout,
                                  bool keep_values, gpuimg_image *result, gpuimg_error *error)
{
    const gi_conversion conversion = plan(&source->layout, layout, keep_values);
    GI_TRY(check_types(&conversion, error));
    return convert(source, &conversion, result, error);
}

gpuimg_status gi_conversion_plan(const gpuimg_layout *source, const gpuimg_convert_params *params,
                                 gi_conversion *conversion, gpuimg_error *error)
{
    gpuimg_convert_params wish;
    gi_params_copy(&wish, sizeof wish, params);
    if (!isfinite(wish.high - wish.low))
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "the range %g:%g is not finite", wish.low,
                       wish.high);

    gpuimg_layout layout = *source;
    if (wish.type) {
        layout.type = wish.type;
        layout.maxval = 0;
    }
    if (wish.grey)
        layout.channels = 1 + gi_has_alpha(&layout);

    const bool has_range = wish.low != wish.high;
    *conversion = plan(source, &layout, wish.keep_values && !has_range);
    if (has_range)
        conversion->colour = (gi_scale){
            .black = wish.low,
            .from = wish.high - wish.low,
            .to = gpuimg_full_scale(&layout),
        };
    return check_types(conversion, error);
}

gpuimg_status gpuimg_image_convert(const gpuimg_image *source, const gpuimg_convert_params *params,
                                   gpuimg_image *result, gpuimg_error *error)
{
    gi_conversion conversion;
    *result = (gpuimg_image){0};
    GI_TRY(gi_image_check(source, error));
    GI_TRY(gi_conversion_plan(&source->layout, params, &conversion, error));
    return convert(source, &conversion, result, error);
}
