#include "objects/overlay.h"

#include "objects/levels.h"

extern const gi_source gi_cl_objects_overlay;

/* The fraction of the samples that saturates at each end, so that a hot pixel does not dim all. */
#define SATURATED 0.001

static gpuimg_status find_contrast(gi_work *work, const gpuimg_array *ground, gi_dims grid,
                                   double *low, double *high)
{
    if (gpuimg_array_layout(ground)->type != GPUIMG_U32) {
        gi_bins bins;
        GI_TRY(gi_count_bins(work, ground, grid, GI_FINE_BINS, &bins));
        *low = gi_quantile_of(&bins, SATURATED);
        *high = gi_quantile_of(&bins, 1 - SATURATED);
    }
    return *low < *high ? GPUIMG_OK : gi_finite_range(work, ground, grid, low, high);
}

gpuimg_status gi_draw_outlines(gi_work *work, const gpuimg_array *labels,
                               const gpuimg_array *ground, gi_dims grid, gpuimg_array **picture)
{
    const gpuimg_layout layout = {(size_t)grid.width, (size_t)grid.rows, 3, GPUIMG_U8};
    gi_program *program = NULL;
    double low = 0;
    double high = 0;
    GI_TRY(find_contrast(work, ground, grid, &low, &high));
    GI_TRY(gi_program_get(work, &gi_cl_objects_overlay, &program, "%s", ""));
    GI_TRY(gi_array(work, &layout, picture));
    return GI_LAUNCH(work, program, "outline", gi_dims_groups(program, grid), GI_ARRAY(labels),
                     GI_ARRAY(ground), GI_STRUCT(grid), GI_INT(gpuimg_array_layout(ground)->type),
                     GI_FLOAT(low), GI_FLOAT(low < high ? 255 / (high - low) : 0),
                     GI_ARRAY(*picture));
}
