#include "work.h"

#include "csv.h"
#include "json.h"
#include "pins.h"
#include "serve/message.h"
#include "support.h"

#include <stdlib.h>

void order_free(struct order *order)
{
    gpuimg_host_volume_free(&order->input);
    free(order->live_value);
    pin_return(order->pin);
    *order = (struct order){0};
}

void product_free(struct product *product)
{
    for (size_t i = 0; i < MOST_ARRAYS; i++)
        gpuimg_image_free(&product->arrays[i]);
    pin_return(product->pin);
    if (product->message) {
        message_free(product->message);
    } else {
        free(product->record.json);
        free(product->record.csv_names);
        free(product->record.csv_values);
        free(product->part);
        free(product->figures);
        free(product->warnings);
    }
    *product = (struct product){0};
}

size_t image_bytes(const gpuimg_image *image)
{
    return image->stride * image->layout.height;
}

gpuimg_host_mesh product_mesh(const struct product *product)
{
    const gpuimg_image *lists = product->arrays;
    return (gpuimg_host_mesh){
        .vertex_count = lists[MESH_POSITIONS].layout.width,
        .triangle_count = lists[MESH_TRIANGLES].layout.width,
        .positions = lists[MESH_POSITIONS].data,
        .normals = lists[MESH_NORMALS].data,
        .colours = lists[MESH_COLOURS].data,
        .triangles = lists[MESH_TRIANGLES].data,
    };
}

static char *cells_of(const gpuimg_record *record, bool is_header)
{
    struct builder builder;
    csv_fields(&(struct csv){builder_begin(&builder), is_header, .has_cells = true}, record);
    return builder_end(&builder);
}

struct fields fields_of(const gpuimg_record *record, bool is_row)
{
    struct builder builder;
    struct json json = {.stream = builder_begin(&builder)};
    const gpuimg_field *field = NULL;
    for (size_t i = 0; (field = gpuimg_record_at(record, i)); i++)
        json_field(&json, field);
    return (struct fields){
        .json = builder_end(&builder),
        .csv_names = is_row ? cells_of(record, true) : NULL,
        .csv_values = is_row ? cells_of(record, false) : NULL,
    };
}
