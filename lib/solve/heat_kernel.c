#include "solve/heat_kernel.h"

#include "base/size.h"

#include <math.h>

extern const gi_source gi_cl_solve_heat_strips, gi_cl_solve_heat_tiles;

/* As in the kernels. */
enum {
    MAX_RADIUS = 20,
    ROWS = 8,
    COLUMN = 2 * (MAX_RADIUS + ROWS),
    TILE_WIDTH = 64,
    TILE_HEIGHT = 32,
    BLOCK = 5,
    SCRATCH = 24576,
};

enum {
    SIDE = 32, /* of the quadrant in which the response is found */
};

typedef struct quadrant {
    double at[SIDE][SIDE];
} quadrant;

/* Multiplies the first `count` entries of each row by a matrix, and transposes the result. */
static quadrant transform_rows(const quadrant *from, const quadrant *matrix, int count)
{
    quadrant to = {0};
    for (int row = 0; row < SIDE; row++)
        for (int i = 0; i < SIDE; i++)
            for (int k = 0; k < count; k++)
                to.at[i][row] += from->at[row][k] * matrix->at[k][i];
    return to;
}

static quadrant transform(const quadrant *from, const quadrant *matrix, int count)
{
    const quadrant half = transform_rows(from, matrix, count);
    return transform_rows(&half, matrix, count);
}

/* The cosine transform turns the stencil into its eigenvalues, and their decay back into weights.
 */
static quadrant impulse_response(const gi_stencil *stencil, double time)
{
    quadrant forward, backward, values = {0};
    for (int offset = 0; offset < SIDE; offset++) {
        for (int wave = 0; wave < SIDE; wave++) {
            const double cosine = cos(M_PI * (wave + 0.5) * offset / SIDE);
            forward.at[offset][wave] = offset ? 2 * cosine : 1;
            backward.at[wave][offset] = cosine / SIDE;
        }
    }
    for (int dy = 0; dy <= stencil->radius_y; dy++)
        for (int dx = 0; dx <= stencil->radius_x; dx++)
            values.at[dy][dx] = GI_WEIGHT(stencil, dx, dy);
    values = transform(&values, &forward, 1 + (int)fmax(stencil->radius_x, stencil->radius_y));
    for (int v = 0; v < SIDE; v++)
        for (int u = 0; u < SIDE; u++)
            values.at[v][u] = exp(-time * values.at[v][u]);
    return transform(&values, &backward, SIDE);
}

/* Both kernels add each column to its mirror image, and so take the middle one twice. */
static float folded(double weight, int dx)
{
    return (float)(dx ? weight : weight / 2);
}

/* Each column begins with zeros, and its extent is rounded up to even. */
static gpuimg_status list_for_tiles(gi_work *work, const quadrant *response,
                                    int32_t extents[MAX_RADIUS + 1], gi_heat_kernel *kernel)
{
    float weights[MAX_RADIUS + 1][COLUMN] = {0};
    for (int dx = 0; dx <= kernel->radius; dx++) {
        float *centre = weights[dx] + ROWS + extents[dx] + extents[dx] % 2;
        for (int dy = 0; dy <= extents[dx]; dy++)
            centre[-dy] = centre[dy] = folded(response->at[dy][dx], dx);
        extents[dx] += extents[dx] % 2;
    }
    return gi_list(work, GPUIMG_F32, sizeof weights / sizeof(float), weights, &kernel->weights);
}

/*
 * Rows past the first weigh differences along y. That leaves the columns' totals to apply to the
 * middle row, and summation by parts turns those into weights of second differences along x.
 */
static gpuimg_status list_for_strips(gi_work *work, const quadrant *response,
                                     const int32_t extents[MAX_RADIUS + 1], gi_heat_kernel *kernel)
{
    float weights[MAX_RADIUS / BLOCK + 1][MAX_RADIUS + 1][BLOCK] = {0};
    double beyond = 0;
    double moment = 0;
    for (int dx = kernel->radius; dx >= 0; dx--) {
        moment += beyond;
        weights[dx / BLOCK][0][dx % BLOCK] = folded(moment, dx);
        beyond += response->at[0][dx];
        for (int dy = 1; dy <= extents[dx]; dy++) {
            weights[dx / BLOCK][dy][dx % BLOCK] = folded(response->at[dy][dx], dx);
            beyond += 2 * response->at[dy][dx];
        }
    }
    return gi_list(work, GPUIMG_F32, sizeof weights / sizeof(float), weights, &kernel->weights);
}

gpuimg_status gi_plan_heat_kernel(gi_work *work, const gi_system *flow, double time, double error,
                                  gi_heat_kernel *kernel)
{
    *kernel = (gi_heat_kernel){0};
    const gi_stencil *stencil = &flow->stencil;
    if (flow->kind != GI_STENCIL || flow->layout.type != GPUIMG_F32 || !gi_is_singular(flow) ||
        !gi_stencil_mirrors(stencil, true, false) || !gi_stencil_mirrors(stencil, false, true) ||
        time > SIDE)
        return GPUIMG_OK;

    /* Where a Gaussian has fallen to some weight, what lies beyond adds up to 4 pi T times that. */
    quadrant response = impulse_response(stencil, time);
    const double least = error / (16 * (time + 1));
    int32_t extents[MAX_RADIUS + 1] = {0};
    double total = 0;
    for (int dx = 0; dx <= MAX_RADIUS && response.at[0][dx] > least; dx++) {
        for (int dy = 0; dy <= MAX_RADIUS && response.at[dy][dx] > least; dy++) {
            total += response.at[dy][dx] * (dx ? 2 : 1) * (dy ? 2 : 1);
            extents[dx] = dy;
        }
        kernel->radius = dx;
    }
    if (total < 1 - error)
        return GPUIMG_OK;

    for (int dx = 0; dx <= kernel->radius; dx++)
        for (int dy = 0; dy <= extents[dx]; dy++)
            response.at[dy][dx] /= total;
    GI_TRY(gi_uses_strips(work->device) ? list_for_strips(work, &response, extents, kernel)
                                        : list_for_tiles(work, &response, extents, kernel));
    return gi_list(work, GPUIMG_U32, GI_COUNT(extents), extents, &kernel->extents);
}

gpuimg_status gi_apply_heat_kernel(gi_work *work, const gi_heat_kernel *kernel,
                                   const gpuimg_array *plane, gpuimg_array *out)
{
    gi_program *program = NULL;
    const gi_grid grid = gi_grid_of(gpuimg_array_layout(plane));
    const size_t tiles = gi_divide_up((size_t)grid.stride, TILE_WIDTH) *
                         gi_divide_up((size_t)grid.height, TILE_HEIGHT);
    if (!gi_uses_strips(work->device)) {
        GI_TRY(gi_program_get(work, &gi_cl_solve_heat_tiles, &program, "%s", ""));
        return GI_LAUNCH(work, program, "convolve_evenly", tiles, GI_ARRAY(plane), GI_ARRAY(out),
                         GI_STRUCT(grid), GI_INT(kernel->radius), GI_ARRAY(kernel->extents),
                         GI_ARRAY(kernel->weights));
    }
    GI_TRY(gi_program_get(work, &gi_cl_solve_heat_strips, &program, "%s", ""));
    const size_t groups = gi_groups_for(program, tiles);
    gpuimg_array *scratch = NULL;
    GI_TRY(gi_list(work, GPUIMG_F32, groups * SCRATCH, NULL, &scratch));
    GI_TRY(GI_LAUNCH(work, program, "convolve_evenly", groups, GI_ARRAY(plane), GI_ARRAY(out),
                     GI_STRUCT(grid), GI_INT(kernel->radius), GI_ARRAY(kernel->extents),
                     GI_ARRAY(kernel->weights), GI_ARRAY(scratch)));
    gi_discard(work, scratch);
    return GPUIMG_OK;
}
