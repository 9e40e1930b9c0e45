#include "mesh/refine.h"

#include "base/size.h"

extern const gi_source gi_cl_mesh_refine;

enum {
    MAX_FOR_PICTURE = 6,
    POINTS_FOR_PICTURE = 1 << 22,
};

static gpuimg_status refine_along(gi_work *work, int axis, int factor, gi_field *field)
{
    size_t size[3];
    for (int i = 0; i < 3; i++)
        size[i] = (size_t)(field->grid.size[i] - 1) * (i == axis ? factor : 1) + 1;
    gi_field fine;
    gi_program *program = NULL;
    GI_TRY(gi_field_like(work, field, size, "the refined volume", &fine));
    GI_TRY(gi_field_program(work, field, &gi_cl_mesh_refine, &program));
    const int32_t step[4] = {axis == 0, axis == 1, axis == 2};
    GI_TRY(GI_LAUNCH(work, program, "refine", gi_groups_for(program, gi_field_pieces(field, 1)),
                     GI_FIELD_ARGUMENTS(field), GI_STRUCT(step), GI_INT(factor),
                     GI_ARRAY(fine.samples), GI_STRUCT(fine.grid)));
    fine.lattice.axes[axis] = gi_scaled(fine.lattice.axes[axis], 1.0 / factor);
    *field = fine;
    return GPUIMG_OK;
}

gpuimg_status gi_refine(gi_work *work, int factor, gi_field *field)
{
    for (int axis = 2; axis >= 0 && factor > 1; axis--) {
        const gpuimg_array *coarser = field->samples;
        GI_TRY(refine_along(work, axis, factor, field));
        if (axis < 2)
            gi_discard(work, coarser);
    }
    return GPUIMG_OK;
}

int gi_refinement_for_picture(const gi_field *field)
{
    const double capacity = POINTS_FOR_PICTURE / (double)gi_field_pieces(field, 1);
    return (int)fmin(fmax(cbrt(capacity), 1), MAX_FOR_PICTURE);
}
