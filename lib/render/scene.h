/* A scene for the rasteriser: ranges of triangles from meshes that have normals and colours. */
#ifndef GI_RENDER_SCENE_H
#define GI_RENDER_SCENE_H

#include <gpuimg/value.h>

/* How many vertices and triangles something has, or where in a mesh they begin. */
typedef struct gi_mesh_counts {
    uint64_t vertices, triangles;
} gi_mesh_counts;

static inline gi_mesh_counts gi_mesh_counts_sum(gi_mesh_counts a, gi_mesh_counts b)
{
    return (gi_mesh_counts){a.vertices + b.vertices, a.triangles + b.triangles};
}

static inline gi_mesh_counts gi_mesh_size(const gpuimg_mesh *mesh)
{
    if (!mesh->triangles)
        return (gi_mesh_counts){0};
    return (gi_mesh_counts){gpuimg_array_layout(mesh->positions)->width,
                            gpuimg_array_layout(mesh->triangles)->width};
}

typedef struct gi_part {
    const gpuimg_mesh *mesh;
    gi_mesh_counts first, size;
    double opacity;
    bool is_flat; /* shaded by its triangles' own normals */
} gi_part;

/* A mesh's parts follow each other in its order, and cover all of it. */
typedef struct gi_scene {
    const gi_part *parts;
    size_t count;
} gi_scene;

#endif
