/* OpenDX, as APBS and VMD write it: a regular grid, and then one array with z fastest. */
#include "io/bytes.h"
#include "io/volume/formats.h"
#include "io/volume/scan.h"

#include <string.h>

struct opendx {
    gi_scanner scanner;
    char line[GI_LINE_SIZE];
    gi_lattice lattice;
};

/* The text after the first word of the line that is this one, perhaps quoted; else NULL. */
static const char *after(const char *line, const char *word)
{
    for (; *line; line = gi_next_word(line)) {
        const char *start = line + (*line == '"');
        if (strncmp(start, word, strlen(word)) == 0 && strchr(" \t\"", start[strlen(word)]))
            return gi_next_word(line);
    }
    return NULL;
}

static bool numbers_after(const char *line, const char *word, double *numbers, size_t count)
{
    const char *rest = after(line, word);
    return rest && gi_line_numbers(rest, numbers, count) == count;
}

static bool find_grid(struct opendx *dx)
{
    gi_scan_start(&dx->scanner);
    return gi_scan_statement(&dx->scanner, dx->line) && after(dx->line, "object") &&
           after(dx->line, "gridpositions");
}

bool gi_is_opendx(gi_source *source)
{
    gi_source start = gi_source_ahead(source, GI_PROBE_SIZE);
    return find_grid(&(struct opendx){.scanner.source = &start});
}

/* Stops at the line of the array. The origin and the steps that are not given are 0 and 1. */
static gpuimg_status read_grid(struct opendx *dx, gpuimg_volume *volume, gpuimg_error *error)
{
    gi_scanner *scanner = &dx->scanner;
    const char *line = dx->line;
    double counts[3];
    if (!find_grid(dx) ||
        !numbers_after(line, after(line, "counts") ? "counts" : "gridpositions", counts, 3) ||
        !gi_lattice_set_size(&dx->lattice, counts))
        return gi_scan_expected(scanner, "three counts of points", error);
    for (size_t axis = 0; gi_scan_statement(scanner, dx->line);) {
        if (after(line, "object") && after(line, "array"))
            return GPUIMG_OK;
        if (after(line, "origin") && !numbers_after(line, "origin", volume->origin, 3))
            return gi_scan_expected(scanner, "an origin of three numbers", error);
        if (after(line, "delta") &&
            (axis == 3 || !numbers_after(line, "delta", volume->axes[axis++], 3)))
            return gi_scan_expected(scanner, "three deltas of three numbers each", error);
    }
    return gi_scan_expected(scanner, "an array of values", error);
}

/* The parts of a vector are data sets. */
static gpuimg_status read_array(struct opendx *dx, gpuimg_error *error)
{
    const char *line = dx->line;
    const size_t *size = dx->lattice.size;
    double items = 0;
    double parts = 1;
    if (!after(line, "follows") || after(line, "complex"))
        return gi_scan_expected(&dx->scanner, "a real array that ends in \"data follows\"", error);
    if (after(line, "shape") && (!numbers_after(line, "shape", &parts, 1) || !gi_is_count(parts)))
        return gi_scan_expected(&dx->scanner, "the shape of a vector", error);
    if (!numbers_after(line, "items", &items, 1) ||
        items != (double)size[GI_X] * (double)size[GI_Y] * (double)size[GI_Z])
        return gi_scan_expected(&dx->scanner, "as many items as the grid has points", error);
    dx->lattice.size[GI_SET] = (size_t)parts;
    return GPUIMG_OK;
}

/* Programs write their own byte order without saying so, and today's is little-endian. */
static gpuimg_status read_binary(struct opendx *dx, gpuimg_host_volume *volume, gpuimg_error *error)
{
    const bool is_double = after(dx->line, "double");
    if (after(dx->line, "type") && !is_double && !after(dx->line, "float"))
        return gi_scan_expected(&dx->scanner, "binary data of the type float or double", error);
    const gi_encoding encoding = {GI_FLOAT, is_double ? 64 : 32, after(dx->line, "msb") != NULL};
    return gi_lattice_read(&dx->lattice, dx->scanner.source, encoding, volume, error);
}

static gpuimg_status read_values(struct opendx *dx, gpuimg_host_volume *volume, gpuimg_error *error)
{
    if (after(dx->line, "binary") || after(dx->line, "ieee"))
        return read_binary(dx, volume, error);
    gi_scanner *scanner = &dx->scanner;
    GI_TRY(gi_scan_block(scanner, gi_lattice_count(&dx->lattice), error));
    if (gi_scan_statement(scanner, dx->line) && gi_line_numbers(dx->line, &(double){0}, 1) > 0)
        return gi_scan_expected(scanner, "no more values than the array has items", error);
    return gi_lattice_arrange(&dx->lattice, scanner->values, volume, error);
}

gpuimg_status gi_opendx_read(gpuimg_reader *reader, gpuimg_host_volume *volume, gpuimg_error *error)
{
    struct opendx dx = {.scanner.source = &reader->source,
                        .lattice.order = {GI_SET, GI_Z, GI_Y, GI_X}};
    GI_TRY(read_grid(&dx, &volume->volume, error));
    GI_TRY(read_array(&dx, error));
    GI_TRY(gi_lattice_check_limits(reader, &dx.lattice, error));
    gi_volume_set_molecular(&volume->volume, GI_ANGSTROM);
    const gpuimg_status status = read_values(&dx, volume, error);
    gi_scan_finish(&dx.scanner, status);
    return status;
}
