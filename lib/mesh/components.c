#include "mesh/components.h"

#include <stdlib.h>

/* Union-find with path halving. A vertex's parent never has a higher number. */
static uint32_t root_of(uint32_t *parents, uint32_t vertex)
{
    while (parents[vertex] != vertex) {
        parents[vertex] = parents[parents[vertex]];
        vertex = parents[vertex];
    }
    return vertex;
}

gpuimg_status gi_components_find(const gi_editable *mesh, gi_components *components,
                                 gpuimg_error *error)
{
    uint32_t *parents = calloc(mesh->vertex_count, sizeof *parents);
    *components = (gi_components){parents};
    if (!parents)
        return GI_NO_MEMORY(error);
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        parents[v] = v;
    for (const gi_triangle *t = mesh->triangles; t < mesh->triangles + mesh->triangle_count; t++) {
        for (int k = 1; k < 3; k++) {
            const uint32_t a = root_of(parents, t->corners[0]);
            const uint32_t b = root_of(parents, t->corners[k]);
            parents[a > b ? a : b] = a > b ? b : a;
        }
    }
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        parents[v] = parents[v] == v ? (uint32_t)components->count++ : parents[parents[v]];
    return GPUIMG_OK;
}

typedef struct ranking {
    double area;
    uint32_t label;
} ranking;

static int larger_first(const void *first, const void *second)
{
    const ranking *a = first;
    const ranking *b = second;
    if (a->area != b->area)
        return a->area > b->area ? -1 : 1;
    return (a->label > b->label) - (a->label < b->label);
}

gpuimg_status gi_keep_largest(gi_editable *mesh, const gi_components *components,
                              const gi_surface *surface, size_t kept, gpuimg_error *error)
{
    const size_t count = components->count;
    if (kept >= count)
        return GPUIMG_OK;
    ranking *by_label = calloc(2 * count, sizeof *by_label);
    if (!by_label)
        return GI_NO_MEMORY(error);
    ranking *sorted = by_label + count;
    gi_triangle *begin = mesh->triangles + surface->first.triangles;
    const gi_triangle *end = begin + surface->size.triangles + surface->caps.triangles;
    for (const gi_triangle *t = begin; t < end; t++)
        by_label[components->labels[t->corners[0]]].area += gi_length(gi_facet(mesh, t));
    for (uint32_t label = 0; label < count; label++) {
        by_label[label].label = label;
        sorted[label] = by_label[label];
    }
    qsort(sorted, count, sizeof *sorted, larger_first);
    for (gi_triangle *t = begin; t < end; t++)
        t->is_removed =
            larger_first(&by_label[components->labels[t->corners[0]]], &sorted[kept - 1]) > 0;
    free(by_label);
    return GPUIMG_OK;
}
