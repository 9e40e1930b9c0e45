#include "solve/plane.h"

#include "base/image.h"
#include "base/size.h"

#include <string.h>

extern const gi_source gi_cl_solve_vectors;

enum {
    TILE_COLUMNS = 32, /* as in the kernels */
    SUMS = sizeof(gi_sums) / sizeof(double),
};

gi_grid gi_grid_of(const gpuimg_layout *layout)
{
    return (gi_grid){(int32_t)layout->width, (int32_t)layout->height,
                     (int32_t)gi_layout_pitch(layout)};
}

const gi_reals *gi_fill_reals(gpuimg_type type, const double values[8], gi_reals *storage)
{
    for (size_t i = 0; i < 8; i++) {
        if (type == GPUIMG_F64)
            storage->doubles[i] = values[i];
        else
            storage->singles[i] = (float)values[i];
    }
    return storage;
}

size_t gi_vector_width(const gpuimg_device *device, gpuimg_type type)
{
    return gi_uses_strips(device) && type != GPUIMG_F64 ? 8 : 4;
}

size_t gi_plane_groups(const gi_program *program, size_t columns, size_t rows)
{
    const size_t group = gi_program_group(program);
    if (gi_program_has_strips(
            program)) /* waking a second core takes as long as a few thousand items */
        return gi_groups_for(program, gi_min(rows, gi_divide_up(columns * rows, 4096)));
    const size_t across = gi_min(group, TILE_COLUMNS);
    return gi_divide_up(columns, across) * gi_divide_up(rows, group / across);
}

size_t gi_vector_groups(gi_work *work, const gi_program *program, const gpuimg_layout *layout,
                        gpuimg_type type)
{
    const size_t columns = (size_t)gi_grid_of(layout).stride / gi_vector_width(work->device, type);
    return gi_plane_groups(program, columns, layout->height);
}

gpuimg_status gi_ensure_plane(gi_work *work, const gpuimg_layout *model, gpuimg_array **plane)
{
    return *plane ? GPUIMG_OK : gi_array(work, model, plane);
}

/* What a launch over one plane needs. */
typedef struct pass {
    gi_program *program;
    gpuimg_type type;
    gi_grid grid;
    size_t groups;
} pass;

static gpuimg_status pass_over(gi_work *work, const gpuimg_array *plane, pass *p)
{
    const gpuimg_layout *layout = gpuimg_array_layout(plane);
    *p = (pass){.type = layout->type, .grid = gi_grid_of(layout)};
    GI_TRY(gi_program_get(work, &gi_cl_solve_vectors, &p->program, "#define IS_DOUBLE %d",
                          layout->type == GPUIMG_F64));
    p->groups = gi_vector_groups(work, p->program, layout, layout->type);
    return GPUIMG_OK;
}

gpuimg_status gi_begin_host_plane(gi_work *work, const gpuimg_layout *layout, gpuimg_image *plane)
{
    GI_TRY(gpuimg_image_alloc(layout, plane, work->error));
    memset(plane->data, 0, gi_layout_bytes(&plane->layout));
    return GPUIMG_OK;
}

void gi_put(const gpuimg_image *plane, size_t x, size_t y, double value)
{
    if (plane->layout.type == GPUIMG_F64)
        ((double *)gi_row(plane, y))[x] = value;
    else
        ((float *)gi_row(plane, y))[x] = (float)value;
}

gpuimg_status gi_end_host_plane(gi_work *work, gpuimg_image *plane, gpuimg_array **array)
{
    const gpuimg_status status = gi_array_from(work, &plane->layout, plane->data, array);
    gpuimg_image_free(plane);
    return status;
}

gpuimg_status gi_axpby(gi_work *work, double p, const gpuimg_array *x, double q,
                       const gpuimg_array *y, double shift, gpuimg_array *out)
{
    pass all;
    GI_TRY(pass_over(work, out, &all));
    return GI_LAUNCH(work, all.program, "axpby", all.groups, GI_ARRAY(x), GI_ARRAY(y),
                     GI_ARRAY(out), GI_STRUCT(all.grid), GI_REALS(all.type, p, q, shift));
}

gpuimg_status gi_sum_into(gi_work *work, const gpuimg_array *a, const gpuimg_array *b,
                          gi_slots *slots, int slot)
{
    pass all;
    GI_TRY(pass_over(work, a, &all));
    if (!slots->sums) {
        GI_TRY(gi_list(work, all.type, gi_busy_groups(work->device) * SUMS, NULL, &slots->parts));
        GI_TRY(gi_list(work, all.type, (size_t)GI_SLOTS * SUMS, NULL, &slots->sums));
    }
    const size_t vectors =
        (size_t)all.grid.stride / gi_vector_width(work->device, all.type) * (size_t)all.grid.height;
    const size_t groups = gi_groups_for(all.program, gi_divide_up(vectors, 4));
    GI_TRY(GI_LAUNCH(work, all.program, "sum_parts", groups, GI_ARRAY(a), GI_ARRAY(b),
                     GI_LONG(vectors), GI_ARRAY(slots->parts)));
    return GI_LAUNCH(work, all.program, "add_parts", 1, GI_ARRAY(slots->parts), GI_INT(groups),
                     GI_ARRAY(slots->sums), GI_INT(slot));
}

gpuimg_status gi_read_slot(gi_work *work, const gi_slots *slots, int slot, gi_sums *sums)
{
    gi_reals read;
    GI_TRY(gi_read(work, slots->sums, (size_t)slot * SUMS, SUMS, &read));
    if (gpuimg_array_layout(slots->sums)->type == GPUIMG_F64)
        *sums = (gi_sums){read.doubles[0], read.doubles[1], read.doubles[2], read.doubles[3]};
    else
        *sums = (gi_sums){read.singles[0], read.singles[1], read.singles[2], read.singles[3]};
    return GPUIMG_OK;
}

gpuimg_status gi_sums_of(gi_work *work, const gpuimg_array *a, const gpuimg_array *b, gi_sums *sums)
{
    gi_slots slots = {0};
    GI_TRY(gi_sum_into(work, a, b, &slots, 0));
    GI_TRY(gi_read_slot(work, &slots, 0, sums));
    gi_discard(work, slots.sums);
    gi_discard(work, slots.parts);
    return GPUIMG_OK;
}

gpuimg_status gi_mean_of(gi_work *work, const gpuimg_array *plane, double *mean)
{
    const gpuimg_layout *layout = gpuimg_array_layout(plane);
    gi_sums sums;
    GI_TRY(gi_sums_of(work, plane, plane, &sums));
    *mean = sums.a / (double)(layout->width * layout->height);
    return GPUIMG_OK;
}

gpuimg_status gi_cg_update(gi_work *work, gpuimg_array *x, gpuimg_array *r, const gpuimg_array *p,
                           const gpuimg_array *q, const gi_slots *slots, int numerator,
                           int denominator)
{
    pass all;
    GI_TRY(pass_over(work, x, &all));
    return GI_LAUNCH(work, all.program, "cg_update", all.groups, GI_ARRAY(x), GI_ARRAY(r),
                     GI_ARRAY(p), GI_ARRAY(q), GI_STRUCT(all.grid), GI_ARRAY(slots->sums),
                     GI_INT(numerator), GI_INT(denominator));
}

gpuimg_status gi_cg_direction(gi_work *work, gpuimg_array *p, const gpuimg_array *z,
                              const gi_slots *slots, int numerator, int denominator)
{
    pass all;
    GI_TRY(pass_over(work, p, &all));
    return GI_LAUNCH(work, all.program, "cg_direction", all.groups, GI_ARRAY(p), GI_ARRAY(z),
                     GI_STRUCT(all.grid), GI_ARRAY(slots->sums), GI_INT(numerator),
                     GI_INT(denominator));
}
