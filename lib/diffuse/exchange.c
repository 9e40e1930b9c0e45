#include "diffuse/exchange.h"

#include <math.h>

extern const gi_source gi_cl_diffuse_exchange;

double gi_exchange_gain(const gi_exchange *exchange)
{
    return 1 / (exchange->range.scale * sqrt(exchange->channels.count));
}

/* Knots that nearly coincide have no slope. */
gi_plane_curve gi_curve_for_planes(const gi_exchange *exchange, const gi_curve *curve)
{
    const double gain = gi_exchange_gain(exchange) * gi_luminance_gain(&exchange->basis);
    gi_plane_curve result = {.slopes.at[GI_KNOTS - 1] = curve->values[0]};
    double *knots = result.knots.at;
    for (int k = 0; k < GI_KNOTS; k++)
        knots[k] = (curve->knots[k] - exchange->range.centre) * gain;
    for (int k = 0; k + 1 < GI_KNOTS; k++) {
        const double length = knots[k + 1] - knots[k];
        if (length > 1e-5 * fabs(knots[k]) + 1e-12)
            result.slopes.at[k] = (curve->values[k + 1] - curve->values[k]) / length;
    }
    return result;
}

gi_basis gi_forward_matrix(const gi_exchange *e)
{
    gi_basis matrix = {0};
    for (unsigned i = 0; i < e->channels.count; i++)
        for (unsigned j = 0; j < e->channels.count; j++)
            matrix.rows[i][j] = e->basis.rows[i][j] / sqrt(e->channels.count);
    return matrix;
}

/* Cramer's rule. */
static gi_basis inverse_matrix(const gi_exchange *e)
{
    const gi_basis m = gi_forward_matrix(e);
    if (e->channels.count == 1)
        return m;
    gi_basis inverse;
    for (int i = 0; i < 3; i++) {
        const double *a = m.rows[(i + 1) % 3];
        const double *b = m.rows[(i + 2) % 3];
        double determinant = 0;
        for (int j = 0; j < 3; j++) {
            inverse.rows[j][i] = a[(j + 1) % 3] * b[(j + 2) % 3] - a[(j + 2) % 3] * b[(j + 1) % 3];
            determinant += m.rows[i][j] * inverse.rows[j][i];
        }
        for (int j = 0; j < 3; j++)
            inverse.rows[j][i] /= determinant;
    }
    return inverse;
}

static gpuimg_status get_program(gi_work *work, const gi_exchange *e, gi_program **program)
{
    return gi_program_get(work, &gi_cl_diffuse_exchange, program, "#define IS_DOUBLE %d",
                          e->precision == GPUIMG_F64);
}

static size_t groups_for(const gi_program *program, gi_area area)
{
    return gi_plane_groups(program, (size_t)(area.right - area.left),
                           (size_t)(area.bottom - area.top));
}

static gi_grid grid_of(const gpuimg_array *array)
{
    return array ? gi_grid_of(gpuimg_array_layout(array)) : (gi_grid){0};
}

/* The arguments with which each kernel begins. */
#define SOURCE(e, layout, window, m, ...)                                           \
    GI_ARRAY((e)->channels.image), GI_STRUCT(layout), GI_STRUCT(window),            \
        GI_REALS((e)->precision, (m).rows[0][0], (m).rows[1][0], (m).rows[2][0], 0, \
                 (m).rows[0][1], (m).rows[1][1], (m).rows[2][1]),                   \
        GI_REALS((e)->precision, (m).rows[0][2], (m).rows[1][2], (m).rows[2][2], 0, \
                 (e)->range.centre, (e)->range.scale, __VA_ARGS__)

#define COMPONENTS(planes)                                                \
    GI_ARRAY((planes)->components[0]), GI_ARRAY((planes)->components[1]), \
        GI_ARRAY((planes)->components[2])

gpuimg_status gi_load_tile(gi_work *work, const gi_exchange *exchange, gi_window window,
                           const gpuimg_array *correction, const gi_planes *planes)
{
    gi_program *program = NULL;
    GI_TRY(get_program(work, exchange, &program));
    const gi_channel_layout layout = gi_channel_layout_of(exchange->channels);
    const gi_basis matrix = gi_forward_matrix(exchange);
    const gi_grid coarse = grid_of(correction);
    const gi_grid grid = grid_of(planes->components[0]);
    return GI_LAUNCH(
        work, program, "load", groups_for(program, (gi_area){0, 0, grid.stride, grid.height}),
        SOURCE(exchange, layout, window, matrix, 0), GI_ARRAY(correction), GI_STRUCT(coarse),
        COMPONENTS(planes), GI_ARRAY(planes->mask), GI_STRUCT(grid));
}

gpuimg_status gi_store_correction(gi_work *work, const gi_exchange *exchange, gi_window window,
                                  const gi_planes *planes, gi_area area, gpuimg_array *correction)
{
    gi_program *program = NULL;
    GI_TRY(get_program(work, exchange, &program));
    const gi_channel_layout layout = gi_channel_layout_of(exchange->channels);
    const gi_basis matrix = gi_forward_matrix(exchange);
    const gi_grid grid = grid_of(planes->components[0]);
    const gi_grid whole = grid_of(correction);
    return GI_LAUNCH(work, program, "store_correction", groups_for(program, area),
                     SOURCE(exchange, layout, window, matrix, 0), COMPONENTS(planes),
                     GI_STRUCT(grid), GI_STRUCT(area), GI_ARRAY(correction), GI_STRUCT(whole));
}

gpuimg_status gi_store_tile(gi_work *work, const gi_exchange *exchange, gi_window window,
                            const gi_planes *planes, gi_area area, gpuimg_array *result)
{
    gi_program *program = NULL;
    GI_TRY(get_program(work, exchange, &program));
    const gi_channel_layout layout = gi_channel_layout_of(exchange->channels);
    const gi_channel_layout out = gi_channel_layout_of((gi_channels){result});
    const gi_basis matrix = inverse_matrix(exchange);
    const gi_grid grid = grid_of(planes->components[0]);
    const double white = gpuimg_full_scale(gpuimg_array_layout(exchange->channels.image));
    return GI_LAUNCH(work, program, "store", groups_for(program, area),
                     SOURCE(exchange, layout, window, matrix, white,
                            gpuimg_full_scale(gpuimg_array_layout(result))),
                     COMPONENTS(planes), GI_STRUCT(grid), GI_STRUCT(area), GI_ARRAY(result),
                     GI_STRUCT(out));
}

gpuimg_status gi_copy_channels(gi_work *work, const gi_exchange *exchange, gpuimg_array *result)
{
    const gi_grid grid = grid_of(result);
    return gi_store_tile(work, exchange, (gi_window){0}, &(gi_planes){0},
                         (gi_area){0, 0, grid.width, grid.height}, result);
}
