/* Writes JSON objects, one a line. */
#ifndef CLI_UTIL_JSON_H
#define CLI_UTIL_JSON_H

#include <gpuimg/value.h>

#include <stdio.h>

struct json {
    FILE *stream;
    bool has_members;
};

struct json json_begin(FILE *stream);

/* NULL becomes null, and each byte that is not part of valid UTF-8 becomes U+FFFD. */
void json_text(struct json *json, const char *name, const char *text);

/* Reads back as the same double. NaN and the infinities become null. */
void json_number(struct json *json, const char *name, double number);

void json_flag(struct json *json, const char *name, bool flag);

/* A list of texts from a string with one on each line. NULL is an empty list. */
void json_lines(struct json *json, const char *name, const char *lines);

void json_field(struct json *json, const gpuimg_field *field);

/* Adds a member for each column. */
void json_row(struct json *json, const gpuimg_table *table, size_t row);

/* Adds what these functions wrote elsewhere, without json_begin and json_end. It may be NULL. */
void json_members(struct json *json, const char *members);

void json_end(struct json *json);

#endif
