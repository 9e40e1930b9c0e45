#include "work.h"

#include "csv.h"
#include "json.h"
#include "serve/message.h"
#include "support.h"

#include <stdlib.h>

void order_free(struct order *order)
{
    gpuimg_data_release(order->input);
    free(order->live_value);
    *order = (struct order){0};
}

void product_free(struct product *product)
{
    gpuimg_data_release(product->data);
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

size_t data_bytes(const gpuimg_data *data)
{
    const gpuimg_content *content = gpuimg_data_content(data);
    return content->image.stride * content->image.layout.height * content->depth +
           sizeof(float[3]) * (2 * content->mesh.vertex_count + content->mesh.triangle_count) +
           sizeof(double) * content->table.row_count * content->table.column_count;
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
