#include "exec/work.h"

#include "util/csv.h"
#include "util/json.h"
#include "util/support.h"

#include <stdlib.h>

void work_item_free(struct work_item *work)
{
    gpuimg_data_release(work->input);
    free(work->live_value);
    side_inputs_free(&work->sides);
    *work = (struct work_item){0};
}

void work_result_free(struct work_result *result)
{
    gpuimg_data_release(result->data);
    if (result->storage) {
        result->free_storage(result->storage);
    } else {
        free(result->record.json);
        free(result->record.csv_names);
        free(result->record.csv_values);
        free(result->part);
        free(result->figures);
        free(result->warnings);
    }
    *result = (struct work_result){0};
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
