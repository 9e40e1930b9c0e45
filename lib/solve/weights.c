#include "solve/weights.h"

extern const gi_source gi_cl_solve_weights;

static gpuimg_status get_program(gi_work *work, gpuimg_type type, gi_program **program)
{
    return gi_program_get(work, &gi_cl_solve_weights, program, "#define IS_DOUBLE %d",
                          type == GPUIMG_F64);
}

gpuimg_status gi_premultiply(gi_work *work, const gi_weighting *weighting, gpuimg_array *samples,
                             gpuimg_array *weights)
{
    const gpuimg_layout *layout = gpuimg_array_layout(samples);
    const gi_grid grid = gi_grid_of(layout);
    const bool is_cold = weighting->has_cold_border;
    gi_program *program = NULL;
    GI_TRY(get_program(work, layout->type, &program));
    return GI_LAUNCH(work, program, "premultiply",
                     gi_vector_groups(work, program, layout, layout->type), GI_ARRAY(samples),
                     GI_ARRAY(weighting->alpha), GI_ARRAY(weights), GI_STRUCT(grid),
                     GI_REALS(layout->type, is_cold ? -1 : 1, is_cold));
}

gpuimg_status gi_normalise(gi_work *work, const gi_weighting *weighting,
                           const gpuimg_array *filtered, const gpuimg_array *weights,
                           gpuimg_array *samples)
{
    const gpuimg_layout *layout = gpuimg_array_layout(samples);
    const gi_grid grid = gi_grid_of(layout);
    const bool is_cold = weighting->has_cold_border;
    gi_program *program = NULL;
    GI_TRY(get_program(work, layout->type, &program));
    return GI_LAUNCH(
        work, program, "normalise", gi_vector_groups(work, program, layout, layout->type),
        GI_ARRAY(samples), GI_ARRAY(weighting->alpha), GI_ARRAY(filtered), GI_ARRAY(weights),
        GI_STRUCT(grid),
        GI_REALS(layout->type, (is_cold ? -1 : 1) / weighting->gain, is_cold, weighting->gain));
}
