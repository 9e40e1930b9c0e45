/* XCrySDen's XSF: sections that begin with a keyword, among them atoms and grids with x fastest. */
#include "base/size.h"
#include "io/bytes.h"
#include "io/volume/atoms.h"
#include "io/volume/formats.h"
#include "io/volume/scan.h"

#include <string.h>

enum {
    GRID_HEADER = 15, /* the counts of points, the origin, and three vectors that span the grid */
};

struct xsf {
    gpuimg_reader *reader;
    gpuimg_host_volume *volume;
    gi_scanner scanner;
    char line[GI_LINE_SIZE];
    size_t atom_capacity;
    size_t grids, points; /* so far */
    gpuimg_error *error;
};

static bool begins_with(const char *line, const char *start)
{
    return strncmp(line, start, strlen(start)) == 0;
}

/* Whether the line is a keyword, perhaps with a number such as the step of an animation. */
static bool is_keyword(const char *line, const char *keyword)
{
    const char *rest = gi_next_word(line);
    return begins_with(line, keyword) && strchr(" \t", line[strlen(keyword)]) &&
           (!*rest || gi_is_digit(*rest));
}

static bool begins_section(const char *line)
{
    static const char *const keywords[] = {"ANIMSTEPS", "ATOMS",    "CONVCOORD", "CONVVEC",
                                           "CRYSTAL",   "MOLECULE", "POLYMER",   "PRIMCOORD",
                                           "PRIMVEC",   "SLAB"};
    for (size_t i = 0; i < GI_COUNT(keywords); i++)
        if (is_keyword(line, keywords[i]))
            return true;
    return false;
}

/* A line has the element's number or symbol, the position, and perhaps a force. */
static bool parse_atom(const char *line, double *element, double position[3])
{
    if (gi_line_numbers(line, element, 1) == 0)
        *element = gi_element_of(line);
    return gi_line_numbers(gi_next_word(line), position, 3) >= 3;
}

/* The title of a CUBE file may be a keyword too, so the next line must fit it. */
bool gi_is_xsf(gi_source *source)
{
    gi_source start = gi_source_ahead(source, GI_PROBE_SIZE);
    gi_scanner scanner = {.source = &start};
    char first[GI_LINE_SIZE];
    char second[GI_LINE_SIZE];
    gi_scan_start(&scanner);
    if (!gi_scan_statement(&scanner, first) || !gi_scan_statement(&scanner, second))
        return false;
    if (is_keyword(first, "ATOMS"))
        return parse_atom(second, &(double){0}, (double[3]){0});
    return begins_with(first, "BEGIN_BLOCK_") || is_keyword(first, "BEGIN_INFO") ||
           is_keyword(first, "DIM-GROUP") || is_keyword(first, "PRIMVEC") ||
           (begins_section(first) && (begins_section(second) || begins_with(second, "BEGIN_")));
}

/* Reads a grid if it is the chosen one, and otherwise only its header. */
static gpuimg_status read_grid(struct xsf *xsf)
{
    gi_scanner *scanner = &xsf->scanner;
    GI_TRY(gi_scan_block(scanner, GRID_HEADER, xsf->error));
    const float *header = scanner->values;
    gi_lattice lattice = {.order = {GI_X, GI_Y, GI_Z, GI_SET}, .size[GI_SET] = 1};
    if (!gi_lattice_set_size(&lattice, (double[]){header[0], header[1], header[2]}))
        return gi_scan_expected(scanner, "a grid to begin with three counts of points", xsf->error);
    GI_TRY(gi_volume_check_limits(xsf->reader, lattice.size, xsf->error));
    xsf->points += gi_lattice_count(&lattice);
    GI_TRY(gi_volume_check_limits(xsf->reader, (size_t[]){xsf->points, 1, 1, 1}, xsf->error));
    if (++xsf->grids != gi_max(xsf->reader->params.dataset, 1))
        return GPUIMG_OK;

    /* The vectors lead from the first point to the last. */
    gpuimg_volume *volume = &xsf->volume->volume;
    for (size_t i = 0; i < 3; i++) {
        volume->origin[i] = header[3 + i];
        for (size_t axis = 0; axis < 3; axis++)
            volume->axes[axis][i] =
                header[6 + 3 * axis + i] / (double)gi_max(lattice.size[axis] - 1, 1);
    }
    GI_TRY(gi_scan_block(scanner, gi_lattice_count(&lattice), xsf->error));
    /* Without the keyword, the last value may have lost its end. */
    if (!gi_scan_statement(scanner, xsf->line) || !begins_with(xsf->line, "END_"))
        return gi_scan_expected(scanner, "END_DATAGRID_3D after as many values as the grid has",
                                xsf->error);
    return gi_lattice_arrange(&lattice, scanner->values, xsf->volume, xsf->error);
}

/* Of an animation, the atoms of the first step are taken. */
static gpuimg_status read_sections(struct xsf *xsf)
{
    gpuimg_volume *volume = &xsf->volume->volume;
    const char *line = xsf->line;
    bool is_in_atoms = false;
    for (bool is_name = false; gi_scan_statement(&xsf->scanner, xsf->line);) {
        double element = 0;
        double position[3];
        if (is_in_atoms && parse_atom(line, &element, position)) {
            GI_TRY(gi_add_atom(volume, &xsf->atom_capacity, element, position, xsf->scanner.lines,
                               xsf->error));
            continue;
        }
        const bool has_count = is_keyword(line, "PRIMCOORD");
        is_in_atoms = volume->atom_count == 0 && (has_count || is_keyword(line, "ATOMS"));
        if (has_count)
            gi_scan_statement(&xsf->scanner, xsf->line);
        else if (begins_with(line, "BEGIN_DATAGRID_3D") ||
                 (begins_with(line, "DATAGRID_3D") && !is_name))
            GI_TRY(read_grid(xsf));
        is_name = begins_with(line, "BEGIN_BLOCK_");
    }
    if (xsf->grids == 0)
        return GI_BAD_FILE(xsf->error, "the XSF file has no DATAGRID_3D; export one with it");
    return gi_volume_choose_set(&xsf->reader->params, xsf->grids, &(size_t){0}, xsf->error);
}

gpuimg_status gi_xsf_read(gpuimg_reader *reader, gpuimg_host_volume *volume, gpuimg_error *error)
{
    struct xsf xsf = {reader, volume, .scanner.source = &reader->source, .error = error};
    gi_scan_start(&xsf.scanner);
    gi_volume_set_molecular(&volume->volume, GI_ANGSTROM);
    const gpuimg_status status = read_sections(&xsf);
    gi_scan_finish(&xsf.scanner, status);
    return status;
}
