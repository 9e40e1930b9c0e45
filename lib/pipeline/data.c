/* Making and releasing data. */
#include "pipeline/data.h"

#include "base/image.h"
#include "base/metadata.h"
#include "base/size.h"
#include "io/volume/calibration.h"

#include <stdlib.h>
#include <string.h>

gpuimg_image gi_content_samples(const gpuimg_content *content)
{
    gpuimg_image samples = content->image;
    samples.layout.height *= content->depth;
    return samples;
}

/* Returns false if memory runs out. */
static bool duplicate(const void **copy, const void *items, size_t count, size_t size)
{
    void *bytes = count > 0 ? calloc(count, size) : NULL;
    *copy = bytes ? memcpy(bytes, items, count * size) : NULL;
    return bytes || count == 0;
}

static gpuimg_status check_samples(gpuimg_content *content, gpuimg_error *error)
{
    gpuimg_layout *layout = &content->image.layout;
    if (content->kind == GPUIMG_IMAGE)
        content->depth = 1;
    if (content->array) {
        content->image = (gpuimg_image){*gpuimg_array_layout(content->array)};
        layout->height /= gi_max(content->depth, 1);
    }
    size_t rows = 0;
    if (!gi_checked_mul(layout->height, content->depth, &rows) || content->depth == 0 ||
        (content->array && rows != gpuimg_array_layout(content->array)->height))
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "the samples do not make %zu slices",
                       content->depth);
    const gpuimg_image samples = gi_content_samples(content);
    return content->array ? GPUIMG_OK : gi_image_check(&samples, error);
}

static gpuimg_status keep_samples(gpuimg_content *content, const gpuimg_content *given,
                                  gpuimg_error *error)
{
    gpuimg_image *image = &content->image;
    GI_TRY(check_samples(content, error));
    image->layout = gi_layout_normal(&image->layout);
    content->geometry.samples = NULL;
    content->geometry.slices = content->depth;
    if (!duplicate((const void **)&content->geometry.atoms, given->geometry.atoms,
                   given->geometry.atom_count, sizeof(gpuimg_atom)))
        return GI_NO_MEMORY(error);

    GI_TRY(gi_metadata_inherit(image, given->image.metadata, error));
    gpuimg_metadata_update(image->metadata, content->effect);
    content->holds_integers = gpuimg_image_holds_integers(image) ||
                              (content->holds_integers && content->effect < GPUIMG_EFFECT_REPLACES);
    content->has_data_band = gpuimg_image_has_data_band(image) ||
                             (content->has_data_band && gi_has_alpha(&image->layout));
    content->is_multiband =
        gpuimg_image_is_multiband(image) || (content->is_multiband && image->layout.channels > 2);
    if (content->has_new_spacing && content->kind == GPUIMG_IMAGE) {
        GI_TRY(gi_metadata_attach(image, error));
        image->metadata->pixel_size = gi_pixel_size_of(&content->geometry);
    }
    if (image->metadata) {
        content->channel = gpuimg_metadata_coordinate(image->metadata, GPUIMG_AXIS_CHANNEL).index;
        content->series = gpuimg_metadata_coordinate(image->metadata, GPUIMG_AXIS_SERIES).index;
    }
    return GPUIMG_OK;
}

static gpuimg_status copy_field(gpuimg_record *copy, const gpuimg_field *field, gpuimg_error *error)
{
    if (field->type == GPUIMG_FIELD_NUMBER)
        return gi_record_number(copy, field->name, field->number, error);
    if (field->type == GPUIMG_FIELD_TEXT)
        return gi_record_text(copy, field->name, field->text, error);
    if (field->type == GPUIMG_FIELD_LIST) {
        double *list = NULL;
        GI_TRY(gi_record_list(copy, field->name, field->rows, field->columns, &list, error));
        memcpy(list, field->list, field->rows * field->columns * sizeof *list);
        return GPUIMG_OK;
    }
    gpuimg_record *inner = NULL;
    GI_TRY(gi_record_nest(copy, field->name, &inner, error));
    const gpuimg_field *member = NULL;
    for (size_t i = 0; (member = gpuimg_record_at(field->record, i)); i++)
        GI_TRY(gi_record_number(inner, member->name, member->number, error));
    return GPUIMG_OK;
}

/* The values of the copy lie back to back, though the given ones may be members of structs. */
static gpuimg_status copy_column(gpuimg_column *copy, const gpuimg_column *column, size_t rows,
                                 gpuimg_error *error)
{
    const bool is_text = column->type == GPUIMG_COLUMN_TEXT;
    size_t size = is_text ? 1 : sizeof(double);
    for (size_t row = 0; is_text && row < rows; row++)
        size = gi_max(size, strlen(gpuimg_column_at(column, row)) + 1);
    char *values = calloc(rows + 1, size);
    *copy = (gpuimg_column){strdup(column->name), column->type, size, values};
    if (!copy->name || !values)
        return GI_NO_MEMORY(error);
    for (size_t row = 0; row < rows; row++) {
        const char *value = gpuimg_column_at(column, row);
        memcpy(values + row * size, value, is_text ? strlen(value) + 1 : size);
    }
    return GPUIMG_OK;
}

static gpuimg_status copy_table(gpuimg_table *copy, const gpuimg_table *table, gpuimg_error *error)
{
    gpuimg_column *columns = calloc(table->column_count + 1, sizeof *columns);
    if (!columns)
        return GI_NO_MEMORY(error);
    *copy = (gpuimg_table){table->row_count, table->column_count, columns};
    for (size_t i = 0; i < table->column_count; i++)
        GI_TRY(copy_column(&columns[i], &table->columns[i], table->row_count, error));
    return GPUIMG_OK;
}

static gpuimg_status fill(gpuimg_data *data, const gpuimg_content *given, gpuimg_error *error)
{
    if (gi_has_samples(given))
        return keep_samples(&data->content, given, error);
    if (given->kind == GPUIMG_TABLE)
        return copy_table(&data->content.table, &given->table, error);
    if (given->kind == GPUIMG_MESH)
        return GPUIMG_OK;
    if (given->kind != GPUIMG_RECORD)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "the content's kind is not set");
    data->content.record = &data->record;
    const gpuimg_field *field = NULL;
    for (size_t i = 0; (field = gpuimg_record_at(given->record, i)); i++)
        GI_TRY(copy_field(&data->record, field, error));
    return GPUIMG_OK;
}

gpuimg_status gpuimg_data_create(const gpuimg_content *content, gpuimg_data **data,
                                 gpuimg_error *error)
{
    gpuimg_content given;
    gi_params_copy(&given, sizeof given, content);
    gpuimg_data *made = *data = calloc(1, sizeof *made);
    if (!made) {
        if (given.release)
            given.release(given.user);
        return GI_NO_MEMORY(error);
    }

    atomic_init(&made->references, 1);
    made->content = given;
    made->content.size = sizeof given;
    made->content.image.metadata = NULL;
    made->content.geometry.atoms = NULL;
    made->content.table = (gpuimg_table){0};
    const gpuimg_mesh *mesh = &given.device_mesh;
    gpuimg_array *arrays[] = {given.array, mesh->positions, mesh->normals, mesh->colours,
                              mesh->triangles};
    for (size_t i = 0; i < GI_COUNT(arrays); i++)
        gpuimg_array_retain(arrays[i]);

    const gpuimg_status status = fill(made, &given, error);
    if (status != GPUIMG_OK) {
        gpuimg_data_release(made);
        *data = NULL;
    }
    return status;
}

gpuimg_status gi_data_adopt(gpuimg_content content, gpuimg_image *samples, gpuimg_data **data,
                            gpuimg_error *error)
{
    content.image = *samples;
    content.image.layout.height /= gi_max(content.depth, 1);
    content.array = NULL;
    content.release = NULL;
    const gpuimg_status status = gpuimg_data_create(&content, data, error);
    if (status == GPUIMG_OK) {
        (*data)->storage[0] = samples->storage;
        samples->storage = NULL;
    }
    gpuimg_image_free(samples);
    return status;
}

gpuimg_status gpuimg_data_take_image(gpuimg_image *image, const gpuimg_format *format,
                                     gpuimg_data **data, gpuimg_error *error)
{
    /* The resolution in other formats is that of a print, not of the scene. */
    gpuimg_content *content = GPUIMG_CONTENT(.kind = GPUIMG_IMAGE, .format = format);
    const gpuimg_metadata *metadata = gi_metadata_of(image);
    const gi_stack *stack = gi_stack_of(metadata);
    if (stack || format == gpuimg_format_find("tiff"))
        gi_calibrate(stack, gi_stack_series_of(stack, metadata->page), metadata->resolution,
                     &content->geometry);
    return gi_data_adopt(*content, image, data, error);
}

gpuimg_status gpuimg_data_take_volume(gpuimg_host_volume *volume, gpuimg_data **data,
                                      gpuimg_error *error)
{
    const gpuimg_content *content =
        GPUIMG_CONTENT(.kind = GPUIMG_VOLUME, .depth = volume->volume.slices,
                       .geometry = volume->volume);
    const gpuimg_status status = gi_data_adopt(*content, &volume->samples, data, error);
    gpuimg_host_volume_free(volume);
    return status;
}

gpuimg_status gpuimg_reader_next_data(gpuimg_reader *reader, gpuimg_data **data,
                                      gpuimg_error *error)
{
    gpuimg_host_volume next = {0};
    *data = NULL;
    if (!gpuimg_reader_has_volumes(reader)) {
        GI_TRY(gpuimg_reader_next(reader, &next.samples, error));
        return next.samples.data ? gpuimg_data_take_image(&next.samples,
                                                          gpuimg_reader_format(reader), data, error)
                                 : GPUIMG_OK;
    }
    GI_TRY(gpuimg_reader_next_volume(reader, &next, error));
    if (!next.samples.data)
        return GPUIMG_OK;
    GI_TRY(gpuimg_data_take_volume(&next, data, error));
    (*data)->content.format = gpuimg_reader_format(reader);
    return GPUIMG_OK;
}

static void release_source(void *source)
{
    gpuimg_data_release(source);
}

gpuimg_status gi_data_share(gpuimg_data *source, gpuimg_content content, gpuimg_data **data,
                            gpuimg_error *error)
{
    content.release = release_source;
    content.user = gpuimg_data_retain(source);
    return gpuimg_data_create(&content, data, error);
}

const gpuimg_content *gpuimg_data_content(const gpuimg_data *data)
{
    static const gpuimg_content nothing = {.size = sizeof nothing};
    return data ? &data->content : &nothing;
}

gpuimg_data *gpuimg_data_retain(gpuimg_data *data)
{
    if (data)
        atomic_fetch_add(&data->references, 1);
    return data;
}

void gpuimg_data_release(gpuimg_data *data)
{
    if (!data || atomic_fetch_sub(&data->references, 1) > 1)
        return;
    const gpuimg_content *content = &data->content;
    const gpuimg_mesh *mesh = &content->device_mesh;
    gpuimg_array *arrays[] = {content->array, mesh->positions, mesh->normals, mesh->colours,
                              mesh->triangles};
    for (size_t i = 0; i < GI_COUNT(arrays); i++)
        gpuimg_array_release(arrays[i]);
    for (size_t i = 0; i < GI_COUNT(data->storage); i++)
        gpuimg_image_free(&(gpuimg_image){.storage = data->storage[i]});
    for (size_t i = 0; i < content->table.column_count; i++) {
        free((void *)content->table.columns[i].name);
        free((void *)content->table.columns[i].values);
    }
    free((void *)content->table.columns);
    free((void *)content->geometry.atoms);
    gi_metadata_destroy(content->image.metadata);
    gi_record_clear(&data->record);
    if (content->release)
        content->release(content->user);
    free(data);
}
