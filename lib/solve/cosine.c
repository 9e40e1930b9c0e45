#include "solve/cosine.h"

extern const gi_source gi_cl_solve_cosine;

/* As in the kernel. */
enum {
    MAX_SIDE = 256,
};

enum {
    TRANSFORM_ROWS,
    SOLVE_COLUMNS,
    RESTORE_ROWS,
};

bool gi_has_cosine_solver(const gi_system *system)
{
    return system->kind == GI_STENCIL && system->layout.width <= MAX_SIDE &&
           system->layout.height <= MAX_SIDE && gi_conserves(system);
}

gpuimg_status gi_solve_by_cosines(gi_work *work, const gi_system *system, const gpuimg_array *b,
                                  gpuimg_array *x)
{
    const gpuimg_layout *layout = &system->layout;
    gi_program *program = NULL;
    GI_TRY(gi_program_get(work, &gi_cl_solve_cosine, &program, "#define IS_DOUBLE %d",
                          layout->type == GPUIMG_F64));
    const gi_grid grid = gi_grid_of(layout);
    const int32_t radii[2] = {system->stencil.radius_x, system->stencil.radius_y};
    for (int phase = TRANSFORM_ROWS; phase <= RESTORE_ROWS; phase++)
        GI_TRY(GI_LAUNCH(work, program, "transform_lines",
                         phase == SOLVE_COLUMNS ? layout->width : layout->height,
                         GI_ARRAY(phase == TRANSFORM_ROWS ? b : x), GI_ARRAY(x), GI_STRUCT(grid),
                         GI_INT(phase), GI_ARRAY(system->coefficients), GI_STRUCT(radii),
                         GI_REALS(layout->type, system->mass)));
    return GPUIMG_OK;
}
