/* Moving data between the host and a device, and converting it where it lies. */
#include "pipeline/data.h"

#include "base/image.h"
#include "base/metadata.h"
#include "base/size.h"
#include "job/job.h"

#include <gpuimg/parallel.h>

#include <string.h>

/* Ends a call that has made `result` from `*data`. */
static gpuimg_status replace(gpuimg_data **data, gpuimg_data *result, gpuimg_status status)
{
    gpuimg_data_release(status == GPUIMG_OK ? *data : result);
    if (status == GPUIMG_OK)
        *data = result;
    return status;
}

/* Takes over the array. */
static gpuimg_status replace_by_array(gpuimg_data **data, gpuimg_content content,
                                      gpuimg_array *array, gpuimg_error *error)
{
    gpuimg_data *result = NULL;
    content.array = array;
    content.release = NULL;
    const gpuimg_status status = gpuimg_data_create(&content, &result, error);
    gpuimg_array_release(array);
    return replace(data, result, status);
}

/* Takes over the image. */
static gpuimg_status replace_by_image(gpuimg_data **data, gpuimg_content content,
                                      gpuimg_image *samples, gpuimg_error *error)
{
    gpuimg_data *result = NULL;
    const gpuimg_status status = gi_data_adopt(content, samples, &result, error);
    return replace(data, result, status);
}

gpuimg_status gi_data_view(const gpuimg_data *data, gpuimg_image *view, gpuimg_error *error)
{
    const gpuimg_content *content = gpuimg_data_content(data);
    if (!gi_has_samples(content))
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "the data is no image or volume");
    *view = gi_content_samples(content);
    if (content->array)
        GI_TRY(gpuimg_array_view(content->array, view, error));
    view->metadata = content->image.metadata;
    return GPUIMG_OK;
}

gpuimg_status gpuimg_data_upload(gpuimg_data **data, gpuimg_device *device, gpuimg_error *error)
{
    const gpuimg_content *content = gpuimg_data_content(*data);
    if (!gi_has_samples(content) || (content->array && gi_array_device(content->array) == device))
        return GPUIMG_OK;
    gpuimg_image samples;
    gpuimg_array *array = NULL;
    GI_TRY(gi_data_view(*data, &samples, error));
    GI_TRY(gpuimg_array_upload(device, &samples, &array, error));
    return replace_by_array(data, *content, array, error);
}

/* The caller frees the image, even after a failure. */
static gpuimg_status download_array(const gpuimg_array *array, gpuimg_image *image,
                                    gpuimg_error *error)
{
    gi_array_prepare_download(array);
    GI_TRY(gpuimg_image_alloc(gpuimg_array_layout(array), image, error));
    return gpuimg_array_download(array, image, error);
}

static gpuimg_status download_mesh(const gpuimg_mesh *mesh, gpuimg_data *result,
                                   gpuimg_error *error)
{
    const gpuimg_array *arrays[] = {mesh->positions, mesh->normals, mesh->colours, mesh->triangles};
    gpuimg_image lists[GI_COUNT(arrays)] = {0};
    for (size_t i = 0; i < GI_COUNT(arrays); i++) {
        const gpuimg_status status =
            arrays[i] ? download_array(arrays[i], &lists[i], error) : GPUIMG_OK;
        result->storage[i] = lists[i].storage;
        GI_TRY(status);
    }
    result->content.mesh =
        (gpuimg_host_mesh){lists[0].layout.width, lists[3].layout.width, lists[0].data,
                           lists[1].data,         lists[2].data,         lists[3].data};
    return GPUIMG_OK;
}

gpuimg_status gpuimg_data_download(gpuimg_data **data, gpuimg_error *error)
{
    const gpuimg_content *content = gpuimg_data_content(*data);
    if (content->device_mesh.positions) {
        gpuimg_data *result = NULL;
        GI_TRY(gpuimg_data_create(GPUIMG_CONTENT(.kind = GPUIMG_MESH), &result, error));
        return replace(data, result, download_mesh(&content->device_mesh, result, error));
    }
    if (!content->array)
        return GPUIMG_OK;
    gpuimg_image samples = {0};
    gpuimg_status status = download_array(content->array, &samples, error);
    if (status == GPUIMG_OK)
        status = gi_metadata_inherit(&samples, content->image.metadata, error);
    if (status == GPUIMG_OK)
        return replace_by_image(data, *content, &samples, error);
    gpuimg_image_free(&samples);
    return status;
}

gpuimg_status gpuimg_data_copy_to(const gpuimg_data *data, const gpuimg_image *image,
                                  gpuimg_error *error)
{
    const gpuimg_content *content = gpuimg_data_content(data);
    const gpuimg_image samples = gi_content_samples(content);
    GI_TRY(gi_image_check(image, error));
    if (!gi_same_storage(&samples.layout, &image->layout))
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "the result needs an image of %zux%zu with %u channel%s of %s samples",
                       samples.layout.width, samples.layout.height, samples.layout.channels,
                       samples.layout.channels == 1 ? "" : "s", gi_type_name(samples.layout.type));
    if (content->array)
        return gpuimg_array_download(content->array, image, error);
    for (size_t y = 0; y < image->layout.height; y++)
        memmove(gi_row(image, y), gi_row(&samples, y), gi_row_bytes(&image->layout));
    return GPUIMG_OK;
}

/* What is known of the samples after a conversion. */
static gpuimg_content converted(gpuimg_content content, const gpuimg_convert_params *params)
{
    const gpuimg_layout *source = &content.image.layout;
    const gpuimg_layout result = params->type ? (gpuimg_layout){.type = params->type} : *source;
    const bool keeps_values = params->keep_values || gi_has_no_white(&content) ||
                              result.type == GPUIMG_U32 ||
                              gpuimg_full_scale(&result) == gpuimg_full_scale(source);
    content.holds_integers = gi_has_no_white(&content) && gi_is_float(result.type);
    if ((!keeps_values || params->low != params->high) && content.effect < GPUIMG_EFFECT_REPLACES)
        content.effect = GPUIMG_EFFECT_REPLACES;
    else if (content.effect < GPUIMG_EFFECT_KEEPS_UNITS)
        content.effect = GPUIMG_EFFECT_KEEPS_UNITS;
    return content;
}

gpuimg_status gpuimg_data_convert(gpuimg_data **data, const gpuimg_convert_params *params,
                                  gpuimg_error *error)
{
    const gpuimg_content *content = gpuimg_data_content(*data);
    if (!params || !gi_has_samples(content))
        return GPUIMG_OK;
    gpuimg_convert_params own;
    gi_params_copy(&own, sizeof own, params);
    own.size = sizeof own;
    own.holds_integers |= content->holds_integers;
    own.has_data_band |= content->has_data_band;

    /* Only the host's conversion heeds the metadata, and brings it up to date. */
    if (content->array && !content->image.metadata) {
        gpuimg_array *array = NULL;
        const gpuimg_status status = gpuimg_array_convert(content->array, &own, &array, error);
        if (status == GPUIMG_OK)
            return replace_by_array(data, converted(*content, &own), array, error);
        if (status != GPUIMG_ERROR_DEVICE ||
            !gpuimg_device_lacked_memory(gi_array_device(content->array)))
            return status;
    }
    gpuimg_image samples;
    gpuimg_image result;
    GI_TRY(gi_data_view(*data, &samples, error));
    GI_TRY(gpuimg_image_convert(&samples, &own, &result, error));
    gpuimg_content facts = converted(*content, &own);
    if (result.metadata)
        facts.effect = gi_effect_on(&result);
    return replace_by_image(data, facts, &result, error);
}

gpuimg_status gpuimg_job_set_data(gpuimg_job *job, const char *option, const char *name,
                                  const gpuimg_data *data, gpuimg_error *error)
{
    gpuimg_image samples;
    GI_TRY(gi_data_view(data, &samples, error));
    const bool is_volume = data->content.kind == GPUIMG_VOLUME;
    return gi_job_set_side(job, option, name, &samples, is_volume ? &data->content.geometry : NULL,
                           error);
}
