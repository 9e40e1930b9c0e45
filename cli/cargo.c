#include "cargo.h"

#include "failure.h"
#include "route.h"

const gpuimg_layout *cargo_layout(const struct cargo *cargo)
{
    return cargo->array ? gpuimg_array_layout(cargo->array) : &cargo->image.layout;
}

gpuimg_status fetch_array(const gpuimg_array *array, gpuimg_image *image, gpuimg_error *error)
{
    TRY(gpuimg_image_alloc(gpuimg_array_layout(array), image, error));
    return gpuimg_array_download(array, image, error);
}

gpuimg_status cargo_fetch(struct cargo *cargo, gpuimg_error *error)
{
    if (cargo->array)
        TRY(fetch_array(cargo->array, &cargo->image, error));
    gpuimg_array_release(cargo->array);
    cargo->array = NULL;
    return GPUIMG_OK;
}

static gpuimg_status convert_where_it_is(struct cargo *cargo, const gpuimg_convert_params *params,
                                         gpuimg_error *error)
{
    gpuimg_array *array = NULL;
    gpuimg_image image = {0};
    TRY(cargo->array ? gpuimg_array_convert(cargo->array, params, &array, error)
                     : gpuimg_image_convert(&cargo->image, params, &image, error));
    cargo_drop(cargo);
    cargo->array = array;
    cargo->image = image;
    return GPUIMG_OK;
}

void cargo_update(struct cargo *cargo, gpuimg_effect effect)
{
    cargo->effect = effect > cargo->effect ? effect : cargo->effect;
    cargo->holds_integers &= cargo->effect != GPUIMG_EFFECT_REPLACES;
}

gpuimg_convert_params cargo_conversion(const struct cargo *cargo, gpuimg_convert_params params)
{
    params.holds_integers = cargo->holds_integers;
    params.has_data_band = cargo->info.has_data_band;
    return params;
}

static bool has_no_white(const struct cargo *cargo)
{
    const gpuimg_type type = cargo_layout(cargo)->type;
    return cargo->holds_integers || type == GPUIMG_U32 || type == GPUIMG_U64;
}

/* Call it before the conversion. */
static void note_conversion(struct cargo *cargo, const gpuimg_convert_params *params)
{
    const gpuimg_layout *layout = cargo_layout(cargo);
    const gpuimg_layout result = params->type ? (gpuimg_layout){.type = params->type} : *layout;
    const bool keeps_values = params->keep_values || has_no_white(cargo) ||
                              result.type == GPUIMG_U32 ||
                              gpuimg_full_scale(&result) == gpuimg_full_scale(layout);
    cargo->holds_integers =
        has_no_white(cargo) && (result.type == GPUIMG_F32 || result.type == GPUIMG_F64);
    cargo_update(cargo, keeps_values && params->low == params->high ? GPUIMG_EFFECT_KEEPS_UNITS
                                                                    : GPUIMG_EFFECT_REPLACES);
}

gpuimg_status cargo_convert(struct cargo *cargo, const gpuimg_convert_params *params,
                            gpuimg_error *error)
{
    if (params->size == 0)
        return GPUIMG_OK;
    gpuimg_convert_params own = cargo_conversion(cargo, *params);
    own.warnings = cargo->warnings;
    note_conversion(cargo, params);
    const gpuimg_status status = convert_where_it_is(cargo, &own, error);
    if (status != GPUIMG_ERROR_DEVICE || !gpuimg_device_lacked_memory(cargo->device))
        return status;
    TRY(cargo_fetch(cargo, error));
    return convert_where_it_is(cargo, &own, error);
}

/* PNG has no maxval, apart from those of grey in 1, 2 and 4 bits. */
static bool png_rescales(const gpuimg_layout *layout, bool keep_values)
{
    const double white = gpuimg_full_scale(layout);
    const bool is_packed = layout->channels == 1 && (white == 1 || white == 3 || white == 15);
    return white != gpuimg_full_scale(&(gpuimg_layout){.type = layout->type}) &&
           (keep_values || !is_packed);
}

gpuimg_status cargo_pass_on(struct cargo *cargo, const gpuimg_read_params *params, bool keep_values,
                            gpuimg_error *error)
{
    const gpuimg_layout *layout = cargo_layout(cargo);
    cargo->format = route_default_format(cargo->format, layout->type);
    if (params->keep_wide && has_no_white(cargo))
        return GPUIMG_OK;
    if (layout->type == GPUIMG_U32 && !params->keep_u32)
        return cargo_convert(cargo, GPUIMG_CONVERT_PARAMS(.type = GPUIMG_F32), error);
    if (layout->type == GPUIMG_F64 && (cargo->format->is_pnm || !params->keep_f64))
        return cargo_convert(cargo, GPUIMG_CONVERT_PARAMS(.type = GPUIMG_F32), error);
    if (!cargo->format->is_pnm && png_rescales(layout, keep_values))
        return cargo_convert(
            cargo, GPUIMG_CONVERT_PARAMS(.type = layout->type, .keep_values = keep_values), error);
    return GPUIMG_OK;
}

void cargo_drop(struct cargo *cargo)
{
    gpuimg_array_release(cargo->array);
    cargo->array = NULL;
    gpuimg_image_free(&cargo->image);
}
