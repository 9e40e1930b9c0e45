#include "solve/system.h"

#include "base/size.h"

#include <stdlib.h>

extern const gi_source gi_cl_solve_sweep;

enum {
    LARGE_PLANE = 1 << 21, /* pixels */
    MAX_WEIGHTS = (2 * GI_MAX_RADIUS + 1) * (2 * GI_MAX_RADIUS + 1),
};

gpuimg_status gi_stencil_system(gi_work *work, const gi_stencil *stencil,
                                const gpuimg_layout *layout, bool reflects, gi_system *system)
{
    *system = (gi_system){
        .kind = GI_STENCIL,
        .layout = *layout,
        .mass = gi_stencil_sum(stencil),
        .ghost_x = reflects,
        .ghost_y = reflects,
        .stencil = *stencil,
    };
    double doubles[MAX_WEIGHTS];
    float singles[MAX_WEIGHTS];
    size_t count = 0;
    GI_FOR_OFFSETS (stencil, dx, dy) {
        doubles[count] = GI_WEIGHT(stencil, dx, dy);
        singles[count++] = (float)GI_WEIGHT(stencil, dx, dy);
    }
    gpuimg_array *weights = NULL;
    GI_TRY(gi_list(work, layout->type, count,
                   layout->type == GPUIMG_F64 ? (void *)doubles : singles, &weights));
    system->coefficients = weights;
    return GPUIMG_OK;
}

bool gi_conserves(const gi_system *system)
{
    if (system->kind == GI_STENCIL)
        return system->ghost_x == 1 && gi_stencil_mirrors(&system->stencil, true, false) &&
               gi_stencil_mirrors(&system->stencil, false, true);
    return system->ghost_x == 1 && system->fixed_pixels == 0 && !system->has_leaks;
}

int gi_colour_count(const gi_system *system)
{
    if (system->kind != GI_STENCIL)
        return 4;
    const gi_stencil *stencil = &system->stencil;
    const int side =
        1 + (stencil->radius_x > stencil->radius_y ? stencil->radius_x : stencil->radius_y);
    GI_FOR_OFFSETS (stencil, dx, dy)
        if (GI_WEIGHT(stencil, dx, dy) != 0 && abs(dx) + abs(dy) > 1)
            return side * side;
    return 2;
}

int gi_code_of_one(gpuimg_type type)
{
    if (type == GPUIMG_U8)
        return INT8_MAX;
    return type == GPUIMG_U16 ? INT16_MAX : 0;
}

/* The rows that a work-item takes on a large plane: as many as a GPU's registers hold. */
static int tall_rows(const gi_work *work, const gi_system *system)
{
    if (gi_uses_strips(work->device) || system->stencil.radius_x > 1 ||
        system->stencil.radius_y > 1)
        return 1;
    return system->kind == GI_STENCIL ? 4 : 1;
}

/*
 * The stencil's shape is compiled in, and its weights are not: one program then serves every level
 * of a multigrid, and every time step.
 */
static gpuimg_status build(gi_work *work, const gi_system *system, gpuimg_type stored,
                           gi_program **program)
{
    const bool is_stencil = system->kind == GI_STENCIL;
    char pattern[2 * MAX_WEIGHTS + 1] = "";
    char *next = pattern;
    GI_FOR_OFFSETS (&system->stencil, dx, dy) {
        *next++ = (dx || dy) && GI_WEIGHT(&system->stencil, dx, dy) != 0 ? '1' : '0';
        *next++ = ',';
    }
    const char *const code_types[] = {[GPUIMG_U8] = "char", [GPUIMG_U16] = "short"};
    const int one = gi_code_of_one(stored);
    return gi_program_get(
        work, &gi_cl_solve_sweep, program,
        "#define IS_DOUBLE %d\n#define STORED %s\n#define CODES %d\n#define KIND %d\n"
        "#define RADIUS_X %d\n#define RADIUS_Y %d\n#define ROWS %d\n#define PATTERN %s",
        system->layout.type == GPUIMG_F64, one ? code_types[stored] : gi_kernel_type(stored), one,
        (int)system->kind, is_stencil ? system->stencil.radius_x : 1,
        is_stencil ? system->stencil.radius_y : 1, tall_rows(work, system), pattern);
}

gpuimg_status gi_run_sweep(gi_work *work, gi_system *system, const gi_sweep *sweep,
                           gpuimg_array *out)
{
    /* A plane may be larger than the system needs. */
    const gpuimg_layout *stored = &(gpuimg_layout){system->layout.width, system->layout.height, 1,
                                                   gpuimg_array_layout(out)->type};
    gi_program **program = &system->programs[gi_code_of_one(stored->type) ? stored->type : 0];
    if (!*program)
        GI_TRY(build(work, system, stored->type, program));

    const struct {
        gi_grid vectors, coefficients;
        int32_t has_leaks, divisor, colours, colour;
    } layout = {gi_grid_of(stored), gi_grid_of(&system->layout),
                system->has_leaks,  (int32_t)sweep->divisor,
                sweep->colours,     sweep->colour};
    const gpuimg_type type = system->layout.type;
    const size_t rows =
        stored->width * stored->height >= LARGE_PLANE ? (size_t)tall_rows(work, system) : 1;
    const gpuimg_layout blocks = {stored->width, gi_divide_up(stored->height, rows), 1,
                                  stored->type};
    return GI_LAUNCH(work, *program, "sweep", gi_vector_groups(work, *program, &blocks, type),
                     GI_ARRAY(system->coefficients), GI_ARRAY(sweep->x), GI_ARRAY(sweep->y),
                     GI_ARRAY(sweep->b), GI_ARRAY(out), GI_STRUCT(layout),
                     GI_REALS(type, sweep->keep, sweep->carry, sweep->step, system->mass,
                              system->scale, system->ghost_x, system->ghost_y),
                     GI_INT(rows));
}
