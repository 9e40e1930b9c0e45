#include "util/quote.h"

#include <ctype.h>
#include <locale.h>
#include <stdbool.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

/* The bytes of the printable characters with which a text begins. */
static size_t printable_length(const char *text)
{
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t previous = uselocale(utf8);
    const size_t size = strlen(text);
    size_t length = 0;
    while (length < size) {
        wchar_t character = 0;
        const size_t bytes = mbrtowc(&character, text + length, size - length, &(mbstate_t){0});
        if (bytes > size || !iswprint((wint_t)character))
            break;
        length += bytes;
    }
    uselocale(previous);
    if (utf8)
        freelocale(utf8);
    return length;
}

void print_plain(FILE *stream, const char *text)
{
    while (*text) {
        const size_t length = printable_length(text);
        fprintf(stream, "%.*s%s", (int)length, text, text[length] ? "?" : "");
        text += length + (text[length] != '\0');
    }
}

static bool needs_quotes(const char *word)
{
    for (const char *c = word; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("%+,-./:=@_", *c))
            return true;
    return !*word || *word == '=';
}

void print_quoted(FILE *stream, const char *word)
{
    if (!needs_quotes(word)) {
        fputs(word, stream);
        return;
    }
    const bool has_escapes = word[printable_length(word)] != '\0';
    fputs(has_escapes ? "$'" : "'", stream);
    for (const unsigned char *c = (const unsigned char *)word; *c; c++) {
        if (has_escapes && (!isprint(*c) || *c == '\'' || *c == '\\'))
            fprintf(stream, "\\%03o", *c);
        else if (*c == '\'')
            fputs("'\\''", stream);
        else
            fputc(*c, stream);
    }
    fputc('\'', stream);
}
