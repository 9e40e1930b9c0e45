/* A manifold mesh in host memory, with the triangles round each vertex, for editing. */
#ifndef GI_MESH_EDITABLE_H
#define GI_MESH_EDITABLE_H

#include "mesh/march.h"

typedef enum gi_vertex_kind {
    GI_FREE_VERTEX,
    GI_CAP_VERTEX,
    GI_RIM_VERTEX, /* where the surface ends, or meets a cap */
} gi_vertex_kind;

typedef struct gi_vertex {
    gi_vector position;
    float normal[3];
    uint8_t colour[3];
    uint8_t kind;
} gi_vertex;

typedef struct gi_triangle {
    uint32_t corners[3];
    bool is_cap, is_removed;
} gi_triangle;

/* Edits mark triangles as removed, and keep the order of both lists. */
typedef struct gi_editable {
    gi_vertex *vertices;
    gi_triangle *triangles;
    size_t vertex_count, triangle_count;

    /* Vertex v has the triangles from around[firsts[v]] up to around[firsts[v + 1]]. */
    size_t *firsts;
    uint32_t *around;
} gi_editable;

/* Visits the triangles that a vertex had when they were last indexed, but no removed one. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define GI_EACH_AROUND(t, mesh, vertex)                                               \
    for (size_t at = (mesh)->firsts[vertex]; at < (mesh)->firsts[(vertex) + 1]; at++) \
        for (gi_triangle *t = &(mesh)->triangles[(mesh)->around[at]]; t && !t->is_removed; t = NULL)
// NOLINTEND(bugprone-macro-parentheses)

/* Fetches the mesh that gi_march made of these surfaces. Free it even after a failure. */
gpuimg_status gi_editable_download(gi_work *work, const gpuimg_mesh *source,
                                   const gi_surface *surfaces, size_t count, gi_editable *mesh);

/* Makes a mesh of what remains, and says where in it the surfaces now lie. */
gpuimg_status gi_editable_upload(gi_work *work, gi_editable *mesh, gi_surface *surfaces,
                                 size_t count, gpuimg_mesh *result);

void gi_editable_free(gi_editable *mesh);

/* Brings `firsts` and `around` up to date. */
void gi_editable_index(gi_editable *mesh);

/* Sets each normal to the area-weighted mean of the triangles' own. Caps keep theirs. */
void gi_editable_find_normals(gi_editable *mesh);

/* The corner that comes `steps` after a vertex of the triangle. */
static inline uint32_t gi_corner_after(const gi_triangle *t, uint32_t vertex, int steps)
{
    return t->corners[((t->corners[1] == vertex) + 2 * (t->corners[2] == vertex) + steps) % 3];
}

/* The triangle in which an edge runs from `from` to `to`; NULL if there is none. */
const gi_triangle *gi_triangle_with_edge(const gi_editable *mesh, uint32_t from, uint32_t to);

/* Twice the triangle's area, along its normal. */
static inline gi_vector gi_facet(const gi_editable *mesh, const gi_triangle *t)
{
    const gi_vector a = mesh->vertices[t->corners[0]].position;
    return gi_cross(gi_minus(mesh->vertices[t->corners[1]].position, a),
                    gi_minus(mesh->vertices[t->corners[2]].position, a));
}

#endif
