#include "io/text.h"

#include "base/memory.h"
#include "io/bytes.h"

#include <stdlib.h>

enum {
    BYTE_ORDER_MARK = 0xfeff,
    END_OF_FILE_MARK = 0x1a, /* left by old DOS programs */
    LONGEST_LEAD = 64,
};

enum coding {
    UTF8,
    UTF16_LITTLE,
    UTF16_BIG,
};

size_t gi_text_mark_size(gi_source *source)
{
    return gi_source_holds(source, 0, "\xef\xbb\xbf", 3) ? 3 : 0;
}

size_t gi_text_lead(gi_source *source)
{
    size_t lead = gi_text_mark_size(source);
    while (lead < LONGEST_LEAD && gi_is_space(gi_source_at(source, lead)))
        lead++;
    return lead;
}

static enum coding detect_coding(gi_source *source)
{
    const int first = gi_source_at(source, 0);
    const int second = gi_source_at(source, 1);
    if (first == 0xff && second == 0xfe)
        return UTF16_LITTLE;
    return first == 0xfe && second == 0xff ? UTF16_BIG : UTF8;
}

/* A byte that begins no valid sequence stands for itself, as in Latin-1. */
static int next_utf8(gi_source *source)
{
    const int first = gi_source_get(source);
    if (first < 0xc2 || first > 0xef)
        return first;
    const size_t more = first < 0xe0 ? 1 : 2;
    int code = first & (0x3f >> more);
    for (size_t i = 0; i < more; i++) {
        const int byte = gi_source_at(source, i);
        if (byte < 0x80 || byte > 0xbf)
            return first;
        code = code << 6 | (byte & 0x3f);
    }
    gi_source_consume(source, more);
    return code;
}

static int next_character(gi_source *source, enum coding coding)
{
    if (coding == UTF8)
        return next_utf8(source);
    uint8_t unit[2];
    if (!gi_source_read(source, unit, sizeof unit))
        return GI_END;
    return (int)(coding == UTF16_BIG ? gi_load_big(unit, 2) : gi_load_little(unit, 2));
}

static char plain_twin(int code)
{
    switch (code) {
    case '\r':
        return '\n';
    case '\f':
    case '\v':
    case END_OF_FILE_MARK:
    case BYTE_ORDER_MARK:
    case 0xa0: /* no-break space */
        return ' ';
    case 0x2013: /* en dash */
    case 0x2212: /* minus sign */
        return '-';
    case 0x2044: /* fraction slash */
        return '/';
    default:
        return (char)(code < 0x7f ? code : '?');
    }
}

static gpuimg_status transcribe(gi_source *source, char **text, gpuimg_error *error)
{
    const enum coding coding = detect_coding(source);
    size_t capacity = 0;
    size_t length = 0;
    for (int previous = 0;;) {
        char *grown = gi_grow(*text, &capacity, length + 1, 1);
        if (!grown)
            return GI_NO_MEMORY(error);
        *text = grown;
        grown[length] = '\0';

        const int code = next_character(source, coding);
        if (code == GI_END)
            return GPUIMG_OK;
        if (code < ' ' && !gi_is_space(code) && code != END_OF_FILE_MARK)
            return GI_BAD_FILE(error, "the file is binary; save the grid as plain text or CSV");
        if (code != '\n' || previous != '\r')
            grown[length++] = plain_twin(code);
        previous = code;
    }
}

gpuimg_status gi_text_read(gi_source *source, char **text, gpuimg_error *error)
{
    *text = NULL;
    const gpuimg_status status = transcribe(source, text, error);
    if (status != GPUIMG_OK) {
        free(*text);
        *text = NULL;
    }
    return status;
}
