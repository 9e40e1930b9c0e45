/*
 * A low-pass filter by twicing: with S for a few steps of Laplacian smoothing, a round is 2S - SS,
 * which puts back what S shrinks. One step makes it Taubin's filter. It would still shrink
 * components of a few cells, so each round ends by moving the vertices along their normals until
 * the volume is restored.
 */
#include "mesh/smooth.h"

#include <stdlib.h>

/* The fraction of the way to its neighbours' mean that a vertex goes in a step. */
static const double step_size = 0.6;

enum {
    NEWTON_STEPS = 4,
};

/* Volumes are six times those of the cones from the apex. A rim is fixed, so they serve there too.
 */
typedef struct body {
    gi_vector apex;
    double target, volume;
    double slope; /* of the volume, as all free vertices move outwards */
    double offset;
} body;

typedef struct smoother {
    gi_editable *mesh;
    const gi_components *components;
    body *bodies;            /* one for each component */
    gi_vector *moves, *once; /* one for each vertex; `once` holds its position after S */
} smoother;

static void laplacian_step(const smoother *s)
{
    gi_editable *mesh = s->mesh;
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        gi_vector sum = {0};
        double count = 0;
        GI_EACH_AROUND (t, mesh, v) {
            sum = gi_moved(sum, 1, mesh->vertices[gi_corner_after(t, v, 1)].position);
            count++;
        }
        s->moves[v] = count > 0 && mesh->vertices[v].kind == GI_FREE_VERTEX
                          ? gi_minus(gi_scaled(sum, 1 / count), mesh->vertices[v].position)
                          : (gi_vector){0};
    }
    for (size_t v = 0; v < mesh->vertex_count; v++)
        mesh->vertices[v].position = gi_moved(mesh->vertices[v].position, step_size, s->moves[v]);
}

static void filter(const smoother *s, int steps)
{
    gi_vertex *vertices = s->mesh->vertices;
    for (int step = 0; step < 2 * steps; step++) {
        for (size_t v = 0; step == steps && v < s->mesh->vertex_count; v++)
            s->once[v] = vertices[v].position;
        laplacian_step(s);
    }
    for (size_t v = 0; v < s->mesh->vertex_count; v++)
        vertices[v].position = gi_moved(s->once[v], 1, gi_minus(s->once[v], vertices[v].position));
}

/* Finds the volumes and their slopes, and leaves the free vertices' normals in `moves`. */
static void measure(const smoother *s)
{
    const gi_editable *mesh = s->mesh;
    for (body *b = s->bodies; b < s->bodies + s->components->count; b++)
        b->volume = b->slope = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        s->moves[v] = (gi_vector){0};
    for (const gi_triangle *t = mesh->triangles; t < mesh->triangles + mesh->triangle_count; t++) {
        if (t->is_removed)
            continue;
        body *b = &s->bodies[s->components->labels[t->corners[0]]];
        const gi_vector facet = gi_facet(mesh, t);
        b->volume += gi_dot(facet, gi_minus(mesh->vertices[t->corners[0]].position, b->apex));
        for (int k = 0; k < 3; k++)
            s->moves[t->corners[k]] = gi_moved(s->moves[t->corners[k]], 1, facet);
    }
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const double slope = mesh->vertices[v].kind == GI_FREE_VERTEX ? gi_length(s->moves[v]) : 0;
        s->bodies[s->components->labels[v]].slope += slope;
        s->moves[v] = gi_scaled(s->moves[v], slope > 0 ? 1 / slope : 0);
    }
}

/*
 * A step of Newton's method, on the cube root of a volume that must grow, so that it does not
 * overshoot. Returns whether all volumes were within 5% before it.
 */
static bool restore_volumes(const smoother *s)
{
    bool was_close = true;
    measure(s);
    for (body *b = s->bodies; b < s->bodies + s->components->count; b++) {
        const double ratio = b->volume != 0 ? b->target / b->volume : 0;
        const double change = ratio > 1 ? 3 * b->volume * (cbrt(ratio) - 1) : b->target - b->volume;
        b->offset = b->slope > 0 ? change / b->slope : 0;
        was_close &= b->slope == 0 || fabs(ratio - 1) < 0.05;
    }
    for (size_t v = 0; v < s->mesh->vertex_count; v++) {
        gi_vector *position = &s->mesh->vertices[v].position;
        *position = gi_moved(*position, s->bodies[s->components->labels[v]].offset, s->moves[v]);
    }
    return was_close;
}

static void smooth(const smoother *s, int rounds, int steps)
{
    for (size_t v = 0; v < s->mesh->vertex_count; v++)
        s->bodies[s->components->labels[v]].apex = s->mesh->vertices[v].position;
    measure(s);
    for (body *b = s->bodies; b < s->bodies + s->components->count; b++)
        b->target = b->volume;
    for (int round = 0; round < rounds; round++) {
        filter(s, steps);
        for (int step = 0; step < NEWTON_STEPS; step++)
            if (restore_volumes(s))
                break;
    }
}

gpuimg_status gi_smooth(gi_editable *mesh, const gi_components *components, int rounds, int steps,
                        gpuimg_error *error)
{
    const smoother s = {mesh, components, calloc(components->count, sizeof *s.bodies),
                        calloc(mesh->vertex_count, sizeof *s.moves),
                        calloc(mesh->vertex_count, sizeof *s.once)};
    const bool has_memory = s.bodies && s.moves && s.once;
    if (has_memory)
        smooth(&s, rounds, steps);
    free(s.bodies);
    free(s.moves);
    free(s.once);
    return has_memory ? GPUIMG_OK : GI_NO_MEMORY(error);
}
