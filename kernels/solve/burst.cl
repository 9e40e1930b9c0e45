/*
 * Several steps of Chebyshev's iteration in one pass over the memory, for links on a GPU.
 *
 * A work-item keeps the links, the right side and two iterates of a short column in registers, and
 * the group trades iterates through local memory. Each step spoils one more ring of pixels around
 * the tile, so tiles overlap by BURST on every side. The host defines BURST, and ROWS for each
 * work-item.
 */
#include "device/prelude.cl"

/* As in lib/solve/chebyshev.c. */
#define COLUMNS (GROUP < 256 ? 32 : 64)
#define TILE_ROWS (GROUP < COLUMNS ? ROWS : GROUP / COLUMNS * ROWS)

typedef struct {
    int width, height, stride;
} grid;

/* Zero outside the image, where nothing is linked. */
INLINE float at(global const float *plane, grid g, int x, int y)
{
    float value = 0;
    if ((uint)x < g.width && (uint)y < g.height)
        value = plane[(long)y * g.stride + x];
    return value;
}

/* `weights` are those of the steps. k holds the inverse of the spectrum's middle, the mass and the
 * scale. `new_previous` may be NULL. */
KERNEL burst(global const float *restrict links, global const float *restrict b,
             global const float *restrict current, global const float *restrict previous,
             global float *restrict new_current, global float *restrict new_previous, grid g,
             float8 weights, float8 k, int steps)
{
    local float tiles[2][TILE_ROWS][COLUMNS];
    const int column = get_local_id(0) % COLUMNS;
    const int top = get_local_id(0) / COLUMNS * ROWS;
    const uint across = (uint)(g.stride + COLUMNS - 2 * BURST - 1) / (COLUMNS - 2 * BURST);
    const int x = (uint)get_group_id(0) % across * (COLUMNS - 2 * BURST) + column - BURST;
    const int y = (uint)get_group_id(0) / across * (TILE_ROWS - 2 * BURST) + top - BURST;
    const long plane = (long)g.stride * g.height;

    float east[ROWS], west[ROWS], north[ROWS + 1];
    float south_east[ROWS], north_west[ROWS], south_west[ROWS], north_east[ROWS];
    float wanted[ROWS], now[ROWS], before[ROWS];
    north[ROWS] = at(links + plane, g, x, y + ROWS - 1);
    UNROLL
    for (int i = 0; i < ROWS; i++) {
        east[i] = at(links, g, x, y + i);
        west[i] = at(links, g, x - 1, y + i);
        north[i] = at(links + plane, g, x, y + i - 1);
        south_east[i] = at(links + 2 * plane, g, x, y + i);
        north_west[i] = at(links + 2 * plane, g, x - 1, y + i - 1);
        south_west[i] = at(links + 3 * plane, g, x, y + i);
        north_east[i] = at(links + 3 * plane, g, x + 1, y + i - 1);
        wanted[i] = at(b, g, x, y + i);
        now[i] = at(current, g, x, y + i);
        before[i] = at(previous, g, x, y + i);
    }

    const int left = max(column - 1, 0);
    const int right = min(column + 1, COLUMNS - 1);
    for (int step = 0; step < steps; step++, weights = weights.s12345670) {
        local float(*tile)[COLUMNS] = tiles[step % 2];
        UNROLL
        for (int i = 0; i < ROWS; i++)
            tile[top + i][column] = now[i];
        barrier(CLK_LOCAL_MEM_FENCE);

        const int first = max(top - 1, 0);
        float3 above = {tile[first][left], tile[first][column], tile[first][right]};
        float3 level = {tile[top][left], now[0], tile[top][right]};
        UNROLL
        for (int i = 0; i < ROWS; i++) {
            const int next = i + 1 < ROWS ? top + i + 1 : min(top + ROWS, TILE_ROWS - 1);
            const float3 below = {tile[next][left], i + 1 < ROWS ? now[i + 1] : tile[next][column],
                                  tile[next][right]};
            const float own = level.y;
            const float flow = north_west[i] * (own - above.x) + north[i] * (own - above.y) +
                               north_east[i] * (own - above.z) + west[i] * (own - level.x) +
                               east[i] * (own - level.z) + south_west[i] * (own - below.x) +
                               north[i + 1] * (own - below.y) + south_east[i] * (own - below.z);
            const float residual = wanted[i] - (k.s1 * own + k.s2 * flow);
            now[i] = before[i] + weights.s0 * (own - before[i] + k.s0 * residual);
            before[i] = own;
            above = level;
            level = below;
        }
    }

    if (column < BURST || column >= COLUMNS - BURST || x >= g.stride)
        return;
    UNROLL
    for (int i = 0; i < ROWS; i++) {
        if (top + i >= BURST && top + i < TILE_ROWS - BURST && y + i < g.height) {
            new_current[(long)(y + i) * g.stride + x] = now[i];
            if (new_previous)
                new_previous[(long)(y + i) * g.stride + x] = before[i];
        }
    }
}
