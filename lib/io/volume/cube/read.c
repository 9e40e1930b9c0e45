/*
 * Gaussian CUBE: two lines of comment, the origin, three axes, the atoms, perhaps a list of
 * orbitals, and then the values, with the data set fastest and x slowest.
 */
#include "base/decimal.h"
#include "base/size.h"
#include "io/bytes.h"
#include "io/volume/atoms.h"
#include "io/volume/lattice.h"
#include "io/volume/scan.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_FIELDS = 5,
    MAX_ORBITALS = 1 << 20,
    ORBITALS_SHOWN = 12,
};

struct cube {
    gi_scanner scanner;
    gi_lattice lattice;
    size_t atoms;
    bool has_point; /* in some number of the header */
    gpuimg_error *error;

    char line[GI_LINE_SIZE];
    double fields[MAX_FIELDS];
    size_t field_count;
};

static bool next_line(struct cube *cube)
{
    while (gi_scan_line(&cube->scanner, cube->line))
        if (*cube->line)
            return true;
    return false;
}

/* Returns the first word of the line that is no number, or NULL. */
static const char *split_line(struct cube *cube)
{
    cube->field_count = 0;
    for (const char *word = cube->line; *word; word += strspn(word, " \t")) {
        double number = 0;
        bool is_whole = false;
        const char *end = gi_scan_double(word, &number, &is_whole);
        if (!end || (*end && !strchr(" \t+-", *end)))
            return word;
        if (cube->field_count < MAX_FIELDS)
            cube->fields[cube->field_count] = number;
        cube->field_count++;
        word = end;
    }
    return NULL;
}

/* Every line of the header is a whole number and then three or more others. */
static gpuimg_status parse_line(struct cube *cube, size_t maximum, const char *meaning)
{
    const size_t line = cube->scanner.lines;
    const char *stray = split_line(cube);
    if (stray)
        return gi_not_a_number(line, stray, cube->error);
    if (cube->field_count < 4 || cube->field_count > maximum)
        return GI_BAD_FILE(cube->error,
                           "line %zu: expected %s numbers but found %zu; a CUBE file has %s there",
                           line, maximum == 4 ? "4" : "4 or 5", cube->field_count, meaning);
    if (!gi_is_count(fabs(cube->fields[0])))
        return GI_BAD_FILE(cube->error,
                           "line %zu does not begin with a whole number; a CUBE file has %s there",
                           line, meaning);
    cube->has_point |= strchr(cube->line, '.') != NULL;
    return GPUIMG_OK;
}

static gpuimg_status read_line(struct cube *cube, size_t maximum, const char *meaning)
{
    if (!next_line(cube))
        return GI_BAD_FILE(cube->error, "the file is truncated: it ends at line %zu, before %s",
                           cube->scanner.lines, meaning);
    return parse_line(cube, maximum, meaning);
}

/* The two comments may be empty, so blank lines count as comments only where they must. */
static bool find_origin(struct cube *cube)
{
    gi_scan_start(&cube->scanner);
    for (size_t comments = 0; next_line(cube); comments++) {
        const bool is_text = split_line(cube) || cube->field_count < 4;
        if (comments == 2 || (cube->scanner.lines > 2 && !is_text))
            return strchr("+-0123456789", *cube->line) != NULL;
    }
    return false;
}

static gpuimg_status read_grid(struct cube *cube, gpuimg_volume *volume)
{
    if (!find_origin(cube))
        return GI_BAD_FILE(cube->error,
                           "not a volume in a known format; use CUBE (whose line 3 has the atom "
                           "count and the origin), MRC, NIfTI, NRRD, VASP, XSF, OpenDX, 3-D NPY "
                           "or a stack of images");
    GI_TRY(parse_line(cube, 5, "the atom count and the origin"));
    cube->atoms = (size_t)fabs(cube->fields[0]);
    memcpy(volume->origin, cube->fields + 1, sizeof volume->origin);
    const double sets = cube->field_count == 5 ? cube->fields[4] : 1;
    if (!gi_is_count(sets))
        return GI_BAD_FILE(cube->error,
                           "line %zu: its fifth number is no count of values a point; correct it",
                           cube->scanner.lines);
    cube->lattice = (gi_lattice){.order = {GI_SET, GI_Z, GI_Y, GI_X}};
    cube->lattice.size[GI_SET] = gi_max((size_t)sets, 1);

    gi_volume_set_molecular(volume, GI_BOHR);
    for (size_t axis = 0; axis < 3; axis++) {
        GI_TRY(read_line(cube, 4, "an axis's point count and step"));
        cube->lattice.size[axis] = (size_t)fabs(cube->fields[0]);
        memcpy(volume->axes[axis], cube->fields + 1, sizeof volume->axes[axis]);
        if (cube->fields[0] < 0)
            volume->unit = GI_ANGSTROM;
    }
    return GPUIMG_OK;
}

bool gi_is_cube(gi_source *source)
{
    gi_source start = gi_source_ahead(source, GI_PROBE_SIZE);
    struct cube cube = {.scanner.source = &start};
    /* Without a point, the lines could be the rows of a plain PBM. */
    return read_grid(&cube, &(gpuimg_volume){0}) == GPUIMG_OK && cube.has_point;
}

/* Some programs leave out the charge. */
static gpuimg_status read_atoms(struct cube *cube, gpuimg_volume *volume)
{
    for (size_t capacity = 0; volume->atom_count < cube->atoms;) {
        char meaning[80];
        snprintf(meaning, sizeof meaning, "atom %zu of %zu", volume->atom_count + 1, cube->atoms);
        GI_TRY(read_line(cube, 5, meaning));
        GI_TRY(gi_add_atom(volume, &capacity, cube->fields[0], cube->fields + cube->field_count - 3,
                           cube->scanner.lines, cube->error));
    }
    return GPUIMG_OK;
}

/* What may be a list of orbitals: a count, and so many whole numbers. */
struct list {
    size_t orbitals; /* 0 if the values do not begin like that */
    bool ends_line;
};

static gpuimg_status read_list(struct cube *cube, struct list *list)
{
    gi_scanner *scanner = &cube->scanner;
    GI_TRY(gi_scan_values(scanner, 1, cube->error));
    if (scanner->whole == 0 || scanner->values[0] < 1 || scanner->values[0] > MAX_ORBITALS)
        return GPUIMG_OK;
    const size_t orbitals = (size_t)scanner->values[0];
    const size_t sets = cube->lattice.size[GI_SET];
    GI_TRY(gi_scan_values(scanner, 1 + orbitals, cube->error));
    if (scanner->whole <= orbitals || (sets != 1 && sets != orbitals))
        return GPUIMG_OK;
    const size_t line = scanner->last_line;
    GI_TRY(gi_scan_values(scanner, 2 + orbitals, cube->error));
    *list = (struct list){orbitals, scanner->last_line > line || scanner->count == 1 + orbitals};
    return GPUIMG_OK;
}

/*
 * The sign of the atom count should announce the list, but real files break that rule both ways.
 * So the total decides; and whole numbers on lines of their own, in a file that has no others, are
 * a list even if the total would fit without one, as it may in a file that was cut short.
 */
static gpuimg_status read_values(const gpuimg_reader *reader, struct cube *cube, size_t *orbitals)
{
    gi_scanner *scanner = &cube->scanner;
    struct list list = {0};
    GI_TRY(read_list(cube, &list));
    gi_lattice listed = cube->lattice;
    listed.size[GI_SET] = list.orbitals;
    const size_t plain = gi_lattice_count(&cube->lattice);
    const size_t length = 1 + list.orbitals;
    const bool may_be_listed = gi_volume_check_limits(reader, listed.size, NULL) == GPUIMG_OK;
    const size_t with_list = may_be_listed ? length + gi_lattice_count(&listed) : 0;
    GI_TRY(gi_scan_values(scanner, gi_max(plain, with_list) + 1, cube->error));

    const bool looks_listed = list.ends_line && scanner->whole == length;
    if (!looks_listed && !(may_be_listed && scanner->count == with_list))
        return scanner->count == plain ? GPUIMG_OK
                                       : gi_scan_miscount(scanner, 0, plain, cube->error);
    GI_TRY(gi_volume_check_limits(reader, listed.size, cube->error));
    if (scanner->count != with_list)
        return gi_scan_miscount(scanner, length, with_list - length, cube->error);
    cube->lattice = listed;
    *orbitals = list.orbitals;
    return GPUIMG_OK;
}

static gpuimg_status choose_orbital(const gpuimg_read_params *params, const float *ids,
                                    size_t count, size_t *set, gpuimg_error *error)
{
    for (*set = 0; *set < count; ++*set)
        if (params->orbital ? ids[*set] == (double)params->orbital
                            : *set + 1 == gi_max(params->dataset, 1))
            return GPUIMG_OK;

    char shown[ORBITALS_SHOWN * (GI_FLOAT_TEXT_SIZE + 8)];
    char *end = shown;
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < ORBITALS_SHOWN || i + 1 == count)
            end = gi_print_float(stpcpy(end, i ? ", " : ""), ids[i]);
        else if (i + 1 == ORBITALS_SHOWN)
            end = stpcpy(end, ", ...");
    }
    return GI_BAD_FILE(error,
                       "there is no %s %zu: the file has %zu, with the number%s %s; give `orbital` "
                       "one of those",
                       params->orbital ? "orbital" : "data set",
                       params->orbital ? params->orbital : params->dataset, count,
                       count == 1 ? "" : "s", shown);
}

/* What the reader keeps between orbitals, so that the text is parsed once. */
struct parsed_file {
    gi_shared shared;
    struct cube cube;
    gpuimg_volume geometry; /* owns its atoms */
    size_t orbitals;        /* that the file lists */
};

static void destroy(gi_shared *shared)
{
    struct parsed_file *file = (struct parsed_file *)shared;
    free(file->cube.scanner.values);
    free((void *)file->geometry.atoms);
    free(file);
}

static gpuimg_status choose_listed(const gpuimg_reader *reader, struct parsed_file *file,
                                   size_t index, gpuimg_error *error)
{
    gpuimg_read_params params = reader->params;
    if (index < params.orbital_count)
        params.orbital = params.orbitals[index];
    return choose_orbital(&params, file->cube.scanner.values + 1, file->orbitals,
                          &file->cube.lattice.set, error);
}

/* Refuses a missing orbital before any is given. */
static gpuimg_status parse_file(const gpuimg_reader *reader, struct parsed_file *file)
{
    struct cube *cube = &file->cube;
    GI_TRY(read_grid(cube, &file->geometry));
    GI_TRY(gi_volume_check_limits(reader, cube->lattice.size, cube->error));
    GI_TRY(read_atoms(cube, &file->geometry));
    GI_TRY(read_values(reader, cube, &file->orbitals));
    if (file->orbitals == 0)
        return gi_lattice_check_limits(reader, &cube->lattice, cube->error);
    for (size_t i = 0; i < reader->params.orbital_count; i++)
        GI_TRY(choose_listed(reader, file, i, cube->error));
    return GPUIMG_OK;
}

static gpuimg_status give_volume(const gpuimg_reader *reader, struct parsed_file *file,
                                 gpuimg_host_volume *volume, gpuimg_error *error)
{
    if (file->orbitals > 0)
        GI_TRY(choose_listed(reader, file, reader->volumes, error));
    gpuimg_atom *atoms = NULL;
    if (file->geometry.atom_count > 0) {
        atoms = malloc(file->geometry.atom_count * sizeof *atoms);
        if (!atoms)
            return GI_NO_MEMORY(error);
        memcpy(atoms, file->geometry.atoms, file->geometry.atom_count * sizeof *atoms);
    }
    volume->volume = file->geometry;
    volume->volume.atoms = atoms;
    const float *values = file->cube.scanner.values + (file->orbitals ? 1 + file->orbitals : 0);
    return gi_lattice_arrange(&file->cube.lattice, values, volume, error);
}

gpuimg_status gi_cube_read(gpuimg_reader *reader, gpuimg_host_volume *volume, gpuimg_error *error)
{
    struct parsed_file *file = (struct parsed_file *)reader->times;
    if (!file) {
        file = malloc(sizeof *file);
        if (!file)
            return GI_NO_MEMORY(error);
        *file = (struct parsed_file){
            {1, destroy}, {.scanner.source = &reader->source, .error = error}, volume->volume};
        reader->times = &file->shared;
        GI_TRY(parse_file(reader, file));
    }
    const gpuimg_status status = give_volume(reader, file, volume, error);
    if (reader->volumes + 1 >= reader->params.orbital_count) {
        gi_shared_release(reader->times);
        reader->times = NULL;
    }
    return status;
}
