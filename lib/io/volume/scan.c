#include "io/volume/scan.h"

#include "base/decimal.h"
#include "base/memory.h"
#include "base/size.h"
#include "io/bytes.h"
#include "io/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_RUN = 16 << 20, /* of numbers with nothing between them */
    LONGEST_QUOTE = 40,
    MAX_SURPLUS = 1 << 22, /* counted for a message */
    SURPLUS_BATCH = 1 << 12,
};

void gi_scan_start(gi_scanner *scanner)
{
    gi_source_consume(scanner->source, gi_text_mark_size(scanner->source));
}

void gi_scan_finish(gi_scanner *scanner, gpuimg_status status)
{
    free(scanner->values);
    if (status == GPUIMG_OK && scanner->source->decompressor)
        gi_source_skip(scanner->source, UINT64_MAX);
}

bool gi_scan_line(gi_scanner *scanner, char line[GI_LINE_SIZE])
{
    gi_source *source = scanner->source;
    size_t length = 0;
    int c = gi_source_get(source);
    const bool exists = c != GI_END;
    for (; c != GI_END && c != '\n' && c != '\r'; c = gi_source_get(source))
        if (length + 1 < GI_LINE_SIZE && (length > 0 || !gi_is_space(c)))
            line[length++] = (char)(c ? c : '?');
    if (c == '\r' && gi_source_at(source, 0) == '\n')
        gi_source_consume(source, 1);
    while (length > 0 && gi_is_space(line[length - 1]))
        length--;
    line[length] = '\0';
    scanner->lines += exists;
    return exists;
}

bool gi_scan_statement(gi_scanner *scanner, char line[GI_LINE_SIZE])
{
    while (gi_scan_line(scanner, line))
        if (*line && *line != '#')
            return true;
    return false;
}

const char *gi_next_word(const char *line)
{
    line += strcspn(line, " \t");
    return line + strspn(line, " \t");
}

size_t gi_line_numbers(const char *line, double *numbers, size_t maximum)
{
    for (size_t count = 0;; count++) {
        double number = 0;
        /* A full field of Fortran's touches the sign of the next. */
        line = gi_scan_double(line, &number, &(bool){false});
        if (!line || !strchr(" \t+-", *line))
            return count;
        if (count < maximum)
            numbers[count] = number;
        line += strspn(line, " \t");
    }
}

gpuimg_status gi_scan_expected(gi_scanner *scanner, const char *what, gpuimg_error *error)
{
    const bool has_ended = gi_source_at(scanner->source, 0) == GI_END;
    return GI_BAD_FILE(error, "line %zu: expected %s; %s", scanner->lines, what,
                       has_ended ? "the file may be truncated" : "correct the file");
}

gpuimg_status gi_not_a_number(size_t line, const char *word, gpuimg_error *error)
{
    char quote[LONGEST_QUOTE + 1] = "";
    for (size_t i = 0; i < LONGEST_QUOTE && word[i] && !gi_is_space(word[i]); i++)
        quote[i] = (char)(word[i] > ' ' && word[i] <= '~' ? word[i] : '?');
    const char *remedy = "correct it, or write the file again";
    if (strchr(quote, ','))
        remedy = "write decimal points, and spaces between numbers";
    else if (strstr(quote, "**"))
        remedy = "it overflowed its field, so write the file with a wider one";
    return GI_BAD_FILE(error, "line %zu: \"%s\" is not a number; %s", line, quote, remedy);
}

/*
 * The buffered text, up to a place where no number and no CRLF is cut in two. What is there, or the
 * zero that ends the source's bytes, stops the scanning of a number.
 */
static const char *whole_words(gi_source *source, const char **end)
{
    for (size_t wanted = 1;; wanted = gi_source_buffered(source) + 1) {
        const bool is_all = !gi_source_peek(source, wanted);
        const char *text = (const char *)gi_source_peek(source, 1);
        if (!text)
            return NULL;
        size_t length = gi_source_buffered(source);
        *end = text + length;
        if (is_all || length > LONGEST_RUN)
            return text;
        length -= text[length - 1] == '\r';
        for (; length > 0 && length + 1 >= wanted; length--) {
            if (gi_is_space(text[length - 1])) {
                *end = text + length;
                return text;
            }
        }
    }
}

/* Stops at `maximum` values, for which there is room, or at a word that is no number. */
static const char *scan_words(gi_scanner *shared, const char *c, const char *end, size_t maximum)
{
    gi_scanner scanner = *shared; /* in registers */
    while (c < end && scanner.count < maximum) {
        if (*c == ' ' || (*c == ',' && scanner.commas_separate)) {
            c++;
        } else if (gi_is_space(*c)) {
            scanner.lines += *c == '\n' || (*c == '\r' && c[1] != '\n');
            c++;
        } else {
            bool is_whole = false;
            const char *next = gi_scan_float(c, &scanner.values[scanner.count], &is_whole);
            if (!next || !(gi_is_space(*next) || *next == '-' || *next == '+' || next == end ||
                           (*next == ',' && scanner.commas_separate)))
                break;
            scanner.count++;
            scanner.whole += is_whole;
            scanner.last_line = scanner.lines + 1;
            c = next;
        }
    }
    *shared = scanner;
    return c;
}

gpuimg_status gi_scan_values(gi_scanner *scanner, size_t maximum, gpuimg_error *error)
{
    const char *end = NULL;
    for (const char *text;
         scanner->count < maximum && (text = whole_words(scanner->source, &end));) {
        /* Memory follows what the file holds, and not what its header promises. */
        const size_t capacity = gi_min(maximum, scanner->count + (size_t)(end - text) / 2 + 1);
        float *values = gi_grow(scanner->values, &scanner->capacity, capacity, sizeof *values);
        if (!values)
            return GI_NO_MEMORY(error);
        scanner->values = values;
        const char *stop = scan_words(scanner, text, end, capacity);
        if (stop < end && scanner->count < capacity)
            return gi_not_a_number(scanner->lines + 1, stop, error);
        gi_source_consume(scanner->source, (size_t)(stop - text));
    }
    return GPUIMG_OK;
}

gpuimg_status gi_scan_block(gi_scanner *scanner, size_t count, gpuimg_error *error)
{
    scanner->count = 0;
    GI_TRY(gi_scan_values(scanner, count, error));
    return scanner->count == count ? GPUIMG_OK : gi_scan_miscount(scanner, 0, count, error);
}

gpuimg_status gi_scan_miscount(gi_scanner *scanner, size_t skipped, size_t expected,
                               gpuimg_error *error)
{
    size_t found = scanner->count - skipped;
    if (found < expected)
        return GI_BAD_FILE(error,
                           "the file ends at line %zu: expected %zu values but found %zu; it is "
                           "cut short, or its header is wrong",
                           gi_max(scanner->last_line, scanner->lines), expected, found);
    const size_t enough = found + MAX_SURPLUS;
    do {
        scanner->count = 0;
        GI_TRY(gi_scan_values(scanner, SURPLUS_BATCH, error));
        found += scanner->count;
    } while (scanner->count > 0 && found < enough);
    return GI_BAD_FILE(error,
                       "the values go on to line %zu: expected %zu but found %zu%s; check the "
                       "counts in the header",
                       scanner->last_line, expected, found, found < enough ? "" : " or more");
}
