/* One layer of a convolutional network, with its activation and its skip connection. */
#include "device/prelude.cl"
#include "learned/layer.cl"

/* The sums are taken on the coarser of the two tensors' grids, in four phases if it is the input's.
 */
INLINE shape sums_shape(layer l, shape from, shape to)
{
    return l.enlarges ? (shape){from.width, from.height, 4 * to.planes} : to;
}

INLINE global float *target(global float *output, layer l, shape to, int plane, int x, int y)
{
    const int phase = plane / to.planes;
    return l.enlarges ? CELL(output, to, plane % to.planes, 2 * x + phase % 2, 2 * y + phase / 2)
                      : CELL(output, to, plane, x, y);
}

#if GROUP < 16

/* A side of 3 is left to winograd.cl. */

/* A row of the window is consecutive in memory. `step` is a constant, and so are the offsets. */
INLINE void add_row(float16 sums[CELLS][HALVES], global const float *values, int step,
                    global const float16 *weights, int count)
{
    ROLLED_ON_CPU
    for (int k = 0; k < count; k++) {
        PREFETCH(values + CELLS * step * PLANE + 16 * k);
        ADD_CHANNEL(sums, values + k, step * PLANE, weights + 2 * k);
    }
}

/* It reads past the end of a row, and so the last row needs the room that follows a tensor. */
INLINE void convolve_cells(global const float *input, shape from, global const float16 *weights,
                           layer l, int x, int y, float16 sums[CELLS][HALVES])
{
    for (int plane = 0; plane < from.planes; plane++) {
        for (int dy = 0; dy < l.side; dy++, weights += 2 * l.side * PLANE) {
            if (l.side == 2)
                add_row(sums, CELL(input, from, plane, 2 * x, 2 * y + dy), 2, weights, 2 * PLANE);
            else
                add_row(sums, CELL(input, from, plane, x, y), 1, weights, PLANE);
        }
    }
}

KERNEL convolve(global const float *restrict input, shape from,
                global const float *restrict weights, layer l, global float *restrict output,
                shape to)
{
    const shape s = sums_shape(l, from, to);
    const int each = from.planes * l.side * l.side * PLANE * PLANE;
    const span rows = group_range(s.height, 1);
    for (int y = rows.begin + get_local_id(0); y < rows.end; y += GROUP) {
        for (int part = 0; part < 2 * s.planes; part += HALVES) {
            const int plane = part / 2, channel = part % 2 * 16;
            global const float *own = weights + l.first_weight + plane * each + channel;
            for (int x = 0; x < s.width; x += CELLS) {
                float16 sums[CELLS][HALVES] = {0};
                convolve_cells(input, from, (global const float16 *)own, l, x, y, sums);
                global float *first = target(output, l, to, plane, x, y) + channel;
                UNROLL
                for (int i = 0; i < CELLS; i++)
                    if (x + i < s.width)
                        finish_cell(l, first + (i << l.enlarges) * PLANE, sums[i]);
            }
        }
    }
}

#else

/* A group takes a tile of one plane, and a work-item 8 channels of 8 cells in a row. */
#define COLUMNS 32
#define ROWS (GROUP / 16)
#define DEPTH 8 /* the input channels that local memory holds at once */

/* A row begins with the border, and stays aligned for vectors. Slices begin in different banks. */
#define PITCH 36
#define SLICE ((ROWS + 2) * PITCH + 4)

/* Takes some channels of the tile and its border. A window of side 2 takes one phase at a time. */
INLINE void load_tile(global const float *input, shape from, layer l, int plane, int phase,
                      int left, int top, local float *tile)
{
    const int step = l.side == 2 ? 2 : 1;
    for (int i = get_local_id(0); i < (ROWS + 2) * (COLUMNS + 2) * 2; i += GROUP) {
        const int column = i / 2 % (COLUMNS + 2);
        const int row = i / 2 / (COLUMNS + 2);
        const int x = clamp(step * (left + column - 1) + phase % 2, -1, from.width);
        const int y = clamp(step * (top + row - 1) + phase / 2, -1, from.height);
        const float4 v = ((global const float4 *)CELL(input, from, plane, x, y))[i % 2];
        local float *to = tile + i % 2 * 4 * SLICE + row * PITCH + column;
        to[0] = v.x;
        to[SLICE] = v.y;
        to[2 * SLICE] = v.z;
        to[3 * SLICE] = v.w;
    }
}

/* Adds the taps from `first` to `last` along each axis, of the 3 by 3 that the tile allows. */
INLINE void add_taps(float4 sums[8][2], local const float4 *tile, local const float4 *weights,
                     int first, int last)
{
    for (int channel = 0; channel < DEPTH; channel++) {
        UNROLL
        for (int dy = first; dy <= last; dy++) {
            local const float4 *row = tile + (channel * SLICE + dy * PITCH) / 4;
            const float4 a = row[0], b = row[1];
            const float2 c = *(local const float2 *)(row + 2);
            const float values[10] = {a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w, c.x, c.y};
            UNROLL
            for (int dx = first; dx <= last; dx++) {
                const int tap = (dy - first) * 3 + dx - first;
                const float4 low = weights[(tap * DEPTH + channel) * (PLANE / 4)];
                const float4 high = weights[(tap * DEPTH + channel) * (PLANE / 4) + 4];
                UNROLL
                for (int i = 0; i < 8; i++) {
                    sums[i][0] += values[i + dx] * low;
                    sums[i][1] += values[i + dx] * high;
                }
            }
        }
    }
}

KERNEL convolve(global const float *restrict input, shape from,
                global const float *restrict weights, layer l, global float *restrict output,
                shape to)
{
    local float4 tile[DEPTH * SLICE / 4];
    local float4 some_weights[9 * DEPTH * PLANE / 4];
    const shape s = sums_shape(l, from, to);
    const int across = (s.width + COLUMNS - 1) / COLUMNS;
    const int plane = (uint)get_group_id(0) % s.planes;
    const int left = (uint)get_group_id(0) / s.planes % across * COLUMNS;
    const int top = (uint)get_group_id(0) / s.planes / across * ROWS;
    const int quarter = (uint)get_local_id(0) % 4;
    const int column = (uint)get_local_id(0) / 4 % 4 * 8;
    const int row = (uint)get_local_id(0) / 16;
    const bool is_inside = left + column < s.width && top + row < s.height;
    const int taps = l.side == 3 ? 9 : 1;
    const int phases = l.side == 2 ? 4 : 1;
    weights += l.first_weight + plane * from.planes * l.side * l.side * PLANE * PLANE;

    float4 sums[8][2];
    UNROLL
    for (int i = 0; i < 8; i++)
        sums[i][0] = sums[i][1] = 0;
    for (int step = 0; step < from.planes * phases * (PLANE / DEPTH); step++) {
        const int part = step / (PLANE / DEPTH);
        const int channel = step % (PLANE / DEPTH) * DEPTH;
        load_tile(input + channel, from, l, part / phases, part % phases, left, top,
                  (local float *)tile);
        global const float4 *own =
            (global const float4 *)(weights + (part * taps * PLANE + channel) * PLANE);
        const int each = DEPTH * PLANE / 4;
        for (int i = get_local_id(0); i < taps * each; i += GROUP)
            some_weights[i] = own[i / each * (PLANE * PLANE / 4) + i % each];
        barrier(CLK_LOCAL_MEM_FENCE);
        local const float4 *corner = tile + (row * PITCH + column) / 4;
        if (is_inside && l.side == 3)
            add_taps(sums, corner, some_weights + quarter, 0, 2);
        else if (is_inside)
            add_taps(sums, corner, some_weights + quarter, 1, 1);
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    global float *first = target(output, l, to, plane, left + column, top + row) + 4 * quarter;
    UNROLL
    for (int i = 0; i < 8; i++) {
        if (is_inside && left + column + i < s.width) {
            FINISH(float4, l, first + (i << l.enlarges) * PLANE, sums[i][0]);
            FINISH(float4, l, first + (i << l.enlarges) * PLANE + 16, sums[i][1]);
        }
    }
}

#endif
