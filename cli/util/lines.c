#include "util/lines.h"

#include "util/console.h"
#include "util/failure.h"
#include "util/path.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char byte_order_mark[] = "\xef\xbb\xbf";

/* A NUL would hide the rest of the line from whoever parses it, so it is made visible. */
static char *trimmed(char *line, size_t length)
{
    for (char *nul = NULL; (nul = memchr(line, '\0', length));)
        *nul = '?';
    while (length > 0 && isspace((unsigned char)line[length - 1]))
        line[--length] = '\0';
    if (strncmp(line, byte_order_mark, strlen(byte_order_mark)) == 0)
        line += strlen(byte_order_mark);
    return line + strspn(line, " \t");
}

gpuimg_status lines_next(const char *option, char **result, gpuimg_error *error)
{
    char *line = NULL;
    char *value = NULL;
    size_t capacity = 0;
    for (ssize_t length = 0; !value && length >= 0;) {
        if (isatty(STDIN_FILENO))
            console_prompt(option);
        length = getline(&line, &capacity, stdin);
        const char *text = length < 0 ? "" : trimmed(line, (size_t)length);
        value = *text ? new_text("%s", text) : NULL;
    }
    const gpuimg_status status = value || feof(stdin) ? GPUIMG_OK : SYSTEM_FAILURE(error, "read");
    if (!value && isatty(STDIN_FILENO))
        console_prompt(NULL);
    free(line);
    console_restart();
    *result = value;
    return prefix_error("standard input", status, error);
}

/* What an editor leaves around names is dropped, unless there is a file of just that name. */
static void add_typed_names(struct strings *paths, char *line)
{
    char *whole = new_text("%s", line);
    const bool is_bare = !strchr(whole, '\r') && equal(trimmed(line, strlen(line)), whole);
    if (*whole && (is_bare || access(whole, F_OK) == 0)) {
        strings_add(paths, whole);
        return;
    }
    free(whole);
    for (char *part = NULL; (part = strsep(&line, "\r"));) {
        const char *name = trimmed(part, strlen(part));
        if (*name)
            strings_add(paths, new_text("%s", name));
    }
}

static gpuimg_status add_names(struct strings *paths, char *line, size_t length, char separator,
                               gpuimg_error *error)
{
    if (separator == '\0') {
        if (*line)
            strings_add(paths, new_text("%s", line));
        return GPUIMG_OK;
    }
    if (strspn(line, "\xfe\xff") >= 2)
        return FAIL(error, GPUIMG_ERROR_INPUT, "is UTF-16 text; save it as UTF-8");
    if (strlen(line) < length)
        return FAIL(error, GPUIMG_ERROR_INPUT, "holds NUL bytes; add -0 if they end its names");
    length -= line[length - 1] == '\n';
    length -= length > 0 && line[length - 1] == '\r';
    line[length] = '\0';
    add_typed_names(paths, line);
    return GPUIMG_OK;
}

gpuimg_status lines_read_names(const char *path, char separator, struct strings *paths,
                               gpuimg_error *error)
{
    FILE *list = path_is_stdin(path) ? stdin : fopen(path, "re");
    if (!list)
        return SYSTEM_FAILURE(error, "open it");

    char *line = NULL;
    size_t capacity = 0;
    ssize_t length = 0;
    gpuimg_status status = GPUIMG_OK;
    while (status == GPUIMG_OK && (length = getdelim(&line, &capacity, separator, list)) > 0)
        status = add_names(paths, line, (size_t)length, separator, error);
    if (status == GPUIMG_OK && !feof(list))
        status = SYSTEM_FAILURE(error, "read");
    free(line);
    if (!path_is_stdin(path))
        fclose(list);
    return status;
}
