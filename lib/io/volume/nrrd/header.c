#include "io/volume/nrrd/header.h"

#include "base/decimal.h"
#include "base/size.h"
#include "io/bytes.h"
#include "io/text.h"
#include "io/volume/volume.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define BLANKS " \t"

static const char *const names[GI_NRRD_FIELDS] = {
    [GI_NRRD_DIMENSION] = "dimension",
    [GI_NRRD_SIZES] = "sizes",
    [GI_NRRD_TYPE] = "type",
    [GI_NRRD_ENCODING] = "encoding",
    [GI_NRRD_ENDIAN] = "endian",
    [GI_NRRD_KINDS] = "kinds",
    [GI_NRRD_SPACINGS] = "spacings",
    [GI_NRRD_AXIS_MINS] = "axis mins",
    [GI_NRRD_AXIS_MAXS] = "axis maxs",
    [GI_NRRD_CENTERS] = "centers",
    [GI_NRRD_UNITS] = "units",
    [GI_NRRD_SPACE] = "space",
    [GI_NRRD_SPACE_DIMENSION] = "space dimension",
    [GI_NRRD_SPACE_DIRECTIONS] = "space directions",
    [GI_NRRD_SPACE_ORIGIN] = "space origin",
    [GI_NRRD_SPACE_UNITS] = "space units",
    [GI_NRRD_DATA_FILE] = "data file",
    [GI_NRRD_LINE_SKIP] = "line skip",
    [GI_NRRD_BYTE_SKIP] = "byte skip",
};

bool gi_is_nrrd(gi_source *source)
{
    return gi_source_holds(source, gi_text_lead(source), "NRRD000", strlen("NRRD000"));
}

/* Names may come in any case, and without their spaces. */
static bool is_named(const char *line, const char *name)
{
    for (;; line++, name++) {
        line += strspn(line, BLANKS);
        name += *name == ' ';
        if (!*name)
            return line[0] == ':' && line[1] != '=';
        if (gi_to_lower(*line) != *name)
            return false;
    }
}

static gi_nrrd_field field_of(const char *line)
{
    if (!strchr(line, ':'))
        return GI_NRRD_FIELDS;
    if (is_named(line, "centerings"))
        return GI_NRRD_CENTERS;
    gi_nrrd_field field = 0;
    while (field < GI_NRRD_FIELDS && !is_named(line, names[field]))
        field++;
    return field;
}

/* The number of the line with the next of our fields; 0 if anything but a header comes first. */
static size_t find_field(const gi_scanner *scanner)
{
    gi_source source = gi_source_ahead(scanner->source, GI_LINE_SIZE);
    gi_scanner ahead = {.source = &source, .lines = scanner->lines};
    char line[GI_LINE_SIZE];
    while (gi_scan_line(&ahead, line) && (!*line || *line == '#' || strchr(line, ':')))
        if (field_of(line) != GI_NRRD_FIELDS)
            return ahead.lines;
    return 0;
}

/* A blank line ends the header, unless more of it follows. */
static bool next_line(gi_scanner *scanner, char line[GI_LINE_SIZE], size_t *next_field)
{
    if (!gi_scan_line(scanner, line))
        return false;
    if (!*line && *next_field < scanner->lines)
        *next_field = find_field(scanner);
    return *line || *next_field > 0;
}

/* After LIST come the names of files, to the end. */
static bool lists_files(const gi_nrrd *nrrd)
{
    const char *name = nrrd->values[GI_NRRD_DATA_FILE];
    return strcmp(name, "LIST") == 0 || strncmp(name, "LIST ", strlen("LIST ")) == 0 ||
           (strchr(name, '%') && gi_is_digit(name[strlen(name) - 1]) && strchr(name, ' '));
}

gpuimg_status gi_nrrd_read_header(gi_nrrd *nrrd, gi_scanner *scanner)
{
    char line[GI_LINE_SIZE];
    while (gi_scan_line(scanner, line) && !strstr(line, "NRRD"))
        continue;
    for (size_t next_field = 0; next_line(scanner, line, &next_field);) {
        const char *colon = strchr(line, ':');
        if (*line && *line != '#' && !colon)
            return GI_BAD_FILE(nrrd->error,
                               "line %zu is not a field such as \"type: float\"; a blank line must "
                               "part the header from the data",
                               scanner->lines);
        const gi_nrrd_field field = field_of(line);
        if (field == GI_NRRD_FIELDS || !colon)
            continue;
        if (nrrd->lines[field])
            return GI_BAD_FILE(nrrd->error, "lines %zu and %zu both give \"%s\"; remove one",
                               nrrd->lines[field], scanner->lines, names[field]);
        nrrd->lines[field] = scanner->lines;
        snprintf(nrrd->values[field], GI_LINE_SIZE, "%s", colon + 1 + strspn(colon + 1, BLANKS));
        if (lists_files(nrrd))
            return gi_nrrd_refuse(nrrd, field, "one file; join the parts with cat");
    }
    return GPUIMG_OK;
}

gpuimg_status gi_nrrd_refuse(const gi_nrrd *nrrd, gi_nrrd_field field, const char *must)
{
    if (!nrrd->lines[field])
        return GI_BAD_FILE(nrrd->error, "the NRRD header lacks \"%s\"; it must be %s", names[field],
                           must);
    return GI_BAD_FILE(nrrd->error, "line %zu: \"%s\" is \"%.120s\"; it must be %s",
                       nrrd->lines[field], names[field], nrrd->values[field], must);
}

gpuimg_status gi_nrrd_split(const gi_nrrd *nrrd, gi_nrrd_field field, size_t count,
                            gi_nrrd_word *words)
{
    memset(words, 0, count * sizeof *words);
    size_t found = 0;
    for (const char *c = nrrd->values[field]; *c; c += strspn(c, BLANKS), found++) {
        const char *closer = *c == '(' ? ")" : *c == '"' ? "\"" : NULL;
        c += closer != NULL;
        const size_t length = strcspn(c, closer ? closer : BLANKS);
        if (length >= sizeof *words)
            return gi_nrrd_refuse(nrrd, field, "shorter");
        if (found < count)
            memcpy(words[found], c, length);
        c += length + (c[length] != '\0');
    }
    if (!nrrd->lines[field] || found == count)
        return GPUIMG_OK;
    return GI_BAD_FILE(nrrd->error, "line %zu: expected %zu for \"%s\" but found %zu; correct it",
                       nrrd->lines[field], count, names[field], found);
}

gpuimg_status gi_nrrd_numbers(const gi_nrrd *nrrd, gi_nrrd_field field, size_t count,
                              double *numbers)
{
    gi_nrrd_word words[GI_NRRD_MAX_AXES];
    GI_TRY(gi_nrrd_split(nrrd, field, count, words));
    for (size_t i = 0; nrrd->lines[field] && i < count; i++) {
        bool is_whole = false;
        const char *end = gi_scan_double(words[i], &numbers[i], &is_whole);
        if (!end || *end)
            return gi_not_a_number(nrrd->lines[field], words[i], nrrd->error);
    }
    return GPUIMG_OK;
}

static bool parse_vector(const char *text, size_t dimension, double vector[4])
{
    const bool is_absent = !*text || gi_is_spelling_of(text, "none");
    for (size_t i = 0; i < 4; i++)
        vector[i] = is_absent ? NAN : 0;
    for (size_t i = 0; !is_absent && i < dimension; i++) {
        bool is_whole = false;
        text = gi_scan_double(text + strspn(text, BLANKS), &vector[i], &is_whole);
        text = text ? text + strspn(text, BLANKS) : NULL;
        if (!text || *text++ != (i + 1 < dimension ? ',' : '\0'))
            return false;
    }
    return true;
}

gpuimg_status gi_nrrd_vectors(const gi_nrrd *nrrd, gi_nrrd_field field, size_t count,
                              size_t dimension, double (*vectors)[4])
{
    gi_nrrd_word words[GI_NRRD_MAX_AXES];
    GI_TRY(gi_nrrd_split(nrrd, field, count, words));
    for (size_t i = 0; i < count; i++)
        if (!parse_vector(words[i], dimension, vectors[i]))
            return gi_nrrd_refuse(nrrd, field,
                                  dimension == 3
                                      ? "in three dimensions, such as (0.5,0,0)"
                                      : "in the space's four dimensions, such as (0.5,0,0,0)");
    return GPUIMG_OK;
}

bool gi_nrrd_is_one_of(const char *text, const char *choices)
{
    char word[40] = "|";
    size_t length = 1;
    for (const char *c = text; *c && length + 2 < sizeof word; c++)
        if (!gi_is_space(*c))
            word[length++] = (char)gi_to_lower(*c);
    word[length] = '|';
    return strstr(choices, word) != NULL;
}
