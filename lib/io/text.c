#include "io/text.h"

#include "base/memory.h"
#include "io/bytes.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>

enum {
    BYTE_ORDER_MARK = 0xfeff,
    END_OF_FILE_MARK = 0x1a, /* left by old DOS programs */
    LONGEST_LEAD = 64,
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

/* Makes a source of the same text in UTF-8. Half a character at the end is ignored. */
static gpuimg_status convert_utf16(gi_source *source, gi_source *utf8, gpuimg_error *error)
{
    gi_source utf16 = gi_source_ahead(source, SIZE_MAX);
    char *in = (char *)utf16.buffer + utf16.start;
    size_t in_size = gi_source_buffered(&utf16);
    size_t out_size = 2 * in_size;
    char *out = calloc(out_size + 1, 1);
    utf8->buffer = (uint8_t *)out;
    iconv_t converter = out ? iconv_open("UTF-8", "UTF-16") : NULL;
    if (!out || (intptr_t)converter == -1)
        return GI_NO_MEMORY(error);
    const bool is_valid =
        iconv(converter, &in, &in_size, &out, &out_size) != SIZE_MAX || errno == EINVAL;
    iconv_close(converter);
    utf8->end = (size_t)(out - (char *)utf8->buffer);
    return is_valid ? GPUIMG_OK : GI_BAD_FILE(error, "the UTF-16 is damaged; save it as UTF-8");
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
    size_t capacity = 0;
    size_t length = 0;
    for (int previous = 0;;) {
        char *grown = gi_grow(*text, &capacity, length + 1, 1);
        if (!grown)
            return GI_NO_MEMORY(error);
        *text = grown;
        grown[length] = '\0';

        const int code = next_utf8(source);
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
    const bool is_utf16 =
        gi_source_holds(source, 0, "\xff\xfe", 2) || gi_source_holds(source, 0, "\xfe\xff", 2);
    gi_source utf8 = {.fd = -1, .ended = true};
    gpuimg_status status = is_utf16 ? convert_utf16(source, &utf8, error) : GPUIMG_OK;
    if (status == GPUIMG_OK)
        status = transcribe(is_utf16 ? &utf8 : source, text, error);
    gi_source_release(&utf8);
    if (status != GPUIMG_OK) {
        free(*text);
        *text = NULL;
    }
    return status;
}
