#include "base/record.h"

#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"

#include <stdlib.h>
#include <string.h>

const gpuimg_field *gpuimg_record_at(const gpuimg_record *record, size_t index)
{
    return record && index < record->count ? &record->fields[index] : NULL;
}

const gpuimg_field *gpuimg_record_find(const gpuimg_record *record, const char *name)
{
    for (size_t i = 0; record && i < record->count; i++)
        if (strcmp(record->fields[i].name, name) == 0)
            return &record->fields[i];
    return NULL;
}

static void empty(gpuimg_field *field)
{
    free((void *)field->text);
    free((void *)field->list);
    if (field->record)
        free(field->record->fields);
    free((void *)field->record);
    *field = (gpuimg_field){.name = field->name};
}

/* The field of that name, emptied or new; NULL if memory runs out. */
static gpuimg_field *claim(gpuimg_record *record, const char *name)
{
    gpuimg_field *field = (gpuimg_field *)gpuimg_record_find(record, name);
    if (field) {
        empty(field);
        return field;
    }
    gpuimg_field *grown =
        gi_grow(record->fields, &record->capacity, record->count + 1, sizeof *grown);
    if (!grown)
        return NULL;
    record->fields = grown;
    grown[record->count] = (gpuimg_field){.name = name};
    return &grown[record->count++];
}

gpuimg_status gi_record_number(gpuimg_record *record, const char *name, double number,
                               gpuimg_error *error)
{
    gpuimg_field *field = claim(record, name);
    if (!field)
        return GI_NO_MEMORY(error);
    field->number = number;
    return GPUIMG_OK;
}

gpuimg_status gi_record_text(gpuimg_record *record, const char *name, const char *text,
                             gpuimg_error *error)
{
    gpuimg_field *field = claim(record, name);
    char *copy = field ? strdup(text) : NULL;
    if (!copy)
        return GI_NO_MEMORY(error);
    *field = (gpuimg_field){.name = name, .type = GPUIMG_FIELD_TEXT, .text = copy};
    return GPUIMG_OK;
}

gpuimg_status gi_record_list(gpuimg_record *record, const char *name, size_t rows, size_t columns,
                             double **list, gpuimg_error *error)
{
    gpuimg_field *field = claim(record, name);
    *list = field ? calloc(gi_max(rows, 1), columns * sizeof(double)) : NULL;
    if (!*list)
        return GI_NO_MEMORY(error);
    *field = (gpuimg_field){
        .name = name,
        .type = GPUIMG_FIELD_LIST,
        .list = *list,
        .rows = rows,
        .columns = columns,
    };
    return GPUIMG_OK;
}

gpuimg_status gi_record_nest(gpuimg_record *record, const char *name, gpuimg_record **inner,
                             gpuimg_error *error)
{
    gpuimg_field *field = claim(record, name);
    *inner = field ? calloc(1, sizeof **inner) : NULL;
    if (!*inner)
        return GI_NO_MEMORY(error);
    *field = (gpuimg_field){.name = name, .type = GPUIMG_FIELD_RECORD, .record = *inner};
    return GPUIMG_OK;
}

void gi_record_clear(gpuimg_record *record)
{
    for (size_t i = 0; i < record->count; i++)
        empty(&record->fields[i]);
    free(record->fields);
    *record = (gpuimg_record){0};
}
