#include "mesh/radial.h"

#include "base/image.h"
#include "render/schemes.h"

extern const gi_source gi_cl_mesh_radial;

gpuimg_status gi_spherical_make(gi_work *work, size_t steps, gi_spherical *tables)
{
    const gpuimg_layout layout = {2 * steps, steps + 1, 1, GPUIMG_C64};
    GI_TRY(gi_array(work, &layout, &tables->values));
    GI_TRY(gi_array(work, &layout, &tables->by_theta));
    return gi_array(work, &layout, &tables->by_phi);
}

gpuimg_status gi_radial_mesh(gi_work *work, const gi_spherical *tables, int scheme,
                             gpuimg_mesh *mesh)
{
    const gpuimg_layout *layout = gpuimg_array_layout(tables->values);
    const size_t between_poles = layout->width * (layout->height - 2);
    gi_program *program = NULL;
    gpuimg_array *phases = NULL;
    GI_TRY(gi_program_get(work, &gi_cl_mesh_radial, &program, "%s", ""));
    GI_TRY(gi_mesh_make(work, (gi_mesh_counts){between_poles + 2, 2 * between_poles}, mesh));
    GI_TRY(gi_list(work, GPUIMG_C64, between_poles + 2, NULL, &phases));
    GI_TRY(GI_LAUNCH(
        work, program, "deform", gi_groups_for(program, layout->width * layout->height),
        GI_ARRAY(tables->values), GI_ARRAY(tables->by_theta), GI_ARRAY(tables->by_phi),
        GI_LONG(gi_layout_pitch(layout)), GI_INT(layout->height - 1), GI_ARRAY(mesh->positions),
        GI_ARRAY(mesh->normals), GI_ARRAY(phases), GI_ARRAY(mesh->triangles)));
    gi_discard(work, mesh->colours);
    GI_TRY(gi_phase_colours(work, scheme, phases, &mesh->colours));
    gi_discard(work, phases);
    return GPUIMG_OK;
}
