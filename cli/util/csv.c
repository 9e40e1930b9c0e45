#include "util/csv.h"

#include "util/support.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A spreadsheet would run a cell that begins like a formula. */
static bool looks_like_formula(const char *text)
{
    return *text && strchr("=+-@\t\r", *text) && !equal(text, "-");
}

/* The only text that users choose is a path, and ./ before a relative one changes no meaning. */
static void put_text(FILE *stream, const char *text)
{
    const char *quote = strpbrk(text, ",\"\r\n") ? "\"" : "";
    fprintf(stream, "%s%s", quote, looks_like_formula(text) ? "./" : "");
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', stream);
        fputc(*text, stream);
    }
    fputs(quote, stream);
}

/* Returns whether the value is to follow. */
static bool begin_cell(struct csv *csv, const char *name)
{
    fputs(csv->has_cells ? "," : "", csv->stream);
    csv->has_cells = true;
    if (csv->is_header)
        put_text(csv->stream, name);
    return !csv->is_header;
}

void csv_text(struct csv *csv, const char *name, const char *text)
{
    if (begin_cell(csv, name) && text)
        put_text(csv->stream, text);
}

void csv_number(struct csv *csv, const char *name, double number)
{
    if (begin_cell(csv, name) && isfinite(number))
        print_number(csv->stream, number);
}

static void put_members(struct csv *csv, const gpuimg_field *field)
{
    const gpuimg_field *member = NULL;
    for (size_t i = 0; (member = gpuimg_record_at(field->record, i)); i++) {
        char *name = new_text("%s_%s", field->name, member->name);
        csv_number(csv, name, member->number);
        free(name);
    }
}

void csv_fields(struct csv *csv, const gpuimg_record *record)
{
    const gpuimg_field *field = NULL;
    for (size_t i = 0; (field = gpuimg_record_at(record, i)); i++) {
        if (field->type == GPUIMG_FIELD_RECORD)
            put_members(csv, field);
        else if (field->type == GPUIMG_FIELD_TEXT)
            csv_text(csv, field->name, field->text);
        else
            csv_number(csv, field->name, field->number);
    }
}

void csv_row(struct csv *csv, const gpuimg_table *table, size_t row)
{
    for (size_t i = 0; i < table->column_count; i++) {
        const gpuimg_column *column = &table->columns[i];
        if (!begin_cell(csv, column->name))
            continue;
        const void *value = gpuimg_column_at(column, row);
        if (column->type == GPUIMG_COLUMN_TEXT)
            put_text(csv->stream, value);
        else if (column->type == GPUIMG_COLUMN_INTEGER)
            fprintf(csv->stream, "%" PRId64, *(const int64_t *)value);
        else if (isfinite(*(const double *)value))
            print_number(csv->stream, *(const double *)value);
    }
}

void csv_end(struct csv *csv)
{
    fputc('\n', csv->stream);
}
