/* Count, scan, write. kernels/mesh/cells.cl says how points and vertices are numbered. */
#include "mesh/march.h"

#include "base/size.h"
#include "parallel/parallel.h"
#include "parallel/partials.h"

extern const gi_source gi_cl_mesh_march, gi_cl_mesh_cap, gi_cl_mesh_opening;

/* As `surface` in kernels/mesh/cells.cl. */
typedef struct kernel_surface {
    gi_float4 origin, axes[3], duals[3];
    float sign, level, margin;
    uint8_t colour[4];
} kernel_surface;

enum {
    POINTS,
    VERTICES,
    TRIANGLES,
    CAP_VERTICES,
    CAP_TRIANGLES,
    LISTS,
};

/* One surface on its way from the field into the mesh. */
typedef struct march {
    gi_work work;
    const gi_field *field;
    gi_march_method method;
    bool has_caps;
    gpuimg_array *cases;
    gi_program *program, *cap_program;
    kernel_surface surface;
    gpuimg_array *inside, *active; /* a bit for each point */
    gpuimg_array *lists[LISTS];    /* counts for each word or face point, then their scans */
    uint64_t totals[LISTS];
} march;

static kernel_surface for_kernel(const gi_field *field, const gi_surface *surface)
{
    gi_vector duals[3];
    gi_lattice_duals(&field->lattice, duals);
    const double steepest =
        fmax(gi_length(duals[0]), fmax(gi_length(duals[1]), gi_length(duals[2])));

    /* Some four steps from one float to the next, wherever in the grid. */
    const double margin = 0x1p-21 * gi_field_extent(field) * steepest;
    kernel_surface result = {
        .origin = gi_float4_of(field->lattice.origin, 0),
        .sign = surface->sign,
        .level = surface->level,
        .margin = (float)fmin(fmax(margin, 0x1p-17), 0.25),
        .colour = {surface->colour >> 16, surface->colour >> 8 & 255, surface->colour & 255},
    };
    for (int i = 0; i < 3; i++) {
        result.axes[i] = gi_float4_of(field->lattice.axes[i], 0);
        result.duals[i] = gi_float4_of(gi_scaled(duals[i], 1 / steepest), 0);
    }
    return result;
}

static size_t face_points(const gi_field *field)
{
    const int32_t *size = field->grid.size;
    return 2 * ((size_t)size[0] * size[1] + (size_t)size[1] * size[2] + (size_t)size[2] * size[0]);
}

static gpuimg_status make_lists(march *m, int first, int last, size_t length)
{
    for (int i = first; i <= last; i++)
        GI_TRY(gi_list(&m->work, GPUIMG_U32, length, NULL, &m->lists[i]));
    return GPUIMG_OK;
}

static gpuimg_status scan_lists(march *m, int first, int last)
{
    for (int i = first; i <= last; i++) {
        const gpuimg_array *counts = m->lists[i];
        GI_TRY(gi_scan(&m->work, counts, &m->lists[i], &m->totals[i]));
        gi_discard(&m->work, counts);
    }
    return GPUIMG_OK;
}

static gpuimg_status count_surface(march *m)
{
    gi_work *work = &m->work;
    const size_t words = gi_field_pieces(m->field, 32);
    GI_TRY(gi_list(work, GPUIMG_U32, words, NULL, &m->inside));
    GI_TRY(gi_list(work, GPUIMG_U32, words, NULL, &m->active));
    GI_TRY(make_lists(m, POINTS, TRIANGLES, words));
    GI_TRY(GI_LAUNCH(work, m->program, "mark", gi_groups_for(m->program, 4 * words),
                     GI_FIELD_ARGUMENTS(m->field), GI_STRUCT(m->surface), GI_ARRAY(m->inside)));
    GI_TRY(GI_LAUNCH(work, m->program, "count", gi_groups_for(m->program, words),
                     GI_STRUCT(m->field->grid), GI_ARRAY(m->inside), GI_ARRAY(m->cases),
                     GI_ARRAY(m->active), GI_ARRAY(m->lists[POINTS]), GI_ARRAY(m->lists[VERTICES]),
                     GI_ARRAY(m->lists[TRIANGLES])));
    return scan_lists(m, POINTS, TRIANGLES);
}

static gpuimg_status count_caps(march *m)
{
    const size_t points = face_points(m->field);
    GI_TRY(make_lists(m, CAP_VERTICES, CAP_TRIANGLES, points));
    GI_TRY(GI_LAUNCH(&m->work, m->cap_program, "count_caps", gi_groups_for(m->cap_program, points),
                     GI_FIELD_ARGUMENTS(m->field), GI_STRUCT(m->surface),
                     GI_ARRAY(m->lists[CAP_VERTICES]), GI_ARRAY(m->lists[CAP_TRIANGLES])));
    return scan_lists(m, CAP_VERTICES, CAP_TRIANGLES);
}

/* Forgets the surface before, so that memory does not grow with their number. */
static gpuimg_status count(march *m, gi_surface *surface)
{
    gi_work_end(&m->work, GPUIMG_OK);
    m->surface = for_kernel(m->field, surface);
    GI_TRY(count_surface(m));
    if (m->has_caps)
        GI_TRY(count_caps(m));
    surface->size = (gi_mesh_counts){m->totals[VERTICES], m->totals[TRIANGLES]};
    surface->caps = (gi_mesh_counts){m->totals[CAP_VERTICES], m->totals[CAP_TRIANGLES]};
    return GPUIMG_OK;
}

#define MESH_ARGUMENTS(m, points, mesh, first_vertex, first_triangle)                      \
    GI_ARRAY((m)->active), GI_ARRAY((m)->lists[POINTS]), GI_ARRAY(points),                 \
        GI_ARRAY((mesh)->positions), GI_ARRAY((mesh)->normals), GI_ARRAY((mesh)->colours), \
        GI_ARRAY((mesh)->triangles), GI_SCALAR(uint32_t, first_vertex),                    \
        GI_SCALAR(uint32_t, first_triangle)

/* For the surface that was counted last. */
static gpuimg_status write_surface(march *m, const gi_surface *surface, const gpuimg_mesh *mesh)
{
    gi_work *work = &m->work;
    const gi_field *field = m->field;
    const gi_mesh_counts first = surface->first;
    gpuimg_array *points = NULL;
    GI_TRY(gi_list(work, GPUIMG_U32, 4 * gi_max(m->totals[POINTS], 1), NULL, &points));
    GI_TRY(GI_LAUNCH(work, m->program, "list",
                     gi_groups_for(m->program, gi_field_pieces(field, 32)), GI_STRUCT(field->grid),
                     GI_ARRAY(m->inside), GI_ARRAY(m->active), GI_ARRAY(m->lists[POINTS]),
                     GI_ARRAY(m->lists[VERTICES]), GI_ARRAY(m->lists[TRIANGLES]),
                     GI_ARRAY(m->cases), GI_ARRAY(points)));
    GI_TRY(GI_LAUNCH(work, m->program, "write", gi_groups_for(m->program, m->totals[POINTS]),
                     GI_FIELD_ARGUMENTS(field), GI_STRUCT(m->surface),
                     MESH_ARGUMENTS(m, points, mesh, first.vertices, first.triangles),
                     GI_ARRAY(m->cases), GI_LONG(m->totals[POINTS])));
    if (!m->has_caps)
        return GPUIMG_OK;
    const gi_mesh_counts caps = gi_mesh_counts_sum(first, surface->size);
    return GI_LAUNCH(
        work, m->cap_program, "write_caps", gi_groups_for(m->cap_program, face_points(field)),
        GI_FIELD_ARGUMENTS(field), GI_STRUCT(m->surface),
        MESH_ARGUMENTS(m, points, mesh, first.vertices, caps.triangles),
        GI_SCALAR(uint32_t, caps.vertices), GI_ARRAY(m->lists[CAP_VERTICES]),
        GI_ARRAY(m->lists[CAP_TRIANGLES]), GI_INT(gi_lattice_volume(&field->lattice) < 0));
}

/* The mesh's size is known only when all are counted, so all but the last are counted twice. */
static gpuimg_status march_all(march *m, gi_work *work, gi_surface *surfaces, size_t number,
                               gpuimg_mesh *mesh)
{
    gi_mesh_counts size = {0};
    for (size_t i = 0; i < number; i++) {
        GI_TRY(count(m, &surfaces[i]));
        surfaces[i].first = size;
        size = gi_mesh_counts_sum(size, gi_mesh_counts_sum(surfaces[i].size, surfaces[i].caps));
    }
    GI_TRY(gi_mesh_make(work, size, mesh));
    if (!mesh->triangles)
        return GPUIMG_OK;
    for (size_t i = number; i-- > 0;) {
        if (i + 1 < number)
            GI_TRY(count(m, &surfaces[i]));
        GI_TRY(write_surface(m, &surfaces[i], mesh));
    }
    return GPUIMG_OK;
}

static gpuimg_status get_program(gi_work *work, const march *m, const gi_source *source,
                                 gi_program **program)
{
    return gi_field_program_with(work, m->field, source,
                                 m->method == GI_CUBES ? "\n#define CUBES 1" : "\n#define CUBES 0",
                                 program);
}

/* A rim's rounding counts in proportion to its height, so volumes are taken along this axis. */
static int shortest_axis(const gi_field *field)
{
    const int32_t *size = field->grid.size;
    const int shorter = size[1] < size[2] ? 1 : 2;
    return size[0] < size[shorter] ? 0 : shorter;
}

static gi_gauge gauge_of(const gi_field *field)
{
    gi_vector duals[3];
    gi_lattice_duals(&field->lattice, duals);
    const int shortest = shortest_axis(field);
    const gi_vector axis = field->lattice.axes[shortest];
    return (gi_gauge){gi_field_extent(field), field->lattice.origin, gi_unit(axis),
                      gi_scaled(duals[shortest], gi_length(axis))};
}

static gpuimg_status add_openings(gi_work *work, const march *m, const gi_surface *surface,
                                  double *volume)
{
    const gi_field *field = m->field;
    gi_program *program = NULL;
    GI_TRY(get_program(work, m, &gi_cl_mesh_opening, &program));
    const size_t groups = gi_groups_for(program, face_points(field));
    const kernel_surface s = for_kernel(field, surface);
    gpuimg_array *parts = NULL;
    GI_TRY(gi_list(work, GPUIMG_F32, groups, NULL, &parts));
    GI_TRY(GI_LAUNCH(work, program, "measure_openings", groups, GI_FIELD_ARGUMENTS(field),
                     GI_STRUCT(s), GI_INT(shortest_axis(field)), GI_ARRAY(parts)));
    double cells = 0;
    GI_TRY(gi_reduce_partials(work, parts, 1, GI_REDUCE_SUM, &cells));
    *volume += cells * fabs(gi_lattice_volume(&field->lattice));
    return GPUIMG_OK;
}

gpuimg_status gi_march(gi_work *work, const gi_field *field, gi_march_method method, bool has_caps,
                       gi_surface *surfaces, size_t count, gpuimg_mesh *mesh, gi_measures *measures)
{
    march m = {{work->device, work->error}, field, method, has_caps};
    GI_TRY(get_program(work, &m, &gi_cl_mesh_march, &m.program));
    if (has_caps)
        GI_TRY(get_program(work, &m, &gi_cl_mesh_cap, &m.cap_program));
    GI_TRY(gi_cases_upload(work, method, gi_lattice_volume(&field->lattice) < 0, &m.cases));
    GI_TRY(gi_work_end(&m.work, march_all(&m, work, surfaces, count, mesh)));
    gi_discard(work, m.cases);

    GI_TRY(gi_mesh_measure(work, mesh, gauge_of(field), measures));
    for (size_t i = 0; i < count && !has_caps; i++)
        if (surfaces[i].size.triangles > 0)
            GI_TRY(add_openings(work, &m, &surfaces[i], &measures->volume));
    return GPUIMG_OK;
}

uint64_t gi_march_memory(const gpuimg_layout *samples)
{
    return 6 * sizeof(uint32_t) * samples->height * gi_divide_up(samples->width, 32);
}
