/* Convolution of a plane, reflected at its borders, with weights that are even along both axes. */
#define IS_DOUBLE 0
#include "device/prelude.cl"
#include "solve/plane.cl"

/* As in lib/solve/heat_kernel.c. */
#define MAX_RADIUS 20
#define ROWS 8 /* that a work-item takes, so that each load serves several sums */
#define COLUMN (2 * (MAX_RADIUS + ROWS)) /* of weights: ROWS zeros, then from the top downwards */
#define TILE_WIDTH 64
#define TILE_HEIGHT 32

#define PITCH 112 /* of a tile with its halo */

INLINE void load_tile(global const float *plane, grid g, int left, int top, int halo,
                      local float *tile)
{
    const int across = GROUP < 32 ? GROUP : 32;
    const int first = get_local_id(0) / across, end = TILE_HEIGHT + 2 * halo;
    const bool is_inner = top >= halo && top + TILE_HEIGHT + halo <= g.height;
    for (int i = get_local_id(0) % across; i < TILE_WIDTH + 2 * halo; i += across) {
        global const float *column = plane + mirror(left - halo + i, g.width);
        if (is_inner) {
            /* Without the mirror's loop, the loads are in flight together. */
            UNROLL
            for (int k = 0; k < TILE_HEIGHT + 2 * MAX_RADIUS; k += GROUP / across)
                if (first + k < end)
                    tile[(first + k) * PITCH + i] = *AT(column, g, 0, top - halo + first + k);
        } else {
            for (int y = first; y < end; y += GROUP / across)
                tile[y * PITCH + i] = *AT(column, g, 0, mirror(top - halo + y, g.height));
        }
    }
}

/* Adds four rows of the columns at -dx and dx to the sums from `begin` up to `end`. */
INLINE void add_quad(float sums[ROWS], local const float *row, int dx, float base,
                     global const float4 *column, int begin, int end)
{
    /* Neighbouring rows share most of their weights. */
    const float4 quads[] = {column[0], column[1], column[2]};
    UNROLL
    for (long i = 0; i < 4; i++, row += PITCH) {
        const float pair = row[-dx] + row[dx] - 2 * base;
        UNROLL
        for (int k = begin; k < end; k++)
            sums[k] += ((const float *)quads)[ROWS + i - k] * pair;
    }
}

/* The sums are of differences from the first row, so that a flat region stays exactly flat. */
INLINE void convolve_rows(local const float *first, int radius, global const int *extents,
                          global const float4 *weights, float sums[ROWS])
{
    const float base = *first;
    UNROLL
    for (int i = 0; i < ROWS; i++)
        sums[i] = 0;
    for (int dx = 0; dx <= radius; dx++) {
        global const float4 *column = weights + dx * (COLUMN / 4);
        /* The first four rows reach only the upper sums, and the last four only the lower. */
        const int extent = extents[dx];
        local const float *row = first - extent * PITCH;
        add_quad(sums, row, dx, base, column++, 0, 4);
        row += 4 * PITCH;
        for (int top = 4 - extent; top < ROWS + extent - 4; top += 4, row += 4 * PITCH)
            add_quad(sums, row, dx, base, column++, 0, ROWS);
        add_quad(sums, row, dx, base, column, ROWS - 4, ROWS);
    }
    UNROLL
    for (int i = 0; i < ROWS; i++)
        sums[i] += base;
}

KERNEL convolve_evenly(global const float *restrict plane, global float *restrict out, grid g,
                       int radius, global const int *restrict extents,
                       global const float4 *restrict weights)
{
    local float tile[(TILE_HEIGHT + 2 * MAX_RADIUS) * PITCH];
    const int across = (g.stride + TILE_WIDTH - 1) / TILE_WIDTH;
    const int halo = radius + radius % 2; /* the largest of the extents */
    const span own = group_range((long)across * ((g.height + TILE_HEIGHT - 1) / TILE_HEIGHT), 1);
    for (int index = own.begin; index < own.end; index++) {
        const int left = index % across * TILE_WIDTH, top = index / across * TILE_HEIGHT;
        load_tile(plane, g, left, top, halo, tile);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int item = get_local_id(0); item < TILE_WIDTH * TILE_HEIGHT / ROWS; item += GROUP) {
            const int column = item % TILE_WIDTH;
            const int row = item / TILE_WIDTH * ROWS;
            const int x = left + column, y = top + row;
            if (x >= g.stride || y >= g.height)
                continue;
            float sums[ROWS];
            convolve_rows(tile + (halo + row) * PITCH + halo + column, radius, extents, weights,
                          sums);
            UNROLL
            for (int i = 0; i < ROWS; i++)
                if (y + i < g.height)
                    *AT(out, g, x, y + i) = x < g.width ? sums[i] : 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
