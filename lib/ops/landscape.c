#include "ops/landscape.h"

#include "base/image.h"
#include "base/size.h"
#include "mesh/landscape.h"

#include <complex.h>
#include <stdlib.h>
#include <string.h>

enum {
    MESH_STEPS = 256,
    MAX_PICTURE_STEPS = 2048, /* unless the user asks for more */
    MAX_SIDE = 1 << 15,       /* as in GI_PICTURE_OPTIONS */
};

/* Of the base below |f| = 0, as a fraction of the domain's longer side. */
static const double base_thickness = 0.02;

/* The real axis runs to the right, and the imaginary one away. */
static const double usual_view[] = {-115, 30};

/* Of a ceiling, which the kernel takes as a float. */
static const double largest = 1e30;

/* The settings of GI_PICTURE_OPTIONS, which borrow from the landscape's. */
typedef struct drawing {
    gi_setting settings[GI_PICTURE_OPTION_COUNT];
} drawing;

static drawing drawing_of(const gi_landscape *l)
{
    drawing d = {{[GI_PICTURE_SIZE] = *l->size, [GI_TURN_FRAMES] = {.number = l->turns}}};
    memcpy(&d.settings[GI_VIEW], &l->settings[GI_LANDSCAPE_VIEWING],
           (GI_NO_ATOMS - GI_VIEW) * sizeof(gi_setting));
    if (!d.settings[GI_VIEW].given)
        d.settings[GI_VIEW] = (gi_setting){true, .numbers = (double *)usual_view, .count = 2};
    return d;
}

gpuimg_status gi_landscape_check(const gi_landscape *l, const gpuimg_option *options,
                                 gpuimg_error *error)
{
    if (!l->settings[GI_LANDSCAPE].given) {
        for (int i = 0; i < GI_LANDSCAPE_OPTION_COUNT; i++)
            if (l->settings[i].given)
                return GI_FAIL(error, GPUIMG_ERROR_USAGE, "`%s` needs `landscape`",
                               options[i].name);
        return GPUIMG_OK;
    }
    if (gi_max(l->size->width, l->size->height) > MAX_SIDE)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "a landscape's picture has at most %d pixels a side; lower `size`",
                       MAX_SIDE);
    const drawing d = drawing_of(l);
    return gi_check_picture_options(d.settings, error);
}

size_t gi_landscape_steps(const gi_landscape *l, bool is_mesh)
{
    if (l->settings[GI_RESOLUTION].given)
        return (size_t)l->settings[GI_RESOLUTION].number;
    const size_t side = gi_max(l->size->width, l->size->height);
    return is_mesh ? MESH_STEPS : gi_min(gi_max(side, MESH_STEPS), MAX_PICTURE_STEPS);
}

uint64_t gi_landscape_memory(const gi_landscape *l, const gi_run *run)
{
    const uint64_t side = gi_landscape_steps(l, run->prefers_mesh) + 1;
    const uint64_t bytes_for_a_point = 8 + 3 + 2 * 12 + 3 + 2 * 12;
    const drawing d = drawing_of(l);
    return side * side * bytes_for_a_point + gi_picture_memory(run, d.settings);
}

static double length_of(gi_span span)
{
    return span.high - span.low;
}

static double longer_side(const gi_view *domain)
{
    return fmax(length_of(domain->across), length_of(domain->up));
}

/* Cells are about square, but a narrow domain gets an eighth of the steps across it. */
static size_t spread_points(gi_span *span, double longer, size_t steps)
{
    const double own = ceil((double)steps * fmax(length_of(*span) / longer, 0.125) - 1e-6);
    const double margin = length_of(*span) / own / 2;
    *span = (gi_span){span->low - margin, span->high + margin};
    return (size_t)own + 1;
}

gpuimg_status gi_landscape_grid(const gi_view *domain, size_t steps, gi_view *grid,
                                gpuimg_error *error)
{
    *grid = *domain;
    grid->width = spread_points(&grid->across, longer_side(domain), steps);
    grid->height = spread_points(&grid->up, longer_side(domain), steps);
    return gi_view_settle(grid, false, error);
}

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* What rounding has taken just past a round number stays at it. */
static double rounded_up(double value)
{
    static const double factors[] = {1, 1.5, 2, 3, 4, 5, 6, 8, 10};
    const double power = pow(10, floor(log10(value)));
    size_t i = 0;
    while (i + 1 < GI_COUNT(factors) && factors[i] * power < value * (1 - 1e-5))
        i++;
    return factors[i] * power;
}

/* Twice the 90th percentile of the moduli cuts off poles, and the maximum spares a smooth hill. */
gpuimg_status gi_landscape_find_ceiling(gi_run *run, gpuimg_array *values, double *ceiling)
{
    gpuimg_image view;
    GI_TRY(gpuimg_array_view(values, &view, run->work->error));
    float *moduli = calloc(view.layout.width * view.layout.height, sizeof *moduli);
    if (!moduli)
        return GI_NO_MEMORY(run->work->error);
    size_t count = 0;
    for (size_t y = 0; y < view.layout.height; y++) {
        for (size_t x = 0; x < view.layout.width; x++) {
            moduli[count] = cabsf(((const float complex *)gi_row(&view, y))[x]);
            count += moduli[count] >= 1 / largest && moduli[count] <= largest;
        }
    }
    qsort(moduli, count, sizeof *moduli, compare_floats);
    *ceiling = count ? rounded_up(fmin(moduli[count - 1], 2.0 * moduli[count * 9 / 10])) : 1;
    free(moduli);
    if (count == 0)
        gi_warn(run->warnings, "the landscape is flat, since |f| is nowhere between 1e-30 and "
                               "1e30; scale the expression, or move `domain`");
    return GPUIMG_OK;
}

/* Floats could not tell apart the points of a deep zoom, so in doubles its middle is the origin. */
static gi_solid solid_of(const gi_landscape *l, const gi_view *domain, double ceiling)
{
    const double side = longer_side(domain);
    gi_solid s = {
        {domain->across.low, domain->up.low, -base_thickness * side},
        {domain->across.high, domain->up.high, l->settings[GI_LANDSCAPE_HEIGHT].number * side},
        ceiling};
    if (domain->has_doubles) {
        s.high = (gi_vector){length_of(domain->across) / 2, length_of(domain->up) / 2, s.high.z};
        s.low = (gi_vector){-s.high.x, -s.high.y, s.low.z};
    }
    return s;
}

/*
 * A mesh with nothing to draw, whose points the camera must frame too: the top of the vertical
 * axis, or in a film that of the whole box, so that the camera keeps still.
 */
static gpuimg_status make_outline(gi_work *work, const gi_box_axes *box, bool is_whole,
                                  double azimuth, gpuimg_mesh *mesh)
{
    gi_mesh_lists lists;
    gpuimg_status status = gi_mesh_lists_make((gi_mesh_counts){4, 1}, &lists, work->error);
    for (int i = 0; status == GPUIMG_OK && i < 4; i++) {
        const gi_float4 top =
            gi_float4_of(gi_box_axes_top(box, is_whole ? 45 + 90 * i : azimuth), 0);
        memcpy(lists.positions[i], (float[]){top.x, top.y, top.z}, sizeof *lists.positions);
    }
    if (status == GPUIMG_OK)
        status = gi_mesh_lists_upload(work, &lists, mesh);
    gi_mesh_lists_free(&lists);
    return status;
}

gpuimg_status gi_landscape_emit(const gi_landscape *l, gi_run *run, const gi_view *domain,
                                double ceiling, const gpuimg_array *values,
                                const gpuimg_array *colours)
{
    gi_work *work = run->work;
    const gi_solid solid = solid_of(l, domain, ceiling);
    gpuimg_mesh mesh = {0};
    gi_measures measures;
    GI_TRY(gi_landscape_mesh(work, values, colours, &solid, &mesh));
    GI_TRY(gi_mesh_measure(work, &mesh, (gi_gauge){longer_side(domain), solid.low}, &measures));
    GI_TRY(gi_note_mesh(run, &mesh, measures));

    drawing d = drawing_of(l);
    const gi_box_axes box = {
        solid.low,
        solid.high,
        {domain->across, domain->up, {ceiling * solid.low.z / solid.high.z, ceiling}},
    };
    gpuimg_mesh outline = {0};
    if (!run->prefers_mesh && (l->has_axes || l->is_swept))
        GI_TRY(make_outline(work, &box, l->is_swept || l->turns > 1, d.settings[GI_VIEW].numbers[0],
                            &outline));
    if (l->has_axes && !d.settings[GI_VIEW_WIDTH].given)
        d.settings[GI_ZOOM].number *= gi_box_axes_zoom(&box, l->size->width, l->size->height);

    gi_part parts[3] = {{&mesh, .size = gi_mesh_size(&mesh), .opacity = 1},
                        {&outline, .size = gi_mesh_size(&outline), .opacity = 1}};
    GI_TRY(gi_emit_surface(run, d.settings,
                           (gi_surface_output){&mesh, parts, 2, .axes = l->has_axes ? &box : NULL,
                                               .hides_progress = l->turns <= 1}));
    gi_mesh_discard(work, &outline);
    gi_mesh_discard(work, &mesh);
    return GPUIMG_OK;
}
