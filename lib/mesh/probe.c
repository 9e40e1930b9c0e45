#include "mesh/probe.h"

#include "mesh/mesh.h"

extern const gi_source gi_cl_mesh_probe;

/* As in the kernel. */
typedef struct placement {
    gi_float4 origin, duals[3];
} placement;

gpuimg_status gi_probe(gi_work *work, const gi_field *field, const gpuimg_mesh *mesh,
                       gpuimg_array **values)
{
    gi_vector duals[3];
    gi_lattice_duals(&field->lattice, duals);
    const placement place = {
        gi_float4_of(field->lattice.origin, 0),
        {gi_float4_of(duals[0], 0), gi_float4_of(duals[1], 0), gi_float4_of(duals[2], 0)},
    };
    const size_t count = gi_mesh_size(mesh).vertices;
    gi_program *program = NULL;
    GI_TRY(gi_field_program(work, field, &gi_cl_mesh_probe, &program));
    GI_TRY(gi_list(work, field->form == GI_REAL ? GPUIMG_F32 : GPUIMG_C64, count, NULL, values));
    return GI_LAUNCH(work, program, "probe", gi_groups_for(program, count),
                     GI_FIELD_ARGUMENTS(field), GI_STRUCT(place), GI_ARRAY(mesh->positions),
                     GI_LONG(count), GI_ARRAY(*values));
}
