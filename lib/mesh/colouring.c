#include "mesh/colouring.h"

#include "mesh/mesh.h"
#include "parallel/partials.h"
#include "parallel/reduce.h"
#include "render/colormap.h"
#include "render/schemes.h"

extern const gi_source gi_cl_mesh_probe;

/* As in the kernel. */
typedef struct placement {
    gi_float4 origin, duals[3];
    int32_t periods[4];
} placement;

/* Makes a list of GPUIMG_F32, or of GPUIMG_C64 for a complex field. */
static gpuimg_status probe(gi_work *work, const gi_field *field, const gpuimg_mesh *mesh,
                           gi_palette *palette, gpuimg_array **values)
{
    double *outside = &palette->outside;
    gi_vector duals[3];
    gi_lattice_duals(&field->lattice, duals);
    const placement place = {
        gi_float4_of(field->lattice.origin, 0),
        {gi_float4_of(duals[0], 0), gi_float4_of(duals[1], 0), gi_float4_of(duals[2], 0)},
        {palette->periods[0], palette->periods[1], palette->periods[2]},
    };
    const size_t count = gi_mesh_size(mesh).vertices;
    gi_program *program = NULL;
    GI_TRY(gi_field_program(work, field, &gi_cl_mesh_probe, &program));
    GI_TRY(gi_list(work, field->form == GI_REAL ? GPUIMG_F32 : GPUIMG_C64, count, NULL, values));
    const size_t groups = gi_groups_for(program, count);
    gpuimg_array *partials = NULL;
    GI_TRY(gi_list(work, GPUIMG_F32, groups, NULL, &partials));
    GI_TRY(GI_LAUNCH(work, program, "probe", groups, GI_FIELD_ARGUMENTS(field), GI_STRUCT(place),
                     GI_ARRAY(mesh->positions), GI_LONG(count), GI_ARRAY(*values),
                     GI_ARRAY(partials)));
    GI_TRY(gi_reduce_partials(work, partials, 1, GI_REDUCE_SUM, outside));
    *outside /= (double)count;
    return GPUIMG_OK;
}

static gpuimg_status find_range(gi_work *work, const gpuimg_array *values, gi_palette *palette)
{
    gi_totals ends;
    GI_TRY(gi_total(work, &(gi_terms){values}, GI_WANT(GI_MIN_TERM) | GI_WANT(GI_MAX_TERM), &ends));
    const bool has_both_signs = ends.minimum < 0 && ends.maximum > 0;
    palette->high = has_both_signs ? fmax(ends.maximum, -ends.minimum) : ends.maximum;
    palette->low = has_both_signs ? -palette->high : ends.minimum;
    return GPUIMG_OK;
}

static gpuimg_status map_values(gi_work *work, const gpuimg_array *values, gi_palette *palette,
                                gpuimg_array **colours)
{
    if (!palette->has_range)
        GI_TRY(find_range(work, values, palette));
    if (palette->map == GI_MAP_TO_SUIT)
        palette->map = palette->low < 0 && palette->high > 0 ? GI_MAP_COOLWARM : GI_MAP_VIRIDIS;
    return gi_colormap(work, palette->map, values, palette->low, palette->high, GPUIMG_U8, colours);
}

gpuimg_status gi_colour_mesh(gi_work *work, const gi_field *field, gi_palette *palette,
                             gpuimg_mesh *mesh)
{
    gpuimg_array *values = NULL;
    gi_discard(work, mesh->colours);
    GI_TRY(probe(work, field, mesh, palette, &values));
    GI_TRY(field->form == GI_REAL
               ? map_values(work, values, palette, &mesh->colours)
               : gi_phase_colours(work, palette->scheme, values, &mesh->colours));
    gi_discard(work, values);
    return GPUIMG_OK;
}
