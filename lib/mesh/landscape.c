#include "mesh/landscape.h"

#include "base/image.h"

extern const gi_source gi_cl_mesh_landscape;

/* As in kernels/mesh/landscape.cl. */
enum {
    RINGS = 3,
};

typedef struct kernel_solid {
    gi_float4 low, high;
    int32_t columns, rows;
    float ceiling;
} kernel_solid;

gpuimg_status gi_landscape_mesh(gi_work *work, const gpuimg_array *values,
                                const gpuimg_array *picture, const gi_solid *solid,
                                gpuimg_mesh *mesh)
{
    const gpuimg_layout *layout = gpuimg_array_layout(values);
    const size_t points = layout->width * layout->height;
    const size_t cells = (layout->width - 1) * (layout->height - 1);
    const size_t border = 2 * (layout->width + layout->height - 2);
    const kernel_solid s = {gi_float4_of(solid->low, 0), gi_float4_of(solid->high, 0),
                            (int32_t)layout->width, (int32_t)layout->height, (float)solid->ceiling};
    gi_program *program = NULL;
    GI_TRY(gi_program_get(work, &gi_cl_mesh_landscape, &program, "%s", ""));
    GI_TRY(gi_mesh_make(
        work, (gi_mesh_counts){points + RINGS * border + 1, 2 * cells + (2 * RINGS + 1) * border},
        mesh));
    GI_TRY(GI_LAUNCH(work, program, "raise_grid", gi_groups_for(program, points), GI_ARRAY(values),
                     GI_LONG(gi_layout_pitch(layout)), GI_ARRAY(picture),
                     GI_LONG(gi_layout_stride(gpuimg_array_layout(picture))), GI_STRUCT(s),
                     GI_ARRAY(mesh->positions), GI_ARRAY(mesh->normals), GI_ARRAY(mesh->colours),
                     GI_ARRAY(mesh->triangles)));
    return GI_LAUNCH(work, program, "enclose", gi_groups_for(program, border), GI_STRUCT(s),
                     GI_ARRAY(mesh->positions), GI_ARRAY(mesh->normals), GI_ARRAY(mesh->colours),
                     GI_ARRAY(mesh->triangles));
}
