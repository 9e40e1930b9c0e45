#include "serve/content.h"

#include "util/support.h"

#include <math.h>
#include <stdlib.h>

static void wire_samples(struct wire *wire, gpuimg_image *image, size_t *depth)
{
    gpuimg_layout *layout = &image->layout;
    wire_count(wire, depth, wire->size);
    wire_count(wire, &layout->height, wire->size / max_size(*depth, 1));
    const size_t rows = layout->height * *depth;
    wire_count(wire, &image->stride, wire->size / max_size(rows, 1));
    wire_count(wire, &layout->width, image->stride);
    layout->channels = wire_choice(wire, layout->channels, 4);
    layout->type = wire_choice(wire, layout->type, GPUIMG_C64);
    const size_t sample = gpuimg_type_size(layout->type);
    layout->maxval = wire_choice(wire, layout->maxval, sample > 2 ? 0 : (1U << 8 * sample) - 1);

    const size_t row = layout->width * layout->channels * sample;
    wire_require(wire, rows > 0 && row > 0 && row <= image->stride && image->stride % sample == 0);
    image->data = (void *)wire_block(wire, image->data, image->stride * rows, MESSAGE_ALIGNMENT);
}

static void wire_facts(struct wire *wire, gpuimg_content *content)
{
    wire_format(wire, &content->format);
    wire_count(wire, &content->channel, SIZE_MAX);
    wire_count(wire, &content->series, SIZE_MAX);
    content->effect = wire_choice(wire, content->effect, GPUIMG_EFFECT_MEASURES);
    wire_flag(wire, &content->holds_integers);
    wire_flag(wire, &content->has_data_band);
    wire_flag(wire, &content->is_multiband);
    wire_flag(wire, &content->has_new_spacing);
}

static void wire_point(struct wire *wire, double point[3])
{
    wire_bytes(wire, point, 3 * sizeof *point);
    wire_require(wire, isfinite(point[0]) && isfinite(point[1]) && isfinite(point[2]));
}

static void wire_geometry(struct wire *wire, gpuimg_volume *geometry)
{
    wire_point(wire, geometry->origin);
    for (size_t i = 0; i < 3; i++)
        wire_point(wire, geometry->axes[i]);
    WIRE_PLAIN(wire, geometry->unit);
    wire_require(wire, isfinite(geometry->unit) && geometry->unit >= 0);
    wire_flag(wire, &geometry->is_placed);
    wire_flag(wire, &geometry->is_molecular);
    wire_count(wire, &geometry->atom_count, wire->size / sizeof(gpuimg_atom));
    geometry->atoms = wire_block(wire, geometry->atoms, geometry->atom_count * sizeof(gpuimg_atom),
                                 _Alignof(gpuimg_atom));
}

/* A list of three numbers of `size` bytes for each item, or NULL. */
static const void *wire_triples(struct wire *wire, const void *list, size_t count, size_t size)
{
    return wire_choice(wire, list != NULL, true) ? wire_block(wire, list, 3 * size * count, size)
                                                 : NULL;
}

static void wire_mesh(struct wire *wire, gpuimg_host_mesh *mesh)
{
    wire_count(wire, &mesh->vertex_count, wire->size);
    wire_count(wire, &mesh->triangle_count, wire->size);
    mesh->positions = wire_triples(wire, mesh->positions, mesh->vertex_count, sizeof(float));
    mesh->normals = wire_triples(wire, mesh->normals, mesh->vertex_count, sizeof(float));
    mesh->colours = wire_triples(wire, mesh->colours, mesh->vertex_count, sizeof(uint8_t));
    mesh->triangles = wire_triples(wire, mesh->triangles, mesh->triangle_count, sizeof(uint32_t));
}

static gpuimg_column wire_column(struct wire *wire, gpuimg_column column, size_t rows)
{
    wire_name(wire, (char **)&column.name);
    column.type = wire_choice(wire, column.type, GPUIMG_COLUMN_TEXT);
    wire_count(wire, &column.stride, wire->size / max_size(rows, 1));
    const bool is_text = column.type == GPUIMG_COLUMN_TEXT;
    wire_require(wire, is_text ? column.stride > 0 : column.stride == sizeof(double));
    column.values = wire_block(wire, column.values, rows * column.stride, sizeof(double));
    for (size_t row = 0; is_text && row < rows && !wire->is_broken; row++)
        wire_require(wire, ((const char *)gpuimg_column_at(&column, row))[column.stride - 1] == 0);
    return column;
}

static void wire_table(struct wire *wire, gpuimg_table *table)
{
    wire_count(wire, &table->row_count, wire->size);
    wire_count(wire, &table->column_count, wire->size / sizeof(size_t));
    gpuimg_column *read = wire->buffer ? NULL : new_items(table->column_count, sizeof *read);
    table->columns = read ? read : table->columns;
    for (size_t i = 0; i < table->column_count; i++) {
        const gpuimg_column column = wire_column(wire, table->columns[i], table->row_count);
        if (read)
            read[i] = column;
    }
}

void wire_content(struct wire *wire, gpuimg_content *content)
{
    const gpuimg_kind kind = content->kind = wire_choice(wire, content->kind, GPUIMG_TABLE);
    if (kind == GPUIMG_IMAGE || kind == GPUIMG_VOLUME) {
        wire_samples(wire, &content->image, &content->depth);
        wire_facts(wire, content);
        wire_geometry(wire, &content->geometry);
        wire_require(wire, kind == GPUIMG_VOLUME || content->depth == 1);
    }
    if (kind == GPUIMG_MESH)
        wire_mesh(wire, &content->mesh);
    else if (kind == GPUIMG_TABLE)
        wire_table(wire, &content->table);
}

/* Several threads may write the same data, so each works on a copy of its content. */
void wire_data(struct wire *wire, gpuimg_data **data, const gpuimg_data *origin)
{
    gpuimg_content content = *gpuimg_data_content(wire->buffer ? *data : NULL);
    wire_content(wire, &content);
    if (wire->buffer)
        return;
    content.image.metadata = gpuimg_data_content(origin)->image.metadata;
    if (!wire->is_broken && content.kind != GPUIMG_NOTHING)
        wire_require(wire, gpuimg_data_create(&content, data, NULL) == GPUIMG_OK);
    free((void *)content.table.columns);
}
