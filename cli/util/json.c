#include "util/json.h"

#include "util/support.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The bytes in the character at `text`, or 0 if they are not valid UTF-8. */
static size_t character_length(const unsigned char *text)
{
    static const uint32_t first_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text[0] < 0x80)
        return 1;
    if (text[0] < 0xc0 || text[0] >= 0xf8)
        return 0;

    const size_t length = 2U + (text[0] >= 0xe0) + (text[0] >= 0xf0);
    uint32_t code = text[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < first_of_length[length] || code > 0x10ffff || is_surrogate ? 0 : length;
}

static void put_string(FILE *stream, const char *text)
{
    fputc('"', stream);
    for (const unsigned char *c = (const unsigned char *)text; *c;) {
        const size_t length = character_length(c);
        if (length == 0)
            fputs("\\ufffd", stream);
        else if (*c == '"' || *c == '\\')
            fprintf(stream, "\\%c", *c);
        else if (*c < ' ' || *c == 0x7f)
            fprintf(stream, "\\u%04x", *c);
        else
            fwrite(c, 1, length, stream);
        c += length ? length : 1;
    }
    fputc('"', stream);
}

static void put_number(FILE *stream, double number)
{
    if (isfinite(number))
        print_number(stream, number);
    else
        fputs("null", stream);
}

static void put_row(FILE *stream, const double *numbers, size_t count)
{
    fputc('[', stream);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? "," : "", stream);
        put_number(stream, numbers[i]);
    }
    fputc(']', stream);
}

static void put_name(struct json *json, const char *name)
{
    fputs(json->has_members ? ", " : "", json->stream);
    put_string(json->stream, name);
    fputs(": ", json->stream);
    json->has_members = true;
}

static void put_list(struct json *json, const gpuimg_field *field)
{
    put_name(json, field->name);
    if (field->columns == 1) {
        put_row(json->stream, field->list, field->rows);
        return;
    }
    fputc('[', json->stream);
    for (size_t row = 0; row < field->rows; row++) {
        fputs(row ? "," : "", json->stream);
        put_row(json->stream, field->list + row * field->columns, field->columns);
    }
    fputc(']', json->stream);
}

static void put_record(struct json *json, const gpuimg_field *field)
{
    put_name(json, field->name);
    const gpuimg_field *member = gpuimg_record_at(field->record, 0);
    if (!member || isnan(member->number)) {
        fputs("null", json->stream);
        return;
    }
    struct json inner = json_begin(json->stream);
    for (size_t i = 0; (member = gpuimg_record_at(field->record, i)); i++)
        json_number(&inner, member->name, member->number);
    fputc('}', json->stream);
}

struct json json_begin(FILE *stream)
{
    fputc('{', stream);
    return (struct json){.stream = stream};
}

void json_text(struct json *json, const char *name, const char *text)
{
    put_name(json, name);
    if (text)
        put_string(json->stream, text);
    else
        fputs("null", json->stream);
}

void json_number(struct json *json, const char *name, double number)
{
    put_name(json, name);
    put_number(json->stream, number);
}

void json_flag(struct json *json, const char *name, bool flag)
{
    put_name(json, name);
    fputs(flag ? "true" : "false", json->stream);
}

void json_lines(struct json *json, const char *name, const char *lines)
{
    put_name(json, name);
    fputc('[', json->stream);
    for (const char *rest = lines; rest && *rest;) {
        const size_t length = strcspn(rest, "\n");
        char *line = new_text("%.*s", (int)length, rest);
        fputs(rest == lines ? "" : ", ", json->stream);
        put_string(json->stream, line);
        free(line);
        rest += length + (rest[length] != '\0');
    }
    fputc(']', json->stream);
}

void json_field(struct json *json, const gpuimg_field *field)
{
    if (field->type == GPUIMG_FIELD_NUMBER)
        json_number(json, field->name, field->number);
    else if (field->type == GPUIMG_FIELD_TEXT)
        json_text(json, field->name, field->text);
    else if (field->type == GPUIMG_FIELD_LIST)
        put_list(json, field);
    else
        put_record(json, field);
}

void json_row(struct json *json, const gpuimg_table *table, size_t row)
{
    for (size_t i = 0; i < table->column_count; i++) {
        const gpuimg_column *column = &table->columns[i];
        const void *value = gpuimg_column_at(column, row);
        put_name(json, column->name);
        if (column->type == GPUIMG_COLUMN_TEXT)
            put_string(json->stream, value);
        else if (column->type == GPUIMG_COLUMN_NUMBER)
            put_number(json->stream, *(const double *)value);
        else
            fprintf(json->stream, "%" PRId64, *(const int64_t *)value);
    }
}

void json_members(struct json *json, const char *members)
{
    if (!members || !*members)
        return;
    fprintf(json->stream, "%s%s", json->has_members ? ", " : "", members);
    json->has_members = true;
}

void json_end(struct json *json)
{
    fputs("}\n", json->stream);
}
