#include "expr/text.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

/* Characters to quote before a fault, and in all. With the dots they fit a line of 80. */
enum {
    LEAD = 50,
    SHOWN = 70,
};

size_t gi_character_size(const char *character)
{
    const unsigned char *bytes = (const unsigned char *)character;
    const size_t size = bytes[0] < 0xc2 || bytes[0] > 0xf4 ? 1
                        : bytes[0] < 0xe0                  ? 2
                        : bytes[0] < 0xf0                  ? 3
                                                           : 4;
    for (size_t i = 1; i < size; i++)
        if ((bytes[i] & 0xc0) != 0x80)
            return 1;
    return size;
}

/* Control characters would steer the terminal, and stray bytes are no characters. */
static int quote_character(char *line, const char *character)
{
    const unsigned char first = (unsigned char)character[0];
    const size_t size = gi_character_size(character);
    if (first < ' ' || first == 0x7f || (first == 0xc2 && (unsigned char)character[1] < 0xa0))
        return sprintf(line, " ");
    return size == 1 && first > 0x7f ? sprintf(line, "?")
                                     : sprintf(line, "%.*s", (int)size, character);
}

static void quote(const char *characters, size_t column, gi_excerpt *excerpt)
{
    const size_t skipped = column >= SHOWN ? column - LEAD : 0;
    const char *dots = skipped ? "..." : "";
    char *line = excerpt->lines + sprintf(excerpt->lines, "%s", dots);
    for (size_t i = 0; *characters && i < skipped + SHOWN; i++) {
        if (i >= skipped)
            line += quote_character(line, characters);
        characters += gi_character_size(characters);
    }
    sprintf(line, "%s\n%*s^", *characters ? "..." : "", (int)(skipped ? 3 + LEAD : column), "");
}

void gi_text_fault(const gi_text *text, size_t at, const char *format, ...)
{
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    size_t column = 0;
    for (size_t i = 0; i < at; i += gi_character_size(text->characters + i))
        column++;
    gi_describe(text->error, GPUIMG_ERROR_USAGE, "character %zu of %s: %s", column + 1, text->role,
                cause);
    if (text->excerpt)
        quote(text->characters, column, text->excerpt);
}
