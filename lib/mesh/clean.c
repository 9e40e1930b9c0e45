#include "mesh/clean.h"

#include "mesh/components.h"
#include "mesh/simplify.h"
#include "mesh/smooth.h"

#include <stdlib.h>

/* Tetrahedra give shorter edges, and so need more steps to smooth as far. */
static const int steps_for[] = {[GI_TETRAHEDRA] = 5, [GI_CUBES] = 2};

/* These two steps need the components, and do not change which vertices they have. */
static gpuimg_status select_and_smooth(const gi_cleaning *cleaning, const gi_surface *surfaces,
                                       size_t count, gi_editable *mesh, gpuimg_error *error)
{
    gi_components components;
    gpuimg_status status = gi_components_find(mesh, &components, error);
    for (size_t i = 0; status == GPUIMG_OK && cleaning->largest > 0 && i < count; i++)
        status = gi_keep_largest(mesh, &components, &surfaces[i], cleaning->largest, error);
    if (status == GPUIMG_OK && cleaning->rounds > 0)
        status = gi_smooth(mesh, &components, cleaning->rounds, steps_for[cleaning->method], error);
    free(components.labels);
    return status;
}

static size_t triangles_left(const gi_editable *mesh)
{
    size_t count = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        count += !mesh->triangles[i].is_removed;
    return count;
}

/* With caps a mesh is always closed, and without them it is open just where it has a rim. */
static bool is_closed(const gi_editable *mesh)
{
    bool has_rim = false;
    for (const gi_triangle *t = mesh->triangles; t < mesh->triangles + mesh->triangle_count; t++) {
        if (t->is_cap)
            return true;
        for (int k = 0; k < 3 && !t->is_removed; k++)
            has_rim |= mesh->vertices[t->corners[k]].kind == GI_RIM_VERTEX;
    }
    return !has_rim;
}

static gpuimg_status edit(gi_cleaning *cleaning, const gi_surface *surfaces, size_t count,
                          gi_editable *mesh, gpuimg_error *error)
{
    if (cleaning->largest > 0 || cleaning->rounds > 0)
        GI_TRY(select_and_smooth(cleaning, surfaces, count, mesh, error));
    if (cleaning->fraction > 0) {
        const size_t before = triangles_left(mesh);
        const size_t target = (size_t)(cleaning->fraction * (double)before);
        GI_TRY(gi_simplify(mesh, before - target, error));
        cleaning->fell_short = triangles_left(mesh) > target + target / 20;
    }
    if (cleaning->rounds > 0 || cleaning->fraction > 0)
        gi_editable_find_normals(mesh);
    cleaning->is_closed = is_closed(mesh);
    return GPUIMG_OK;
}

gpuimg_status gi_clean(gi_work *work, gi_cleaning *cleaning, gi_surface *surfaces, size_t count,
                       gpuimg_mesh *mesh)
{
    gi_editable editable;
    gpuimg_status status = gi_editable_download(work, mesh, surfaces, count, &editable);
    gi_mesh_discard(work, mesh);
    if (status == GPUIMG_OK)
        status = edit(cleaning, surfaces, count, &editable, work->error);
    if (status == GPUIMG_OK)
        status = gi_editable_upload(work, &editable, surfaces, count, mesh);
    gi_editable_free(&editable);
    return status;
}
