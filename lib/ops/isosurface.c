/* isosurface: where a volume takes a value, as a mesh or a picture (Ghanem, section 4). */
#include "ops/surface_output.h"

#include "base/image.h"
#include "base/size.h"
#include "mesh/clean.h"
#include "mesh/colouring.h"
#include "mesh/refine.h"
#include "mesh/surfaces.h"
#include "render/colormap.h"
#include "render/colour_names.h"
#include "render/schemes.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEVEL,
    ENCLOSE,
    ENCLOSE_POWER,
    LOBES,
    INSIDE,
    CAP,
    REFINE,
    PHASE,
    IMAG,
    SCHEME,
    COLOR,
    COLOR_BY,
    COLORMAP,
    COLOR_RANGE,
    SPACING,
    INPUT_UNITS,
    OUTPUT_UNITS,
    ATOM_SCALE,
    DRAWING,
    METHOD = DRAWING + GI_PICTURE_OPTION_COUNT,
    LARGEST,
    SMOOTH,
    SIMPLIFY,
    CELL,
    REPEAT,
    COLORBAR,
};

static const char *const methods[] = {"tetrahedra", "cubes", NULL};
static const char *const lobes[] = {"auto", "one", "both", NULL};
static const char *const sides[] = {"auto", "above", "below", NULL};
static const char *const units[] = {"bohr", "angstrom", "nm", "um", "mm", "m", NULL};
static const double metres[] = {5.29177210903e-11, 1e-10, 1e-9, 1e-6, 1e-3, 1};

static const gpuimg_option options[] = {
    [LEVEL] = {"level", 0, GPUIMG_OPTION_NUMBERS, "L[,L...]", .min = -FLT_MAX, .max = FLT_MAX,
               .is_live = true, .takes_sigma = true,
               .help = "the value on each surface, as 0.05 or 3sigma, or - to read lines of them "
                       "from standard input; by default chosen from the data"},
    [ENCLOSE] = {"enclose", 0, GPUIMG_OPTION_INTENSITY, "P%", .min = 0, .max = 100,
                 .help = "choose the level that encloses this fraction of the field"},
    [ENCLOSE_POWER] =
        {"enclose-power", 0, GPUIMG_OPTION_INTEGER, "N", .min = 1, .max = 2,
         .help = "of the values in that fraction; by default 2 for lobes or phases, else 1"},
    [LOBES] = {"lobes", 0, GPUIMG_OPTION_CHOICE, "WHICH", "auto", .choices = lobes,
               .help = "whether a level L has a surface at -L too"},
    [INSIDE] = {"inside", 0, GPUIMG_OPTION_CHOICE, "SIDE", "auto", .choices = sides,
                .help = "which side of the level a surface encloses"},
    [CAP] = {"cap", 0, GPUIMG_OPTION_FLAG, .help = "close the surface at the grid's faces"},
    [REFINE] =
        {"refine", 0, GPUIMG_OPTION_INTEGER, "N", .min = 1, .max = 16,
         .help = "interpolate the grid N times finer; by default only a coarse one, for a picture"},
    [PHASE] = {"phase", 0, GPUIMG_OPTION_VOLUME, "FILE",
               .help = "make the field complex with these phases, in radians"},
    [IMAG] = {"imag", 0, GPUIMG_OPTION_VOLUME, "FILE",
              .help = "make the field complex with these imaginary parts"},
    [SCHEME] = GI_PHASE_SCHEME_OPTION,
    [COLOR] = {"color", 0, GPUIMG_OPTION_TEXT, "COLOR[,COLOR...]",
               .help = "of each surface in turn: a name, or RRGGBB in hexadecimal"},
    [COLOR_BY] = {"color-by", 0, GPUIMG_OPTION_VOLUME, "FILE",
                  .help = "colour the surface by this volume's values"},
    [COLORMAP] =
        {"colormap", 0, GPUIMG_OPTION_CHOICE, "NAME", .choices = gi_colormap_names,
         .help = "for those values; by default coolwarm if they have both signs, else viridis"},
    [COLOR_RANGE] = {"color-range", 0, GPUIMG_OPTION_INTERVAL, "MIN:MAX", .min = -FLT_MAX,
                     .max = FLT_MAX, .help = "the values at that map's ends"},
    [SPACING] = {"spacing", 0, GPUIMG_OPTION_NUMBERS, "X,Y,Z", .min = -1e12, .max = 1e12,
                 .help = "the distance from point to point along each axis"},
    [INPUT_UNITS] = {"input-units", 0, GPUIMG_OPTION_CHOICE, "UNIT", .choices = units,
                     .help = "what the input's lengths are in, whatever it says"},
    [OUTPUT_UNITS] = {"output-units", 0, GPUIMG_OPTION_CHOICE, "UNIT", .choices = units,
                      .help = "convert the mesh and its figures to this unit"},
    [ATOM_SCALE] = {"atom-scale", 0, GPUIMG_OPTION_NUMBER, "X", "1", .min = 0.01, .max = 10,
                    .help = "multiply the radii of the balls and sticks by this"},
    [DRAWING] = GI_PICTURE_OPTIONS,
    [METHOD] = {"method", 0, GPUIMG_OPTION_CHOICE, "NAME", "tetrahedra", .choices = methods,
                .help = "what to march through; cubes give a third of the triangles"},
    [LARGEST] = {"largest", 0, GPUIMG_OPTION_INTEGER, "N", .min = 1, .max = 1e9,
                 .help = "keep only the N largest connected components of each surface"},
    [SMOOTH] = {"smooth", 0, GPUIMG_OPTION_INTEGER, "N", .min = 0, .max = 10000,
                .help = "smooth the mesh N times without shrinking it; 10 suits a mask"},
    [SIMPLIFY] = {"simplify", 0, GPUIMG_OPTION_INTENSITY, "P%", .min = 0, .max = 100,
                  .help = "keep this fraction of the triangles; a closed mesh stays closed"},
    [CELL] = {"cell", 0, GPUIMG_OPTION_FLAG,
              .help = "draw the edges of the unit cell, or of the grid"},
    [REPEAT] = {"repeat", 0, GPUIMG_OPTION_EXTENT, "AxBxC", .min = 1, .max = 100,
                .help = "take the grid as a periodic cell, and repeat it with its atoms"},
    [COLORBAR] = GI_COLORBAR_OPTION,
    {0},
};

static const gpuimg_output outputs[] = {GI_SURFACE_OUTPUT, {0}};

typedef struct parsed {
    uint32_t colours[2 * GI_MAX_LEVELS];
    size_t colour_count;
} parsed;

/* The side inputs on the device. */
typedef struct state {
    gi_field second, colour_field;
} state;

/* What the run works out, step by step. */
typedef struct task {
    gi_run *run;
    gi_field field;
    double unit;  /* of the input, in metres; 0 if that is unknown */
    double scale; /* from the input's lengths to the mesh's */
    gi_extremes range;
    gi_level_request request;
    gi_surfaces surfaces;
    gpuimg_mesh mesh;
    gi_colorbar bar;

    gi_field cell_field;    /* as it was before it was repeated */
    gi_supercell supercell; /* of a periodic field; otherwise the grid's box, once */
    bool is_periodic, has_closing_faces;
} task;

static gpuimg_status check_pairs(const gi_setting *settings, gpuimg_error *error)
{
    static const int exclusive[][2] = {
        {LEVEL, ENCLOSE}, {LEVEL, ENCLOSE_POWER}, {PHASE, IMAG}, {COLOR, COLOR_BY}};
    for (size_t i = 0; i < GI_COUNT(exclusive); i++)
        if (settings[exclusive[i][0]].given && settings[exclusive[i][1]].given)
            return GI_FAIL(error, GPUIMG_ERROR_USAGE, "give `%s` or `%s`, not both",
                           options[exclusive[i][0]].name, options[exclusive[i][1]].name);
    static const int of_colours[] = {COLORMAP, COLOR_RANGE, COLORBAR};
    for (size_t i = 0; i < GI_COUNT(of_colours); i++)
        if (settings[of_colours[i]].given && !settings[COLOR_BY].given)
            return GI_FAIL(error, GPUIMG_ERROR_USAGE, "`%s` needs `color-by`",
                           options[of_colours[i]].name);
    if (settings[LOBES].choice == GI_LOBES_BOTH && settings[INSIDE].choice != GI_INSIDE_AUTO)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "both lobes have their own sides; leave `inside` out");
    return GPUIMG_OK;
}

/* 90%, 90 and 0.9 are the same. */
static double fraction_of(const gi_setting *setting)
{
    return setting->is_percent || setting->number > 1 ? setting->number / 100 : setting->number;
}

static gpuimg_status check_fraction(const gi_setting *settings, int option, gpuimg_error *error)
{
    if (!settings[option].given || settings[option].number > 0)
        return GPUIMG_OK;
    return GI_FAIL(error, GPUIMG_ERROR_USAGE, "`%s` takes a fraction above 0, such as 90%%",
                   options[option].name);
}

static gpuimg_status check(const gi_setting *settings, gpuimg_error *error)
{
    const gi_setting *spacing = &settings[SPACING];
    GI_TRY(check_pairs(settings, error));
    if (settings[LEVEL].count > GI_MAX_LEVELS)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "`level` takes at most %d levels", GI_MAX_LEVELS);
    GI_TRY(check_fraction(settings, ENCLOSE, error));
    GI_TRY(check_fraction(settings, SIMPLIFY, error));
    bool is_spaced = spacing->count == 1 || spacing->count == 3;
    for (size_t i = 0; i < spacing->count; i++)
        is_spaced &= spacing->numbers[i] != 0;
    if (spacing->given && (!is_spaced || spacing->is_percent))
        return GI_FAIL(
            error, GPUIMG_ERROR_USAGE,
            "`spacing` takes three lengths other than 0, such as 1,1,2.5; or one for all");
    return gi_check_picture_options(settings + DRAWING, error);
}

static gpuimg_status parse(const gi_setting *settings, void *result, gi_excerpt *excerpt,
                           gpuimg_error *error)
{
    (void)excerpt;
    parsed *p = result;
    for (const char *next = settings[COLOR].text; next; next = *next ? next + 1 : NULL) {
        next = p->colour_count < GI_COUNT(p->colours)
                   ? gi_read_colour(next, &p->colours[p->colour_count++])
                   : NULL;
        if (!next)
            return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                           "`color` takes colours such as gold or 3a80dc between commas, not '%s'",
                           settings[COLOR].text);
    }
    return GPUIMG_OK;
}

static bool gives_frames(const gi_setting *settings)
{
    return gi_is_turntable(settings + DRAWING);
}

static void needs(const gi_run *run, gpuimg_needs *result)
{
    result->memory +=
        gi_march_memory(run->layout) + gi_picture_memory(run, run->settings + DRAWING);
    for (size_t i = 0; i < DRAWING; i++)
        if (options[i].type == GPUIMG_OPTION_VOLUME && run->settings[i].given)
            result->memory += gi_layout_bytes(&run->settings[i].image.layout);
}

static gpuimg_status upload(const gi_run *run, int option, const char *role, gi_field *field)
{
    const gi_setting *side = &run->settings[option];
    return side->given ? gi_field_upload(run->work, &side->image, side->volume, role, field)
                       : GPUIMG_OK;
}

static gpuimg_status prepare(gi_run *run)
{
    state *s = run->state;
    GI_TRY(upload(run, PHASE, "`phase`", &s->second));
    GI_TRY(upload(run, IMAG, "`imag`", &s->second));
    return upload(run, COLOR_BY, "`color-by`", &s->colour_field);
}

static gpuimg_status refuse_grid(const task *t, const char *option, const gi_field *other,
                                 const char *remedy)
{
    const int32_t *a = other->grid.size;
    const int32_t *b = t->cell_field.grid.size;
    return GI_FAIL(t->run->work->error, GPUIMG_ERROR_INPUT,
                   "`%s` has %dx%dx%d points and the volume %dx%dx%d; %s", option, a[0], a[1], a[2],
                   b[0], b[1], b[2], remedy);
}

static gpuimg_status join_second(task *t)
{
    const gi_field *second = &((const state *)t->run->state)->second;
    const bool is_polar = t->run->settings[PHASE].given;
    const char *option = options[is_polar ? PHASE : IMAG].name;
    if (!second->samples)
        return GPUIMG_OK;
    if (t->field.form != GI_REAL || second->form != GI_REAL)
        return GI_FAIL(t->run->work->error, GPUIMG_ERROR_INPUT,
                       "`%s` joins two real volumes, and one of them is complex already", option);
    if (!gi_same_grid(&t->field, second))
        return refuse_grid(t, option, second, "they must match");
    gi_field_join(&t->field, is_polar ? GI_POLAR : GI_CARTESIAN, second);
    return GPUIMG_OK;
}

/* Applies the spacing and the units. */
static gpuimg_status place_field(task *t)
{
    const gi_setting *settings = t->run->settings;
    gi_lattice *lattice = &t->field.lattice;
    for (size_t i = 0; i < 3 && settings[SPACING].given; i++)
        lattice->axes[i] = gi_scaled(gi_unit(lattice->axes[i]),
                                     settings[SPACING].numbers[i % settings[SPACING].count]);
    t->unit = settings[INPUT_UNITS].given ? metres[settings[INPUT_UNITS].choice]
                                          : t->run->input->volume->unit;
    if (settings[OUTPUT_UNITS].given && t->unit == 0)
        return GI_FAIL(t->run->work->error, GPUIMG_ERROR_INPUT,
                       "its unit of length is unknown; give `input-units` with `output-units`");
    t->scale = settings[OUTPUT_UNITS].given ? t->unit / metres[settings[OUTPUT_UNITS].choice] : 1;
    gi_lattice_scale(lattice, t->scale);
    return gi_field_check_lengths(&t->field, t->run->work->error);
}

static gpuimg_status convert_sigmas(task *t)
{
    gi_work *work = t->run->work;
    gi_spread spread;
    GI_TRY(gi_field_spread(work, &t->field, t->range, &spread));
    for (size_t i = 0; i < t->request.count; i++) {
        const double level = spread.mean + t->request.levels[i] * spread.deviation;
        t->request.levels[i] = fmin(fmax(level, -FLT_MAX), FLT_MAX);
    }
    GI_TRY(gi_record_number(t->run->figures, "mean", spread.mean, work->error));
    return gi_record_number(t->run->figures, "sigma", spread.deviation, work->error);
}

static gpuimg_status choose_surfaces(task *t)
{
    const gi_setting *settings = t->run->settings;
    const parsed *p = t->run->parsed;
    t->request = (gi_level_request){
        .count = settings[LEVEL].count,
        .is_molecular = t->run->input->volume->is_molecular,
        .lobes = (gi_lobes)settings[LOBES].choice,
        .inside = (gi_inside)settings[INSIDE].choice,
        .fraction = fraction_of(&settings[ENCLOSE]),
        .power = (int)settings[ENCLOSE_POWER].number,
    };
    for (size_t i = 0; i < t->request.count; i++)
        t->request.levels[i] = gi_intensity_at(&settings[LEVEL], i, t->run->layout);
    if (settings[LEVEL].is_sigma)
        GI_TRY(convert_sigmas(t));
    GI_TRY(gi_choose_level(t->run->work, &t->field, t->range, &t->request));
    GI_TRY(gi_choose_surfaces(t->run->work, &t->field, t->range, &t->request, &t->surfaces));
    for (size_t i = 0; i < t->surfaces.count && p->colour_count > 0; i++)
        t->surfaces.list[i].colour = p->colours[i % p->colour_count];
    return GPUIMG_OK;
}

static gpuimg_status note_levels(const task *t)
{
    gpuimg_record *figures = t->run->figures;
    gpuimg_error *error = t->run->work->error;
    double *list = NULL;
    if (t->request.count == 1) {
        GI_TRY(gi_record_number(figures, "level", t->request.levels[0], error));
    } else {
        GI_TRY(gi_record_list(figures, "level", t->request.count, 1, &list, error));
        memcpy(list, t->request.levels, t->request.count * sizeof *list);
    }
    GI_TRY(gi_record_text(figures, "lobes", t->surfaces.has_lobes ? "both" : "one", error));
    GI_TRY(gi_record_number(figures, "min", t->range.minimum, error));
    return gi_record_number(figures, "max", t->range.maximum, error);
}

/* A chemist's grid with a cell is periodic, and any grid that is repeated. */
static gpuimg_status repeat_cell(task *t)
{
    gi_run *run = t->run;
    const gi_setting *repeat = &run->settings[REPEAT];
    t->cell_field = t->field;
    t->has_closing_faces = true;
    t->is_periodic =
        repeat->given || (run->settings[CELL].given && run->input->volume->is_molecular);
    if (t->is_periodic)
        GI_TRY(gi_has_closing_faces(run->work, &t->field, &t->has_closing_faces));
    t->supercell = (gi_supercell){
        gi_unit_cell(&t->field, t->has_closing_faces),
        {(int)gi_max(repeat->width, 1), (int)gi_max(repeat->height, 1),
         (int)gi_max(repeat->depth, 1)},
    };
    if (!t->is_periodic)
        return GPUIMG_OK;
    double *edges = NULL;
    GI_TRY(gi_record_list(run->figures, "cell", 3, 3, &edges, run->work->error));
    memcpy(edges, t->supercell.cell.axes, sizeof t->supercell.cell.axes);
    return gi_repeat_field(run->work, t->has_closing_faces, t->supercell.counts, &t->field);
}

/* The caps that an open mesh would get are unknown once it has been cleaned, and so its volume. */
static gpuimg_status clean(task *t, gi_measures *measures)
{
    const gi_setting *settings = t->run->settings;
    gi_cleaning steps = {(size_t)settings[LARGEST].number, (int)settings[SMOOTH].number,
                         fraction_of(&settings[SIMPLIFY]),
                         (gi_march_method)settings[METHOD].choice};
    if (!t->mesh.triangles || !(steps.largest > 0 || steps.rounds > 0 || steps.fraction > 0))
        return GPUIMG_OK;
    GI_TRY(gi_clean(t->run->work, &steps, t->surfaces.list, t->surfaces.count, &t->mesh));
    if (steps.fell_short)
        gi_warn(t->run->warnings, "`simplify` stopped early, since fewer triangles would tear or "
                                  "fold the surface; drop small components with `largest`");
    GI_TRY(gi_mesh_measure(t->run->work, &t->mesh,
                           (gi_gauge){gi_field_extent(&t->field), t->field.lattice.origin},
                           measures));
    measures->volume = steps.is_closed ? measures->volume : NAN;
    return GPUIMG_OK;
}

static gpuimg_status march(task *t, int refinement, gi_measures *measures)
{
    gi_field field = t->field;
    GI_TRY(gi_refine(t->run->work, refinement, &field));
    GI_TRY(gi_march(t->run->work, &field, (gi_march_method)t->run->settings[METHOD].choice,
                    t->run->settings[CAP].given, t->surfaces.list, t->surfaces.count, &t->mesh,
                    measures));
    if (field.samples != t->field.samples)
        gi_discard(t->run->work, field.samples);
    return clean(t, measures);
}

/* The figures are those of the mesh that the user would get, even if a finer one is drawn. */
static gpuimg_status make_mesh(task *t)
{
    const gi_setting *given = &t->run->settings[REFINE];
    const int for_picture = gi_refinement_for_picture(&t->field);
    gi_measures measures;
    GI_TRY(march(t, (int)given->number, &measures));
    GI_TRY(gi_note_mesh(t->run, &t->mesh, measures));
    const bool is_reshaped =
        t->run->settings[SMOOTH].number > 0 || t->run->settings[SIMPLIFY].given;
    if (given->given || is_reshaped || t->run->prefers_mesh || for_picture == 1 ||
        !t->mesh.triangles)
        return GPUIMG_OK;
    return march(t, for_picture, &measures);
}

/* Two files that both say where they lie may differ in their grids. Others match point by point. */
static gpuimg_status place_colour_field(const task *t, gi_field *colour_field)
{
    const gi_setting *settings = t->run->settings;
    const gpuimg_volume *own = &settings[COLOR_BY].volume;
    const gpuimg_volume *input = t->run->input->volume;
    *colour_field = ((const state *)t->run->state)->colour_field;
    if (own->is_placed && input->is_placed && !settings[SPACING].given) {
        const bool converts = own->unit > 0 && input->unit > 0 && !settings[INPUT_UNITS].given;
        gi_lattice_scale(&colour_field->lattice,
                         t->scale * (converts ? own->unit / input->unit : 1));
        return GPUIMG_OK;
    }
    if (!gi_same_grid(&t->cell_field, colour_field))
        return refuse_grid(t, "color-by", colour_field,
                           "they must match, unless both files give their axes");
    colour_field->lattice = t->field.lattice;
    return GPUIMG_OK;
}

/* The second field must be a cell of the same lattice, though it may have other points. */
static gpuimg_status wrap_colour_field(const task *t, const gi_field *field, gi_palette *palette)
{
    const gi_lattice *own = &t->supercell.cell;
    for (int closes = 0; closes < 2; closes++) {
        const gi_lattice cell = gi_unit_cell(field, closes);
        bool matches = true;
        for (int i = 0; i < 3; i++)
            matches &= gi_length(gi_minus(cell.axes[i], own->axes[i])) <
                       0.25 * gi_length(field->lattice.axes[i]);
        for (int i = 0; i < 3 && matches; i++)
            palette->periods[i] = field->grid.size[i] - closes;
    }
    if (palette->periods[0] > 0 || !t->run->settings[REPEAT].given)
        return GPUIMG_OK;
    return GI_FAIL(
        t->run->work->error, GPUIMG_ERROR_INPUT,
        "`color-by` does not span the same cell as the volume, and so cannot be repeated with it");
}

static gpuimg_status colour_vertices(task *t)
{
    gi_run *run = t->run;
    const gi_setting *settings = run->settings;
    gi_field source = t->field;
    if (settings[COLOR_BY].given)
        GI_TRY(place_colour_field(t, &source));
    else if (source.form == GI_REAL || settings[COLOR].given)
        return GPUIMG_OK;
    if (settings[COLORBAR].given && source.form != GI_REAL)
        return GI_FAIL(run->work->error, GPUIMG_ERROR_INPUT,
                       "`colorbar` shows a map of real values, and `color-by` is complex");
    if (!t->mesh.triangles)
        return GPUIMG_OK;

    gi_palette palette = {
        .scheme = settings[SCHEME].choice,
        .map = settings[COLORMAP].given ? settings[COLORMAP].choice : GI_MAP_TO_SUIT,
        .has_range = settings[COLOR_RANGE].given,
        .low = settings[COLOR_RANGE].low,
        .high = settings[COLOR_RANGE].high,
    };
    if (t->is_periodic && settings[COLOR_BY].given)
        GI_TRY(wrap_colour_field(t, &source, &palette));
    GI_TRY(gi_colour_mesh(run->work, &source, &palette, &t->mesh));
    if (palette.outside > 0.05)
        gi_warn(run->warnings,
                "part of the surface lies outside the grid of `color-by`, and has the colours of "
                "that grid's faces; check the origins and units of both files");
    if (source.form != GI_REAL)
        return GPUIMG_OK;
    t->bar = (gi_colorbar){palette.map, palette.low, palette.high};
    GI_TRY(gi_record_number(run->figures, "color_min", palette.low, run->work->error));
    return gi_record_number(run->figures, "color_max", palette.high, run->work->error);
}

/* A surface that hides another is drawn translucent. */
static gpuimg_status show(const task *t, const gpuimg_atom *atoms, size_t atom_count)
{
    const gi_setting *settings = t->run->settings;
    gi_part parts[2 * GI_COUNT(t->surfaces.list) + 1];
    size_t count = 0;
    for (const gi_surface *s = t->surfaces.list; s < t->surfaces.list + t->surfaces.count; s++) {
        const double opacity = gi_is_outer(&t->surfaces, s) ? 0.3 : 1;
        parts[count++] = (gi_part){&t->mesh, s->first, s->size, opacity};
        parts[count++] =
            (gi_part){&t->mesh, gi_mesh_counts_sum(s->first, s->size), s->caps, opacity, true};
    }
    gi_molecule molecule = {atoms,
                            atom_count,
                            1e-10 / (t->unit > 0 ? t->unit : metres[0]),
                            t->scale,
                            settings[ATOM_SCALE].number,
                            .is_periodic = t->is_periodic};
    if (settings[CELL].given)
        molecule.outlined = t->supercell;
    t->run->is_empty = !t->mesh.triangles;
    const gi_colorbar *bar = settings[COLORBAR].given && t->mesh.triangles ? &t->bar : NULL;
    return gi_emit_surface(t->run, settings + DRAWING,
                           (gi_surface_output){&t->mesh, parts, count, molecule, bar});
}

static gpuimg_status show_with_atoms(const task *t)
{
    const gpuimg_volume *v = t->run->input->volume;
    if (!t->is_periodic)
        return show(t, v->atoms, v->atom_count);
    const size_t count = gi_repeat_atoms(&t->supercell, t->scale, v->atoms, v->atom_count, NULL);
    gpuimg_atom *images = calloc(count + 1, sizeof *images);
    if (!images)
        return GI_NO_MEMORY(t->run->work->error);
    gi_repeat_atoms(&t->supercell, t->scale, v->atoms, v->atom_count, images);
    const gpuimg_status status = show(t, images, count);
    free(images);
    return status;
}

static gpuimg_status run_isosurface(gi_run *run)
{
    gi_work *work = run->work;
    task t = {run};
    GI_TRY(gi_field_of(run->input->volume, "the volume", &t.field, work->error));
    t.cell_field = t.field;
    GI_TRY(join_second(&t));
    GI_TRY(place_field(&t));
    GI_TRY(gi_field_range(work, &t.field, &t.range));
    if (isnan(t.range.minimum))
        return GI_FAIL(work->error, GPUIMG_ERROR_INPUT, "the volume holds no finite value");
    GI_TRY(choose_surfaces(&t));
    GI_TRY(note_levels(&t));

    GI_TRY(repeat_cell(&t));
    GI_TRY(make_mesh(&t));
    GI_TRY(colour_vertices(&t));
    GI_TRY(show_with_atoms(&t));
    if (t.mesh.triangles)
        return GPUIMG_OK;
    return GI_FAIL(work->error, GPUIMG_ERROR_NO_RESULT,
                   "there is no surface at level %g%s; the %s from %g to %g", t.request.levels[0],
                   t.request.count > 1 ? " or the others" : "",
                   t.field.form == GI_REAL ? "values run" : "modulus runs", t.range.minimum,
                   t.range.maximum);
}

const gpuimg_operation gi_op_isosurface = {
    .name = "isosurface",
    .summary = "find where a volume takes a value, as a mesh or a picture",
    .input = GPUIMG_VOLUME,
    .options = options,
    .outputs = outputs,
    .methods =
        &(const struct gpuimg_methods){
            .state_size = sizeof(state),
            .check = check,
            .prepare = prepare,
            .needs = needs,
            .run = run_isosurface,
            .gives_frames = gives_frames,
            .parsed_size = sizeof(parsed),
            .parse = parse,
        },
};
