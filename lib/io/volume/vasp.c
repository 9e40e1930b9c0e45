/*
 * VASP's CHGCAR family: the cell and the atoms as in a POSCAR, and then blocks of values, each
 * after a line with the three counts of points. x is the fastest axis.
 */
#include "base/image.h"
#include "base/size.h"
#include "base/vector.h"
#include "io/bytes.h"
#include "io/volume/atoms.h"
#include "io/volume/formats.h"
#include "io/volume/scan.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_SPECIES = 256,
    MAX_BLOCKS = 4, /* a density, and the three parts of its magnetisation */
};

struct vasp {
    gi_scanner scanner;
    char line[GI_LINE_SIZE];
    double scale[3];
    double cell[3][3];
    size_t species;
    int elements[MAX_SPECIES];
    double counts[MAX_SPECIES];
    bool is_cartesian;
};

static double cell_volume(const struct vasp *vasp)
{
    return fabs(gi_dot(gi_vector_of(vasp->cell[0]),
                       gi_cross(gi_vector_of(vasp->cell[1]), gi_vector_of(vasp->cell[2]))));
}

/* Returns how many numbers begin the next line. */
static size_t next_numbers(struct vasp *vasp, double *numbers, size_t maximum)
{
    return gi_scan_statement(&vasp->scanner, vasp->line)
               ? gi_line_numbers(vasp->line, numbers, maximum)
               : 0;
}

/* One factor scales the cell, or three its coordinates. A negative one is the cell's volume. */
static bool read_cell(struct vasp *vasp, size_t factors)
{
    if (factors != 1 && factors != 3)
        return false;
    for (size_t axis = 0; axis < 3; axis++)
        if (next_numbers(vasp, vasp->cell[axis], 3) != 3)
            return false;
    if (factors == 1 && vasp->scale[0] < 0)
        vasp->scale[0] = cbrt(-vasp->scale[0] / cell_volume(vasp));
    if (factors == 1)
        vasp->scale[1] = vasp->scale[2] = vasp->scale[0];
    for (size_t i = 0; i < 9; i++)
        vasp->cell[i / 3][i % 3] *= vasp->scale[i % 3];
    return true;
}

static void read_symbols(struct vasp *vasp)
{
    const char *word = vasp->line;
    for (size_t i = 0; i < MAX_SPECIES; i++, word = gi_next_word(word))
        vasp->elements[i] = gi_element_of(word);
}

/* Reads up to the atoms' positions. Before VASP 5, only the title could name the elements. */
static bool read_header(struct vasp *vasp)
{
    gi_scan_start(&vasp->scanner);
    size_t factors = next_numbers(vasp, vasp->scale, 3);
    const bool has_blank_title = factors > 0 && vasp->scanner.lines > 1;
    if (!has_blank_title) {
        read_symbols(vasp);
        factors = next_numbers(vasp, vasp->scale, 3);
    }
    if (!read_cell(vasp, factors))
        return false;
    vasp->species = next_numbers(vasp, vasp->counts, MAX_SPECIES);
    if (vasp->species == 0) {
        read_symbols(vasp);
        vasp->species = next_numbers(vasp, vasp->counts, MAX_SPECIES);
    }
    for (size_t i = 0; i < vasp->species && i < MAX_SPECIES; i++)
        if (!gi_is_count(vasp->counts[i]))
            return false;
    gi_scan_statement(&vasp->scanner, vasp->line);
    if (gi_to_lower(*vasp->line) == 's') /* "Selective dynamics" */
        gi_scan_statement(&vasp->scanner, vasp->line);
    const int system = gi_to_lower(*vasp->line);
    vasp->is_cartesian = system == 'c' || system == 'k';
    return vasp->species > 0 && vasp->species <= MAX_SPECIES &&
           (system == 'd' || vasp->is_cartesian);
}

bool gi_is_vasp(gi_source *source)
{
    gi_source start = gi_source_ahead(source, GI_PROBE_SIZE);
    return read_header(&(struct vasp){.scanner.source = &start});
}

static gpuimg_status read_atoms(struct vasp *vasp, gpuimg_volume *volume, gpuimg_error *error)
{
    size_t capacity = 0;
    for (size_t kind = 0; kind < vasp->species; kind++) {
        for (size_t i = 0; i < (size_t)vasp->counts[kind]; i++) {
            double given[3];
            if (next_numbers(vasp, given, 3) < 3)
                return gi_scan_expected(&vasp->scanner, "an atom's three coordinates", error);
            double position[3];
            for (size_t k = 0; k < 3; k++)
                position[k] = vasp->is_cartesian
                                  ? given[k] * vasp->scale[k]
                                  : given[0] * vasp->cell[0][k] + given[1] * vasp->cell[1][k] +
                                        given[2] * vasp->cell[2][k];
            GI_TRY(gi_add_atom(volume, &capacity, vasp->elements[kind], position,
                               vasp->scanner.lines, error));
        }
    }
    return GPUIMG_OK;
}

static gpuimg_status read_counts(struct vasp *vasp, gi_lattice *lattice, gpuimg_error *error)
{
    double counts[3];
    if (!gi_scan_statement(&vasp->scanner, vasp->line))
        return GI_BAD_FILE(error, "the file has a cell and atoms, but no grid of values; give a "
                                  "file such as CHGCAR or LOCPOT");
    if (gi_line_numbers(vasp->line, counts, 3) != 3 || !gi_lattice_set_size(lattice, counts))
        return gi_scan_expected(&vasp->scanner, "the three counts of grid points", error);
    return GPUIMG_OK;
}

/* Passes over augmentation occupancies and magnetic moments. Returns whether a block follows. */
static bool find_next_block(struct vasp *vasp, const gi_lattice *lattice)
{
    while (gi_scan_line(&vasp->scanner, vasp->line)) {
        double counts[3];
        gi_lattice found = *lattice;
        if (!strchr(vasp->line, '.') && gi_line_numbers(vasp->line, counts, 3) == 3 &&
            gi_lattice_set_size(&found, counts) &&
            memcmp(found.size, lattice->size, sizeof found.size) == 0)
            return true;
    }
    return false;
}

/*
 * VASP multiplies a density by the cell's volume, but not a potential or the ELF, and only the
 * file's name says which it is. Failing that, a density is above 1 somewhere and hardly negative.
 */
static bool is_density(const gpuimg_reader *reader, const gi_scanner *first, bool *is_doubtful)
{
    const char *path = reader->path ? reader->path : "";
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash : path;
    if (strcasestr(name, "locpot") || strcasestr(name, "elfcar"))
        return false;
    if (strcasestr(name, "chg") || strcasestr(name, "aeccar"))
        return true;
    float low = 0;
    float high = 0;
    for (size_t i = 0; i < first->count; i++) {
        low = first->values[i] < low ? first->values[i] : low;
        high = first->values[i] > high ? first->values[i] : high;
    }
    *is_doubtful = !(high > 1 && -low < high / 4);
    return !*is_doubtful;
}

static gpuimg_status read_blocks(gpuimg_reader *reader, struct vasp *vasp,
                                 const gi_lattice *lattice, gpuimg_host_volume *volume,
                                 gpuimg_error *error)
{
    gi_scanner *scanner = &vasp->scanner;
    const size_t count = gi_lattice_count(lattice);
    gi_reader_allow_pixels(reader, MAX_BLOCKS * count);
    GI_TRY(gi_scan_block(scanner, count, error));
    bool is_doubtful = false;
    const double divisor = is_density(reader, scanner, &is_doubtful) ? cell_volume(vasp) : 1;
    size_t sets = 1;
    for (; sets < reader->params.dataset && find_next_block(vasp, lattice); sets++)
        GI_TRY(gi_scan_block(scanner, count, error));
    GI_TRY(gi_volume_choose_set(&reader->params, sets, &(size_t){0}, error));
    for (size_t i = 0; i < count; i++)
        scanner->values[i] = (float)(scanner->values[i] / divisor);
    GI_TRY(gi_lattice_arrange(lattice, scanner->values, volume, error));
    if (is_doubtful)
        gi_warn(&reader->params.warnings,
                "the values look like no density, so they were not divided by the cell's volume; "
                "put CHGCAR, LOCPOT or ELFCAR in the file's name to say what they are");
    return GPUIMG_OK;
}

gpuimg_status gi_vasp_read(gpuimg_reader *reader, gpuimg_host_volume *volume, gpuimg_error *error)
{
    struct vasp vasp = {.scanner.source = &reader->source};
    gi_lattice lattice = {.order = {GI_X, GI_Y, GI_Z, GI_SET}, .size[GI_SET] = 1};
    if (!read_header(&vasp))
        return gi_scan_expected(&vasp.scanner, "VASP's header", error);
    GI_TRY(read_atoms(&vasp, &volume->volume, error));
    GI_TRY(read_counts(&vasp, &lattice, error));
    GI_TRY(gi_volume_check_limits(reader, lattice.size, error));
    for (size_t axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < 3; i++)
            volume->volume.axes[axis][i] = vasp.cell[axis][i] / (double)lattice.size[axis];
    gi_volume_set_molecular(&volume->volume, GI_ANGSTROM);
    const gpuimg_status status = read_blocks(reader, &vasp, &lattice, volume, error);
    gi_scan_finish(&vasp.scanner, status);
    return status;
}
