/*
 * Text grids: masks of 0 and 1, and stencils of numbers. A row has one kind of separator, which is
 * what lets a decimal comma be told from a separating one; what stays ambiguous is refused.
 */
#include "base/image.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/size.h"
#include "io/bytes.h"
#include "io/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t"
#define SEPARATORS BLANKS ",;"
#define DIGITS "0123456789"

enum {
    LONGEST_CELL = 400, /* any double, written out in full */
};

struct grid {
    bool is_mask;
    double *cells;
    size_t count, capacity;
    size_t width, height;
    size_t line;       /* the one being read, from 1 */
    size_t first_line; /* the one that set the width */
    size_t brackets;   /* how many are open */
    gpuimg_error *error;
};

static gpuimg_status add_value(struct grid *grid, double value)
{
    double *cells = gi_grow(grid->cells, &grid->capacity, grid->count + 1, sizeof *cells);
    if (!cells)
        return GI_NO_MEMORY(grid->error);
    grid->cells = cells;
    cells[grid->count++] = value;
    return GPUIMG_OK;
}

static gpuimg_status refuse_cell(const struct grid *grid, const char *cell, const char *complaint)
{
    return GI_BAD_FILE(grid->error, "line %zu: \"%.40s\" %s", grid->line, cell, complaint);
}

/* A number, or one over another. */
static bool parse_fraction(const char *text, double *value)
{
    const char *end = gi_parse_number(text, value);
    double denominator = 1;
    if (end && *end == '/')
        end = gi_parse_number(end + 1, &denominator);
    if (!end || *end || denominator == 0)
        return false;
    *value /= denominator;
    return isfinite(*value);
}

/* "1,234" is a thousand to some and about one to others; "0,234" and "1,25" are clear. */
static bool may_group_thousands(const char *digits)
{
    const size_t whole = strspn(digits, DIGITS);
    return whole >= 1 && whole <= 3 && digits[0] != '0' && digits[whole] == ',' &&
           strspn(digits + whole + 1, DIGITS) == 3 && digits[whole + 4] == '\0';
}

static gpuimg_status parse_number(const struct grid *grid, const char *cell, double *value)
{
    const char *digits = cell + (*cell == '-' || *cell == '+');
    if (may_group_thousands(digits))
        return refuse_cell(grid, cell, "is ambiguous; write a decimal point, or drop the comma");
    if (digits[0] == '0' && gi_is_digit(digits[1]))
        return refuse_cell(grid, cell, "has a leading zero; drop it, or put spaces between cells");

    char number[LONGEST_CELL + 1] = "";
    const size_t length = strlen(cell);
    if (length <= LONGEST_CELL)
        memcpy(number, cell, length + 1);
    char *comma = strchr(number, ',');
    if (comma && gi_is_digit(comma[1]))
        *comma = '.';
    if (parse_fraction(number, value))
        return GPUIMG_OK;
    return refuse_cell(grid, cell,
                       strpbrk(cell, SEPARATORS)
                           ? "is not one number; use one kind of separator, and one row a line"
                           : "is not a number; write one such as 2, -0.5 or 1/3, or begin a "
                             "comment with #");
}

static gpuimg_status parse_bit(const struct grid *grid, const char *cell, double *value)
{
    *value = strcasecmp(cell, "true") == 0;
    if (*value == 1 || strcasecmp(cell, "false") == 0)
        return GPUIMG_OK;
    /* "1,0" is more likely two cells than a decimal number. */
    const bool is_pair = strlen(cell) == 3 && cell[1] == ',';
    if (!is_pair && parse_number(grid, cell, value) == GPUIMG_OK && (*value == 0 || *value == 1))
        return GPUIMG_OK;
    return refuse_cell(grid, cell,
                       "is not 0 or 1; write rows such as 010 or 0 1 0, or begin a comment with #");
}

static gpuimg_status add_cell(struct grid *grid, const char *cell)
{
    if (!*cell)
        return GI_BAD_FILE(grid->error, "line %zu has an empty cell; write 0 there", grid->line);
    double value = 0;
    GI_TRY(grid->is_mask ? parse_bit(grid, cell, &value) : parse_number(grid, cell, &value));
    return add_value(grid, value);
}

static char *trim(char *text, const char *trailing)
{
    text += strspn(text, BLANKS);
    size_t length = strlen(text);
    while (length > 0 && strchr(trailing, text[length - 1]))
        text[--length] = '\0';
    return text;
}

/* The kinds of gap between the digits of a trimmed row. */
struct gaps {
    bool blank;        /* 1 2 */
    bool tight_comma;  /* 1,2 */
    bool spaced_comma; /* 1, 2 */
};

static struct gaps survey_gaps(const char *row)
{
    struct gaps gaps = {0};
    for (const char *gap = row; (gap = strpbrk(gap, SEPARATORS));) {
        const size_t length = strspn(gap, SEPARATORS);
        if (!memchr(gap, ',', length))
            gaps.blank = true;
        else if (strspn(gap, ",") < length)
            gaps.spaced_comma = true;
        else if (gi_is_digit(gap[1]))
            gaps.tight_comma = true;
        gap += length;
    }
    return gaps;
}

static gpuimg_status choose_separators(const struct grid *grid, const char *row,
                                       const char **separators)
{
    const struct gaps gaps = survey_gaps(row);
    if (strchr(row, ';'))
        *separators = ";";
    else if (gaps.blank)
        *separators = BLANKS;
    else if (gaps.tight_comma && gaps.spaced_comma && !grid->is_mask && !strchr(row, '.'))
        return refuse_cell(grid, row,
                           "may have decimal commas; write points, or space every comma alike");
    else
        *separators = ",";
    return GPUIMG_OK;
}

static gpuimg_status add_cells(struct grid *grid, char *row)
{
    if (grid->is_mask && row[strspn(row, "01")] == '\0') {
        for (; *row; row++)
            GI_TRY(add_value(grid, *row == '1'));
        return GPUIMG_OK;
    }
    const char *separators = NULL;
    GI_TRY(choose_separators(grid, row, &separators));
    while (row) {
        row += strspn(row, BLANKS);
        GI_TRY(add_cell(grid, trim(strsep(&row, separators), BLANKS)));
    }
    return GPUIMG_OK;
}

static gpuimg_status add_row(struct grid *grid, char *text)
{
    char *row = trim(text, SEPARATORS);
    if (!*row)
        return GPUIMG_OK;
    const size_t before = grid->count;
    GI_TRY(add_cells(grid, row));
    const size_t width = grid->count - before;
    if (grid->height++ == 0) {
        grid->width = width;
        grid->first_line = grid->line;
    }
    if (width != grid->width)
        return GI_BAD_FILE(grid->error,
                           "line %zu has a row of %zu, but line %zu has a row of %zu; make every "
                           "row the same length",
                           grid->line, width, grid->first_line, grid->width);
    return GPUIMG_OK;
}

/* A cell that a spreadsheet could not compute must not pass for a comment. */
static bool is_spreadsheet_error(const char *text)
{
    static const char *const errors[] = {"#DIV/0!", "#N/A",  "#NAME?", "#NULL!",
                                         "#NUM!",   "#REF!", "#VALUE!"};
    for (size_t i = 0; i < GI_COUNT(errors); i++)
        if (strncmp(text, errors[i], strlen(errors[i])) == 0)
            return true;
    return false;
}

/* Octave's percent sign counts only at the start, where it cannot belong to a number. */
static void cut_comment(char *line)
{
    char *c = line + strspn(line, BLANKS);
    if (*c != '%' && strncmp(c, "sep=", 4) != 0)
        while (*c && (*c != '#' || is_spreadsheet_error(c)) && strncmp(c, "//", 2) != 0)
            c++;
    *c = '\0';
}

/* CSV quotes a cell that holds a comma. Semicolons then take over from the commas between cells. */
static void unquote(char *line)
{
    bool quoted = false;
    bool quotes_comma = false;
    for (const char *c = line; *c; c++) {
        quoted ^= *c == '"';
        quotes_comma |= quoted && *c == ',';
    }
    quoted = false;
    for (char *c = line; *c; c++) {
        quoted ^= *c == '"';
        if (*c == '"')
            *c = ' ';
        else if (*c == ',' && !quoted && quotes_comma)
            *c = ';';
    }
}

/* A matrix pasted from NumPy, Octave or C has its rows marked by brackets and semicolons. */
static gpuimg_status add_line(struct grid *grid, char *line)
{
    cut_comment(line);
    unquote(line);
    char *row = line;
    for (char *c = line; *c; c++) {
        const bool opens = *c == '[' || *c == '{';
        const bool closes = grid->brackets > 0 && (*c == ']' || *c == '}');
        if (opens || closes || (*c == ';' && grid->brackets > 0)) {
            grid->brackets = grid->brackets + opens - closes;
            *c = '\0';
            GI_TRY(add_row(grid, row));
            row = c + 1;
            if (closes && row[strspn(row, SEPARATORS "[]{}")] && !strpbrk(row, "[{"))
                return refuse_cell(grid, row, "follows the matrix; write its values out in full");
        }
    }
    return add_row(grid, row);
}

static gpuimg_status parse_text(struct grid *grid, char *text)
{
    for (grid->line = 1; text; grid->line++)
        GI_TRY(add_line(grid, strsep(&text, "\n")));
    if (grid->brackets > 0)
        return GI_BAD_FILE(grid->error, "a bracket is never closed; the grid may be cut short");
    if (grid->height == 0)
        return GI_BAD_FILE(grid->error, "the file holds no grid; write rows such as 0 1 0");
    return GPUIMG_OK;
}

static gpuimg_status make_image(const gpuimg_reader *reader, const struct grid *grid,
                                gpuimg_image *image)
{
    const gpuimg_layout layout = {
        .width = grid->width,
        .height = grid->height,
        .channels = 1,
        .type = grid->is_mask ? GPUIMG_U8 : GPUIMG_F64,
        .maxval = grid->is_mask,
    };
    GI_TRY(gi_reader_check_limits(reader, &layout, grid->error));
    GI_TRY(gpuimg_image_alloc(&layout, image, grid->error));
    for (size_t i = 0; i < grid->count; i++) {
        void *row = gi_row(image, i / grid->width);
        if (grid->is_mask)
            ((uint8_t *)row)[i % grid->width] = grid->cells[i] != 0;
        else
            ((double *)row)[i % grid->width] = grid->cells[i];
    }
    return GPUIMG_OK;
}

static gpuimg_status read_text(gpuimg_reader *reader, bool is_mask, gpuimg_image *image,
                               gpuimg_error *error)
{
    struct grid grid = {.is_mask = is_mask, .error = error};
    char *text = NULL;
    gpuimg_status status = gi_text_read(&reader->source, &text, error);
    status = gi_reader_status(reader, status, error);
    if (status == GPUIMG_OK)
        status = parse_text(&grid, text);
    if (status == GPUIMG_OK)
        status = make_image(reader, &grid, image);
    free(grid.cells);
    free(text);
    return status;
}

gpuimg_status gpuimg_read_mask(const char *path, const gpuimg_read_params *params,
                               gpuimg_image *image, gpuimg_error *error)
{
    *image = (gpuimg_image){0};
    gpuimg_reader *reader = NULL;
    GI_TRY(gi_reader_open_any(path, params, &reader, error));
    reader->codec = gi_codec_recognise(&reader->source);
    const gpuimg_status status = reader->codec ? gi_reader_only_image(reader, image, error)
                                               : read_text(reader, true, image, error);
    gpuimg_reader_close(reader);
    return status;
}

gpuimg_status gpuimg_read_grid(const char *path, const gpuimg_read_params *params,
                               gpuimg_image *image, gpuimg_error *error)
{
    *image = (gpuimg_image){0};
    gpuimg_reader *reader = NULL;
    GI_TRY(gi_reader_open_any(path, params, &reader, error));
    const gpuimg_status status = read_text(reader, false, image, error);
    gpuimg_reader_close(reader);
    return status;
}
