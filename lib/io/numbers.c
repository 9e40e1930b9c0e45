#include "io/numbers.h"

#include "base/convert.h"
#include "base/image.h"
#include "base/metadata.h"
#include "base/size.h"
#include "base/status.h"

#include <float.h>
#include <math.h>

/* A double holds every integer below this, and so tells whether a float holds one too. */
#define DOUBLE_LIMIT 0x1p53

/* The samples of an image, without those that are missing. */
struct survey {
    double low, high;
    bool has_missing;
    bool needs_double; /* a float would round one */
    bool has_fraction;
    bool has_marker; /* one has the value that marks a missing sample */
};

static size_t row_samples(const gpuimg_image *image)
{
    return image->layout.width * image->layout.channels;
}

static inline double load(gpuimg_type type, bool is_signed, const void *row, size_t i)
{
    switch (type) {
    case GPUIMG_U8:
        return ((const uint8_t *)row)[i];
    case GPUIMG_U16:
        return ((const uint16_t *)row)[i];
    case GPUIMG_U32:
        return is_signed ? (double)((const int32_t *)row)[i] : ((const uint32_t *)row)[i];
    case GPUIMG_U64:
        return is_signed ? (double)((const int64_t *)row)[i] : (double)((const uint64_t *)row)[i];
    case GPUIMG_F32:
        return ((const float *)row)[i];
    default:
        return ((const double *)row)[i];
    }
}

/* An integer must fit the type, as a signed or an unsigned one. */
static inline void store(gpuimg_type type, double value, void *row, size_t i)
{
    if (type == GPUIMG_F32) {
        ((float *)row)[i] = (float)value;
    } else if (type == GPUIMG_F64) {
        ((double *)row)[i] = value;
    } else {
        const uint64_t word = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
        if (type == GPUIMG_U8)
            ((uint8_t *)row)[i] = (uint8_t)word;
        else if (type == GPUIMG_U16)
            ((uint16_t *)row)[i] = (uint16_t)word;
        else if (type == GPUIMG_U32)
            ((uint32_t *)row)[i] = (uint32_t)word;
        else
            ((uint64_t *)row)[i] = word;
    }
}

/* Programs print the largest float with too few digits to give it back. */
static inline bool is_marker(double value, double marker)
{
    const double huge = 0.99999 * FLT_MAX;
    return value == marker || (value < -huge && marker < -huge) || (value > huge && marker > huge);
}

/* `marker` may be NaN, for none. */
static struct survey survey(const gpuimg_image *image, bool is_signed, double marker)
{
    struct survey found = {INFINITY, -INFINITY};
    for (size_t y = 0; y < image->layout.height; y++) {
        const void *row = gi_row(image, y);
        for (size_t i = 0; i < row_samples(image); i++) {
            const double value = load(image->layout.type, is_signed, row, i);
            if (isnan(value) || is_marker(value, marker)) {
                *(isnan(value) ? &found.has_missing : &found.has_marker) = true;
                continue;
            }
            const bool is_huge = fabs(value) >= DOUBLE_LIMIT;
            found.low = value < found.low ? value : found.low;
            found.high = value > found.high ? value : found.high;
            found.needs_double |= is_huge || (float)value != value;
            found.has_fraction |= !is_huge && (double)(int64_t)value != value;
        }
    }
    return found;
}

/* Copies the samples to an image, which may be the same, with `from` replaced by `to`. */
static void replace(const gpuimg_image *source, bool is_signed, double from, double to,
                    const gpuimg_image *result)
{
    for (size_t y = 0; y < source->layout.height; y++) {
        const void *in = gi_row(source, y);
        void *out = gi_row(result, y);
        for (size_t i = 0; i < row_samples(source); i++) {
            const double value = load(source->layout.type, is_signed, in, i);
            const bool is_replaced = isnan(from) ? isnan(value) : is_marker(value, from);
            store(result->layout.type, is_replaced ? to : value, out, i);
        }
    }
}

static gpuimg_type choose_type(const gpuimg_image *image, bool is_signed, double marker,
                               const gpuimg_read_params *params)
{
    const gpuimg_type type = image->layout.type;
    if (type != GPUIMG_U32 && type != GPUIMG_U64)
        return gi_is_float(type) || isnan(marker) ? type : GPUIMG_F32;

    const struct survey found = survey(image, is_signed, marker);
    const bool is_unsigned = found.low >= 0 && !found.has_marker;
    /* The slices of a volume need one type, though only some may have negative values. */
    const bool may_differ = is_signed && params->mode == GPUIMG_READ_VOLUMES;
    if (params->keep_u32 && !may_differ && is_unsigned && found.high <= UINT32_MAX)
        return GPUIMG_U32;
    if (!found.needs_double)
        return GPUIMG_F32;
    const bool keeps_wide = params->keep_u32 && params->keep_wide;
    if (keeps_wide && fmax(-found.low, found.high) < DOUBLE_LIMIT)
        return GPUIMG_F64;
    if (keeps_wide && is_unsigned)
        return GPUIMG_U64;
    gi_warn_of_rounding(&params->warnings);
    return GPUIMG_F32;
}

static gpuimg_status change_type(gpuimg_image *image, bool is_signed, double marker,
                                 gpuimg_type type, gpuimg_error *error)
{
    if (type == image->layout.type && (!gi_is_float(type) || isnan(marker)))
        return GPUIMG_OK;
    gpuimg_layout layout = image->layout;
    layout.type = type;
    layout.maxval = 0;
    gpuimg_image changed = *image;
    changed.layout = layout;
    if (gpuimg_type_size(type) != gpuimg_type_size(image->layout.type))
        GI_TRY(gpuimg_image_alloc(&layout, &changed, error));
    replace(image, is_signed, marker, NAN, &changed);
    if (changed.data != image->data)
        gpuimg_image_free(image);
    *image = changed;
    return GPUIMG_OK;
}

gpuimg_status gi_numbers_load(gpuimg_image *image, gi_encoding encoding, const double *no_data,
                              const gpuimg_read_params *params, gpuimg_error *error)
{
    const bool is_signed = encoding.kind == GI_SIGNED;
    double marker = no_data ? *no_data : NAN;
    if (image->layout.type == GPUIMG_F32)
        marker = (float)marker;
    const gpuimg_type type = choose_type(image, is_signed, marker, params);
    GI_TRY(change_type(image, is_signed, marker, type, error));

    const bool has_integers = encoding.kind != GI_FLOAT && image->layout.maxval == 0;
    if (!has_integers && !no_data)
        return GPUIMG_OK;
    GI_TRY(gi_metadata_attach(image, error));
    image->metadata->has_no_data = no_data != NULL;
    image->metadata->no_data = no_data ? *no_data : 0;
    if (has_integers) {
        const bool is_wide = encoding.bits == 32 || (encoding.bits == 64 && type != GPUIMG_F32);
        image->metadata->integers =
            (gi_integers){encoding.bits, is_signed, no_data || (is_wide && params->keep_u32)};
    }
    return GPUIMG_OK;
}

/* The unsigned type as wide as some integers; 0 if there is none. */
static gpuimg_type type_of_width(unsigned bits)
{
    static const gpuimg_type types[] = {GPUIMG_U8, GPUIMG_U16, GPUIMG_U32, GPUIMG_U64};
    for (size_t i = 0; i < GI_COUNT(types); i++)
        if (bits == 8 * gpuimg_type_size(types[i]))
            return types[i];
    return 0;
}

static bool fits(gi_integers integers, double low, double high)
{
    const double end = ldexp(1, (int)integers.bits - integers.is_signed);
    return low >= (integers.is_signed ? -end : 0) && high < end;
}

static gpuimg_status store_as(const gpuimg_image *image, gpuimg_type type, gi_stored *stored,
                              gpuimg_error *error)
{
    if (type == image->layout.type && !gi_is_float(type))
        return GPUIMG_OK;
    gpuimg_layout layout = image->layout;
    layout.type = type;
    GI_TRY(gpuimg_image_alloc(&layout, &stored->image, error));
    replace(image, false, NAN, stored->no_data, &stored->image);
    return GPUIMG_OK;
}

gpuimg_status gi_numbers_store(const gpuimg_image *image, bool can_mark, gi_stored *stored,
                               gpuimg_error *error)
{
    const gpuimg_metadata *metadata = gi_metadata_of(image);
    const gpuimg_type type = image->layout.type;
    const gpuimg_effect effect = gi_effect_on(image);
    *stored = (gi_stored){
        .image = {image->layout, image->data, image->stride},
        .encoding = gi_encoding_of(type),
        .has_no_data = can_mark && metadata->has_no_data &&
                       (gi_is_float(type) || effect <= GPUIMG_EFFECT_SELECTS),
        .no_data = metadata->no_data,
    };
    const gi_integers integers = metadata->integers;
    const bool may_restore = integers.is_restored && effect <= GPUIMG_EFFECT_SELECTS &&
                             image->layout.maxval == 0 && type_of_width(integers.bits);
    if (type == GPUIMG_C64 || (!may_restore && !(stored->has_no_data && gi_is_float(type))))
        return GPUIMG_OK;

    const double marker = stored->has_no_data ? stored->no_data : NAN;
    const struct survey found = survey(image, false, marker);
    const bool can_hold_missing = marker == floor(marker) && fits(integers, marker, marker);
    /* A double rounds the largest int64 up, out of its range. */
    const bool is_in_range =
        type == GPUIMG_U64 ? integers.bits == 64 : fits(integers, found.low, found.high);
    if (may_restore && !found.has_fraction && !found.has_marker && is_in_range &&
        (!found.has_missing || can_hold_missing)) {
        stored->encoding.kind = integers.is_signed ? GI_SIGNED : GI_UNSIGNED;
        stored->encoding.bits = integers.bits;
        return store_as(image, type_of_width(integers.bits), stored, error);
    }
    if (!stored->has_no_data || !gi_is_float(type))
        return GPUIMG_OK;

    /* NaN is the marker if a true result has the old one's value, or if a float cannot hold it. */
    const bool is_inexact = type == GPUIMG_F32 && (isinf((float)marker) != isinf(marker) ||
                                                   (integers.bits && (float)marker != marker));
    if (found.has_marker || is_inexact)
        stored->no_data = NAN;
    return found.has_missing ? store_as(image, type, stored, error) : GPUIMG_OK;
}
