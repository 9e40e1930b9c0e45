#include "mesh/editable.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

void gi_editable_index(gi_editable *mesh)
{
    const gi_triangle *end = mesh->triangles + mesh->triangle_count;
    memset(mesh->firsts, 0, (mesh->vertex_count + 1) * sizeof *mesh->firsts);
    for (const gi_triangle *t = mesh->triangles; t < end; t++)
        for (int k = 0; k < 3 && !t->is_removed; k++)
            mesh->firsts[t->corners[k]]++;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        mesh->firsts[v + 1] += mesh->firsts[v];
    for (const gi_triangle *t = mesh->triangles; t < end; t++)
        for (int k = 0; k < 3 && !t->is_removed; k++)
            mesh->around[--mesh->firsts[t->corners[k]]] = (uint32_t)(t - mesh->triangles);
}

const gi_triangle *gi_triangle_with_edge(const gi_editable *mesh, uint32_t from, uint32_t to)
{
    GI_EACH_AROUND (t, mesh, from)
        if (gi_corner_after(t, from, 1) == to)
            return t;
    return NULL;
}

static gi_vertex_kind kind_of(const gi_editable *mesh, uint32_t vertex)
{
    /* In a closed fan, each neighbour follows the vertex once and precedes it once. */
    uint32_t unpaired = 0;
    bool has_cap = false;
    bool has_surface = false;
    GI_EACH_AROUND (t, mesh, vertex) {
        unpaired ^= gi_corner_after(t, vertex, 1) ^ gi_corner_after(t, vertex, 2);
        has_cap |= t->is_cap;
        has_surface |= !t->is_cap;
    }
    if (unpaired || (has_cap && has_surface))
        return GI_RIM_VERTEX;
    return has_cap ? GI_CAP_VERTEX : GI_FREE_VERTEX;
}

static void unpack(const gi_mesh_lists *lists, gi_editable *mesh)
{
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const float *p = lists->positions[v];
        mesh->vertices[v].position = (gi_vector){p[0], p[1], p[2]};
        memcpy(mesh->vertices[v].normal, lists->normals[v], sizeof *lists->normals);
        memcpy(mesh->vertices[v].colour, lists->colours[v], sizeof *lists->colours);
    }
    for (size_t i = 0; i < mesh->triangle_count; i++)
        memcpy(mesh->triangles[i].corners, lists->triangles[i], sizeof *lists->triangles);
}

gpuimg_status gi_editable_download(gi_work *work, const gpuimg_mesh *source,
                                   const gi_surface *surfaces, size_t count, gi_editable *mesh)
{
    const gi_mesh_counts size = gi_mesh_size(source);
    *mesh = (gi_editable){
        calloc(size.vertices, sizeof *mesh->vertices),
        calloc(size.triangles, sizeof *mesh->triangles),
        size.vertices,
        size.triangles,
        calloc(size.vertices + 1, sizeof *mesh->firsts),
        calloc(size.triangles, 3 * sizeof *mesh->around),
    };
    if (!mesh->vertices || !mesh->triangles || !mesh->firsts || !mesh->around)
        return GI_NO_MEMORY(work->error);
    gi_mesh_lists lists;
    gpuimg_status status = gi_mesh_lists_make(size, &lists, work->error);
    if (status == GPUIMG_OK)
        status = gi_mesh_lists_read(work, source, &lists);
    if (status == GPUIMG_OK)
        unpack(&lists, mesh);
    gi_mesh_lists_free(&lists);
    GI_TRY(status);

    for (const gi_surface *s = surfaces; s < surfaces + count; s++)
        for (size_t i = 0; i < s->caps.triangles; i++)
            mesh->triangles[s->first.triangles + s->size.triangles + i].is_cap = true;
    gi_editable_index(mesh);
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        mesh->vertices[v].kind = kind_of(mesh, v);
    return GPUIMG_OK;
}

static bool is_used(const gi_editable *mesh, size_t vertex)
{
    return mesh->firsts[vertex + 1] > mesh->firsts[vertex];
}

/* How much remains of a part of the mesh. */
static gi_mesh_counts remainder_of(const gi_editable *mesh, gi_mesh_counts first,
                                   gi_mesh_counts size)
{
    gi_mesh_counts left = {0};
    for (size_t i = 0; i < size.vertices; i++)
        left.vertices += is_used(mesh, first.vertices + i);
    for (size_t i = 0; i < size.triangles; i++)
        left.triangles += !mesh->triangles[first.triangles + i].is_removed;
    return left;
}

/* Enters a vertex in a hash table of positions, unless another has the same. */
static bool claim_position(const gi_mesh_lists *lists, uint32_t vertex, uint32_t *table,
                           size_t size)
{
    const float *p = lists->positions[vertex];
    uint64_t hash = 0;
    for (int k = 0; k < 3; k++) {
        uint32_t bits = 0;
        memcpy(&bits, &(float){p[k] + 0.0F}, sizeof bits);
        hash = (hash ^ bits) * 0x9e3779b97f4a7c15;
    }
    size_t slot = (hash ^ hash >> 32) % size;
    for (; table[slot] != UINT32_MAX; slot = (slot + 1) % size) {
        const float *q = lists->positions[table[slot]];
        if (p[0] == q[0] && p[1] == q[1] && p[2] == q[2])
            return false;
    }
    table[slot] = vertex;
    return true;
}

/* An STL file would weld vertices that have come to coincide, so they part by a step of a float. */
static void separate_vertices(const gi_mesh_lists *lists, uint32_t *table)
{
    const size_t size = 3 * lists->size.triangles;
    memset(table, 0xff, size * sizeof *table);
    for (uint32_t v = 0; v < lists->size.vertices; v++) {
        float *p = lists->positions[v];
        while (!claim_position(lists, v, table, size))
            for (int k = 0; k < 3; k++)
                p[k] = nextafterf(p[k], copysignf(FLT_MAX, lists->normals[v][k]));
    }
}

/* Overwrites `around` with the vertices' new numbers. */
static void pack(gi_editable *mesh, const gi_mesh_lists *lists)
{
    uint32_t *numbers = mesh->around;
    uint32_t next = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        if (!is_used(mesh, v))
            continue;
        const gi_float4 position = gi_float4_of(mesh->vertices[v].position, 0);
        memcpy(lists->positions[next], &position, sizeof *lists->positions);
        memcpy(lists->normals[next], mesh->vertices[v].normal, sizeof *lists->normals);
        memcpy(lists->colours[next], mesh->vertices[v].colour, sizeof *lists->colours);
        numbers[v] = next++;
    }
    next = 0;
    for (const gi_triangle *t = mesh->triangles; t < mesh->triangles + mesh->triangle_count; t++) {
        for (int k = 0; k < 3 && !t->is_removed; k++)
            lists->triangles[next][k] = numbers[t->corners[k]];
        next += !t->is_removed;
    }
}

gpuimg_status gi_editable_upload(gi_work *work, gi_editable *mesh, gi_surface *surfaces,
                                 size_t count, gpuimg_mesh *result)
{
    gi_editable_index(mesh);
    gi_mesh_counts size = {0};
    for (gi_surface *s = surfaces; s < surfaces + count; s++) {
        s->caps = remainder_of(mesh, gi_mesh_counts_sum(s->first, s->size), s->caps);
        s->size = remainder_of(mesh, s->first, s->size);
        s->first = size;
        size = gi_mesh_counts_sum(size, gi_mesh_counts_sum(s->size, s->caps));
    }
    gi_mesh_lists lists;
    gpuimg_status status = gi_mesh_lists_make(size, &lists, work->error);
    if (status == GPUIMG_OK) {
        pack(mesh, &lists);
        separate_vertices(&lists, mesh->around);
        status = gi_mesh_lists_upload(work, &lists, result);
    }
    gi_mesh_lists_free(&lists);
    return status;
}

void gi_editable_free(gi_editable *mesh)
{
    free(mesh->vertices);
    free(mesh->triangles);
    free(mesh->firsts);
    free(mesh->around);
}

void gi_editable_find_normals(gi_editable *mesh)
{
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        gi_vector sum = {0};
        GI_EACH_AROUND (t, mesh, v)
            sum = gi_moved(sum, !t->is_cap, gi_facet(mesh, t));
        if (gi_length(sum) > 0) {
            const gi_float4 normal = gi_float4_of(gi_unit(sum), 0);
            memcpy(mesh->vertices[v].normal, &normal, sizeof mesh->vertices[v].normal);
        }
    }
}
