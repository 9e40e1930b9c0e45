#include "learned/cells.h"

#include <math.h>

extern const gi_source gi_cl_learned_cells;

/* As in the kernel. */
typedef struct conversion {
    int32_t left, top;
    float rows[3][3];
    float centre, scale;
    float lowest, highest;
} conversion;

static conversion conversion_of(const gi_exchange *exchange, bool has_floor, gi_window window)
{
    const gi_range range = exchange->range;
    conversion c = {window.left,        window.top,          .centre = (float)range.centre,
                    (float)range.scale, (float)range.lowest, (float)range.highest};
    if (!has_floor)
        c.lowest = -INFINITY;
    const gi_basis matrix = gi_forward_matrix(exchange);
    for (int i = 0; i < 3; i++)
        for (int k = 0; k < 3; k++)
            c.rows[i][k] = (float)matrix.rows[i][k];
    return c;
}

/* The network is told the mean variance of the two chrominances. */
static gi_octet deviations_of(const gi_exchange *exchange, const gi_noise *noise)
{
    const double gain = gi_exchange_gain(exchange);
    gi_octet deviations = {0};
    for (int level = 0; level < GI_NOISE_LEVELS; level++) {
        const double chrominance = (noise->spectrum[1][level] + noise->spectrum[2][level]) / 2;
        deviations.at[level] = gain * sqrt(noise->spectrum[0][level]);
        if (noise->components > 1)
            deviations.at[GI_NOISE_LEVELS + level] = gain * sqrt(chrominance);
    }
    return deviations;
}

gpuimg_status gi_load_cells(gi_work *work, const gi_exchange *exchange, const gi_noise *noise,
                            bool has_floor, gi_window window, const gi_tensor *cells)
{
    gi_program *program = NULL;
    GI_TRY(gi_program_get(work, &gi_cl_learned_cells, &program, "%s", ""));
    const gi_tensor_shape shape = cells->shape;
    const size_t groups =
        gi_plane_groups(program, (size_t)shape.width + 2, (size_t)shape.height + 2);
    const gi_channel_layout layout = gi_channel_layout_of(exchange->channels);
    const conversion c = conversion_of(exchange, has_floor, window);
    GI_TRY(GI_LAUNCH(work, program, "load_cells", groups, GI_ARRAY(exchange->channels.image),
                     GI_STRUCT(layout), GI_STRUCT(c), GI_ARRAY(cells->values), GI_STRUCT(shape)));
    const gi_plane_curve curve = gi_curve_for_planes(exchange, &noise->curve);
    const gi_octet deviations = deviations_of(exchange, noise);
    return GI_LAUNCH(work, program, "add_deviations", groups, GI_ARRAY(cells->values),
                     GI_STRUCT(shape), GI_OCTET(GPUIMG_F32, curve.knots),
                     GI_OCTET(GPUIMG_F32, curve.slopes), GI_OCTET(GPUIMG_F32, deviations));
}

gpuimg_status gi_subtract_noise(gi_work *work, const gi_tensor *cells, const gi_tensor *noise,
                                double deviation, const gi_planes *planes)
{
    gi_program *program = NULL;
    GI_TRY(gi_program_get(work, &gi_cl_learned_cells, &program, "%s", ""));
    const gi_tensor_shape shape = cells->shape;
    const gi_grid grid = gi_grid_of(gpuimg_array_layout(planes->components[0]));
    return GI_LAUNCH(work, program, "subtract_noise",
                     gi_plane_groups(program, (size_t)shape.width, (size_t)shape.height),
                     GI_ARRAY(cells->values), GI_ARRAY(noise->values), GI_STRUCT(shape),
                     GI_FLOAT(deviation), GI_ARRAY(planes->components[0]),
                     GI_ARRAY(planes->components[1]), GI_ARRAY(planes->components[2]),
                     GI_STRUCT(grid));
}
