/*
 * Edge collapses in the order of their quadric errors, after Garland and Heckbert. Each pass sorts
 * the edges, and collapses cheap ones that share no vertex.
 *
 * meshoptimizer's simplifier does not test the link condition. At necks and small components it
 * leaves edges with four triangles, which a printer's slicer rejects.
 */
#include "mesh/simplify.h"

#include "base/size.h"
#include "mesh/quadric.h"

#include <stdlib.h>
#include <string.h>

/* A slight pull towards the old vertices makes every quadric regular, and flat parts even. */
static const double pull = 1e-4;
static const double rim_weight = 10;

/* The cosine of the largest angle by which a collapse may turn a triangle. */
static const double min_cosine = 0.3;

enum {
    KEYS = 1 << 16,
};

/* `from` merges into `to`. */
typedef struct collapse {
    uint32_t from, to;
    uint32_t key; /* the upper bits of the error as a float */
} collapse;

typedef struct simplifier {
    gi_editable *mesh;
    gi_vector origin; /* quadrics are in lengths from here, times `scale` */
    double scale;
    gi_quadric *quadrics;
    bool *is_locked; /* a vertex that has changed in this pass, so that its index is stale */
    collapse *unsorted, *sorted;
    size_t *starts; /* of each key in `sorted` */
} simplifier;

static gi_vector position_of(const simplifier *s, uint32_t vertex)
{
    return s->mesh->vertices[vertex].position;
}

static gi_vector scaled(const simplifier *s, gi_vector position)
{
    return gi_scaled(gi_minus(position, s->origin), s->scale);
}

/* An open rim is held by planes that stand on its edges. */
static void add_triangle(const simplifier *s, const gi_triangle *t)
{
    const gi_vector facet = gi_scaled(gi_facet(s->mesh, t), s->scale * s->scale);
    const double area = gi_length(facet);
    for (int k = 0; k < 3 && area > 0; k++) {
        const uint32_t v = t->corners[k];
        const uint32_t next = t->corners[(k + 1) % 3];
        const gi_vector p = scaled(s, position_of(s, v));
        gi_quadric_add_plane(&s->quadrics[v], area, gi_scaled(facet, 1 / area), p);
        for (int i = 0; i < 3; i++)
            gi_quadric_add_plane(&s->quadrics[v], pull * area, (gi_vector){i == 0, i == 1, i == 2},
                                 p);
        if (s->mesh->vertices[v].kind != GI_RIM_VERTEX || gi_triangle_with_edge(s->mesh, next, v))
            continue;
        const gi_vector edge = gi_minus(scaled(s, position_of(s, next)), p);
        for (int end = 0; end < 2; end++)
            gi_quadric_add_plane(&s->quadrics[end ? next : v], rim_weight * gi_dot(edge, edge),
                                 gi_unit(gi_cross(edge, facet)), p);
    }
}

static void find_quadrics(simplifier *s)
{
    const gi_editable *mesh = s->mesh;
    double extent = 0;
    s->origin = position_of(s, 0);
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        extent = fmax(extent, gi_length(gi_minus(position_of(s, v), s->origin)));
    s->scale = 1 / extent;
    for (const gi_triangle *t = mesh->triangles; t < mesh->triangles + mesh->triangle_count; t++)
        if (!t->is_removed)
            add_triangle(s, t);
}

/* Only a free vertex moves, so rims and caps stay on the grid's faces. */
static gi_vector merged_position(const simplifier *s, collapse c, const gi_quadric *sum)
{
    const gi_vector to = position_of(s, c.to);
    if (s->mesh->vertices[c.to].kind != GI_FREE_VERTEX)
        return to;
    const gi_vector edge = gi_minus(position_of(s, c.from), to);
    const gi_vector middle = gi_moved(to, 0.5, edge);
    const gi_vector best = gi_moved(s->origin, 1 / s->scale, gi_quadric_minimum(sum));
    const gi_vector offset = gi_minus(best, middle);
    return gi_dot(offset, offset) <= gi_dot(edge, edge) ? best : middle;
}

/* A rim vertex merges only along its rim. An edge between free vertices is listed once. */
static bool is_candidate(const gi_editable *mesh, const gi_triangle *t, collapse c)
{
    const gi_vertex_kind from = mesh->vertices[c.from].kind;
    const gi_vertex_kind to = mesh->vertices[c.to].kind;
    if (from != GI_RIM_VERTEX)
        return to != GI_FREE_VERTEX || c.from < c.to;
    if (to != GI_RIM_VERTEX)
        return false;
    const gi_triangle *across = gi_triangle_with_edge(mesh, c.to, c.from);
    return !across || across->is_cap != t->is_cap;
}

static uint32_t key_of(const simplifier *s, collapse c)
{
    const gi_quadric sum = gi_quadric_sum(&s->quadrics[c.from], &s->quadrics[c.to]);
    const float error = (float)fabs(gi_quadric_at(&sum, scaled(s, merged_position(s, c, &sum))));
    uint32_t bits = 0;
    memcpy(&bits, &error, sizeof bits);
    return bits >> 15 & (KEYS - 1);
}

/* A counting sort. Returns how many collapses there are. */
static size_t list_collapses(const simplifier *s)
{
    const gi_editable *mesh = s->mesh;
    size_t count = 0;
    memset(s->starts, 0, (KEYS + 1) * sizeof *s->starts);
    for (const gi_triangle *t = mesh->triangles; t < mesh->triangles + mesh->triangle_count; t++) {
        for (int k = 0; k < 3 && !t->is_removed; k++) {
            collapse c = {t->corners[k], t->corners[(k + 1) % 3]};
            if (is_candidate(mesh, t, c)) {
                c.key = key_of(s, c);
                s->starts[c.key + 1]++;
                s->unsorted[count++] = c;
            }
        }
    }
    for (size_t key = 0; key < KEYS; key++)
        s->starts[key + 1] += s->starts[key];
    for (size_t i = 0; i < count; i++)
        s->sorted[s->starts[s->unsorted[i].key]++] = s->unsorted[i];
    return count;
}

static bool has_corner(const gi_triangle *t, uint32_t vertex)
{
    return t->corners[0] == vertex || t->corners[1] == vertex || t->corners[2] == vertex;
}

static bool are_neighbours(const gi_editable *mesh, uint32_t a, uint32_t b)
{
    GI_EACH_AROUND (t, mesh, a)
        if (has_corner(t, b))
            return true;
    return false;
}

static size_t triangles_around(const gi_editable *mesh, uint32_t vertex)
{
    size_t count = 0;
    GI_EACH_AROUND (t, mesh, vertex)
        count++;
    return count;
}

/*
 * The link condition: the two ends have no neighbour in common but the tips of the edge's own
 * triangles. A tetrahedron and a lone triangle pass that test, and are the smallest components.
 */
static bool keeps_topology(const gi_editable *mesh, collapse c)
{
    const gi_triangle *left = gi_triangle_with_edge(mesh, c.from, c.to);
    const gi_triangle *right = gi_triangle_with_edge(mesh, c.to, c.from);
    if (!left)
        return false;
    const uint32_t left_tip = gi_corner_after(left, c.from, 2);
    const uint32_t right_tip = right ? gi_corner_after(right, c.to, 2) : left_tip;
    GI_EACH_AROUND (t, mesh, c.from) {
        for (int steps = 1; steps < 3; steps++) {
            const uint32_t v = gi_corner_after(t, c.from, steps);
            if (v != c.to && v != left_tip && v != right_tip && are_neighbours(mesh, c.to, v))
                return false;
        }
    }
    return triangles_around(mesh, c.from) + triangles_around(mesh, c.to) > (right ? 6 : 2);
}

/* Whether moving a vertex folds over a triangle that it does not share with `other`. */
static bool folds(const simplifier *s, uint32_t vertex, uint32_t other, gi_vector position)
{
    GI_EACH_AROUND (t, s->mesh, vertex) {
        if (has_corner(t, other))
            continue;
        const gi_vector a = gi_minus(position_of(s, gi_corner_after(t, vertex, 1)), position);
        const gi_vector b = gi_minus(position_of(s, gi_corner_after(t, vertex, 2)), position);
        const gi_vector before = gi_facet(s->mesh, t);
        const gi_vector after = gi_cross(a, b);
        const bool is_flattened = gi_length(after) < 1e-3 * gi_length(before);
        if (is_flattened ||
            gi_dot(before, after) <= min_cosine * gi_length(before) * gi_length(after))
            return true;
    }
    return false;
}

/* Returns how many triangles went: none, if the edge may not collapse. */
static size_t try_collapse(const simplifier *s, collapse c)
{
    if (!keeps_topology(s->mesh, c))
        return 0;
    const gi_quadric sum = gi_quadric_sum(&s->quadrics[c.from], &s->quadrics[c.to]);
    const gi_vector position = merged_position(s, c, &sum);
    if (folds(s, c.from, c.to, position) || folds(s, c.to, c.from, position))
        return 0;
    size_t removed = 0;
    GI_EACH_AROUND (t, s->mesh, c.from) {
        t->is_removed = has_corner(t, c.to);
        removed += t->is_removed;
        for (int k = 0; k < 3; k++)
            t->corners[k] = t->corners[k] == c.from ? c.to : t->corners[k];
    }
    s->mesh->vertices[c.to].position = position;
    s->quadrics[c.to] = sum;
    s->is_locked[c.from] = s->is_locked[c.to] = true;
    return removed;
}

/* Stops early, so that costly edges do not take the place of cheap ones that are only locked. */
static size_t run_pass(const simplifier *s, size_t surplus)
{
    memset(s->is_locked, 0, s->mesh->vertex_count * sizeof *s->is_locked);
    const size_t count = list_collapses(s);
    size_t budget = gi_min(count / 4, surplus + count / 64) + 1;
    size_t removed = 0;
    for (const collapse *c = s->sorted; c < s->sorted + count && budget > 0 && removed < surplus;
         c++) {
        const bool is_locked = s->is_locked[c->from] || s->is_locked[c->to];
        const size_t gone = is_locked ? 0 : try_collapse(s, *c);
        removed += gone;
        budget -= is_locked || gone > 0;
    }
    gi_editable_index(s->mesh);
    return removed;
}

gpuimg_status gi_simplify(gi_editable *mesh, size_t surplus, gpuimg_error *error)
{
    simplifier s = {
        mesh,
        .quadrics = calloc(mesh->vertex_count, sizeof *s.quadrics),
        .is_locked = calloc(mesh->vertex_count, sizeof *s.is_locked),
        .unsorted = calloc(3 * mesh->triangle_count, sizeof *s.unsorted),
        .sorted = calloc(3 * mesh->triangle_count, sizeof *s.sorted),
        .starts = calloc(KEYS + 1, sizeof *s.starts),
    };
    const bool has_memory = s.quadrics && s.is_locked && s.unsorted && s.sorted && s.starts;
    if (has_memory)
        find_quadrics(&s);
    for (size_t removed = 1; has_memory && surplus > 0 && removed > 0;) {
        removed = run_pass(&s, surplus);
        surplus -= gi_min(removed, surplus);
    }
    free(s.quadrics);
    free(s.is_locked);
    free(s.unsorted);
    free(s.sorted);
    free(s.starts);
    return has_memory ? GPUIMG_OK : GI_NO_MEMORY(error);
}
