#include "plan/template.h"

#include "util/failure.h"
#include "util/path.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum field {
    FIELD_STEM,
    FIELD_NAME,
    FIELD_DIR,
    FIELD_INDEX,
    FIELD_FRAME,
    FIELD_UNKNOWN,
    PLAIN_CHARACTER,
};

/* Takes one field or one character from the front of `*text`. */
static enum field take_piece(const char **text)
{
    static const char *const fields[] = {"{stem}", "{name}", "{dir}", "{index}", "{frame}"};
    const char *start = *text;
    const size_t letters = strcspn(start + 1, "{}/");
    if (start[0] != '{' || !isalpha((unsigned char)start[1]) || start[letters + 1] != '}') {
        *text += start[0] == '{' && start[1] == '{' ? 2 : 1;
        return PLAIN_CHARACTER;
    }
    *text += letters + 2;
    for (size_t i = 0; i < COUNT(fields); i++)
        if (strncmp(start, fields[i], letters + 2) == 0)
            return (enum field)i;
    return FIELD_UNKNOWN;
}

gpuimg_status template_check(const char *template, struct template_facts *facts,
                             gpuimg_error *error)
{
    *facts = (struct template_facts){0};
    for (const char *rest = template; *rest;) {
        const char *start = rest;
        const enum field field = take_piece(&rest);
        if (field == FIELD_UNKNOWN)
            return MISUSE(error,
                          "unknown field %.*s; use {stem}, {name}, {dir}, {index} or {frame}, "
                          "or {{ for a plain brace",
                          (int)(rest - start), start);
        facts->names_input |= field < FIELD_FRAME;
        facts->names_frame |= field == FIELD_FRAME;
    }
    return GPUIMG_OK;
}

/* The caller frees it. A folder of slices may have been named with a slash at its end. */
static char *plain_path(const struct input *input)
{
    const char *path = input->path ? input->path : "image";
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    return path_is_stdin(path) ? new_text("stdin") : new_text("%.*s", (int)length, path);
}

/* "homo.cube.gz" loses both extensions. */
static void print_stem(FILE *stream, const char *name)
{
    const char *suffix = path_suffix(name);
    char *stem = new_text("%.*s", (int)(suffix - name), name);
    if (strcasecmp(suffix, ".gz") == 0)
        stem[path_suffix(stem) - stem] = '\0';
    fputs(stem, stream);
    free(stem);
}

static void print_field(FILE *stream, enum field field, const struct input *input, size_t frame)
{
    char *path = plain_path(input);
    const char *name = path_name(path);

    if (field == FIELD_STEM)
        print_stem(stream, name);
    else if (field == FIELD_NAME)
        fputs(name, stream);
    else if (field == FIELD_DIR && name == path)
        fputc('.', stream);
    else if (field == FIELD_DIR)
        fprintf(stream, "%.*s", (int)(name - 1 - path), path);
    else
        fprintf(stream, "%04zu", field == FIELD_INDEX ? input->index : frame);
    free(path);
}

char *template_fill(const char *template, const struct input *input, size_t frame)
{
    struct builder builder;
    FILE *stream = builder_begin(&builder);
    for (const char *rest = template; *rest;) {
        const char first = *rest;
        const enum field field = take_piece(&rest);
        if (field == PLAIN_CHARACTER)
            fputc(first, stream);
        else
            print_field(stream, field, input, frame);
    }
    return builder_end(&builder);
}
