#include "lines.h"

#include "console.h"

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

char *lines_next(const char *option)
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
    if (!value && isatty(STDIN_FILENO))
        console_prompt(NULL);
    free(line);
    console_restart();
    return value;
}
