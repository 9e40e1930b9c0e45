/*
 * The convolution of heat_tiles.cl, for CPUs. For each row, a first pass convolves every column of
 * the plane with every column of weights, and a second adds those sums at their offsets. Both fold
 * mirror images together, so a pixel costs one multiplication for each weight of a quadrant.
 *
 * All sums are of second differences, so that a flat region stays exactly flat.
 */
#define IS_DOUBLE 0
#define WIDTH 16 /* pixels in a run */
#include "device/prelude.cl"
#include "solve/plane.cl"

/* As in lib/solve/heat_kernel.c. */
#define MAX_RADIUS 20
#define BLOCK 5       /* columns of weights that share their loads */
#define SCRATCH 24576 /* floats for each work-item: a ring of rows, then the columns' sums */

#define BAND_ROWS 256
#define TILE_RUNS 20          /* across a tile with its halo */
#define PITCH (TILE_RUNS + 1) /* odd, so that the rows fall into different sets of the cache */
#define MAX_ROWS (2 * MAX_RADIUS + 1)

/* The runs whose sums fit into the registers. */
#ifdef __AVX512F__
#define RUNS 4
#else
#define RUNS 1
#endif

#define SHIFTED(run, lanes) LOAD(float, (global const float *)(run) + (lanes))

NOINLINE void load_row(global const float *plane, grid g, int left, int y, global float16 *to)
{
    global const float *row = AT(plane, g, 0, mirror(y, g.height));
    ROLLED_ON_CPU
    for (int i = 0, x = left; i < TILE_RUNS; i++, x += WIDTH) {
        if (x >= 0 && x + WIDTH <= g.width) {
            to[i] = *(global const float16 *)(row + x);
        } else {
            ROLLED_ON_CPU
            for (int lane = 0; lane < WIDTH; lane++)
                ((global float *)(to + i))[lane] =
                    x + lane <= g.width + MAX_RADIUS ? row[mirror(x + lane, g.width)] : 0;
        }
    }
}

/* Clang uses registers of 512 bits only where a function takes so wide a vector by value. */
INLINE void add_to_block(float16 sums[BLOCK], global const float *weights, float16 difference)
{
    UNROLL
    for (int dx = 0; dx < BLOCK; dx++)
        sums[dx] += weights[dx] * difference;
}

/* `rows` points to the middle one. Weights of row 0 apply to the second difference along x. */
INLINE void convolve_columns(global float16 *const *rows, int first, int extent,
                             global const float *weights, global float16 *columns)
{
    float16 twice[RUNS], sums[RUNS][BLOCK] = {0};
    UNROLL
    for (int i = 0; i < RUNS; i++) {
        global const float16 *middle = rows[0] + first + i;
        twice[i] = 2 * *middle;
        add_to_block(sums[i], weights, SHIFTED(middle, -1) + SHIFTED(middle, 1) - twice[i]);
    }
    ROLLED_ON_CPU
    for (int dy = 1; dy <= extent; dy++) {
        UNROLL
        for (int i = 0; i < RUNS; i++)
            add_to_block(sums[i], weights + dy * BLOCK,
                         rows[-dy][first + i] + rows[dy][first + i] - twice[i]);
    }
    UNROLL
    for (int dx = 0; dx < BLOCK; dx++) {
        UNROLL
        for (int i = 0; i < RUNS; i++)
            columns[dx * PITCH + first + i] = sums[i][dx];
    }
}

/* Gives two runs, whose sums do not wait for each other. */
INLINE void add_columns(global const float16 *columns, int radius, float16 sums[2])
{
    sums[0] = sums[1] = 0;
    ROLLED_ON_CPU
    for (int dx = radius; dx >= 0; dx--) {
        sums[0] += SHIFTED(columns + dx * PITCH, -dx) + SHIFTED(columns + dx * PITCH, dx);
        sums[1] += SHIFTED(columns + dx * PITCH + 1, -dx) + SHIFTED(columns + dx * PITCH + 1, dx);
    }
}

KERNEL convolve_evenly(global const float *restrict plane, global float *restrict out, grid g,
                       int radius, global const int *restrict extents,
                       global const float *restrict weights, global float16 *restrict scratch)
{
    const int count = 2 * radius + 1, halo = radius / WIDTH + 1;
    global float16 *ring = scratch + get_group_id(0) * (SCRATCH / WIDTH);
    global float16 *columns = ring + 1 + count * PITCH;
    global float16 *rows[2 * MAX_ROWS]; /* those of the ring, twice over */
    const int tile_width = (TILE_RUNS - 2 * halo) * WIDTH;
    for (int i = 0; i < 2 * count; i++)
        rows[i] = ring + 1 + i % count * PITCH;
    for (int i = 0; i <= count; i++)
        ring[i * PITCH] = 0;

    const int across = (g.stride + tile_width - 1) / tile_width;
    const span own = group_range((long)across * ((g.height + BAND_ROWS - 1) / BAND_ROWS), 1);
    for (int index = own.begin; index < own.end; index++) {
        const int left = index % across * tile_width, top = index / across * BAND_ROWS;
        const int runs = min(tile_width, g.stride - left) / WIDTH;
        int oldest = 0;
        for (int y = top - 2 * radius; y < min(top + BAND_ROWS, g.height); y++) {
            load_row(plane, g, left - halo * WIDTH, y + radius, rows[oldest]);
            oldest = oldest + 1 < count ? oldest + 1 : 0;
            if (y < top)
                continue;
            global float16 *const *middle = rows + oldest + radius;
            global const float *ahead =
                AT(plane, g, max(left - halo * WIDTH, 0), min(y + radius + 2, g.height - 1));
            for (int first = 0; first < runs + 2 * halo; first += RUNS) {
                UNROLL
                for (int i = first; i < first + RUNS; i++) {
                    PREFETCH(ahead + i * WIDTH);
                    PREFETCH(AT(out, g, left + i * WIDTH, y + 1));
                }
                for (int dx = 0; dx <= radius; dx += BLOCK)
                    convolve_columns(middle, first, extents[dx], weights + dx * (MAX_RADIUS + 1),
                                     columns + dx * PITCH);
            }
            for (int i = 0; i < runs; i += 2) {
                float16 sums[2];
                add_columns(columns + halo + i, radius, sums);
                for (int k = 0, x = left + i * WIDTH; k < 2 && i + k < runs; k++, x += WIDTH)
                    VECTOR_AT(out, g, x, y) = within(middle[0][halo + i + k] + sums[k], g, x);
            }
        }
    }
}
