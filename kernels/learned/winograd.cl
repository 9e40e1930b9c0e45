/*
 * A layer with a window of 3 by 3, for CPUs, in groups of one work-item. Along the rows it uses
 * Winograd's F(2, 3), which gives two cells for four multiplications instead of six. With inputs d0
 * to d3 and weights g0 to g2:
 *   m0 = (d1 + d2) (g0 + g1 + g2) / 2    m2 = (d0 - d2) g0    first cell  = m0 + m1 + m2
 *   m1 = (d2 - d1) (g0 - g1 + g2) / 2    m3 = (d3 - d1) g2    second cell = m0 - m1 + m3
 * Each product is summed over the window's rows and the channels before they are combined.
 */
#include "device/prelude.cl"
#include "learned/layer.cl"

#define TAP (2 * PLANE) /* the vectors of one tap's weights */

/* Lists the weights by output plane, product, input plane and row, and then as in a tap. */
KERNEL transform_weights(global const float *restrict weights, layer l, shape from, shape to,
                         global float16 *restrict transformed)
{
    const int rows = 3 * from.planes;
    for (int row = 0; row < to.planes * rows; row++) {
        global const float16 *g =
            (global const float16 *)(weights + l.first_weight) + row * 3 * TAP;
        global float16 *m = transformed + (row / rows * 4 * rows + row % rows) * TAP;
        for (int i = 0; i < TAP; i++) {
            const float16 ends = g[i] + g[2 * TAP + i];
            m[i] = (ends + g[TAP + i]) * 0.5f;
            m[rows * TAP + i] = (ends - g[TAP + i]) * 0.5f;
            m[2 * rows * TAP + i] = g[i];
            m[3 * rows * TAP + i] = g[2 * TAP + i];
        }
    }
}

/* Adds one product for each of CELLS pairs of cells. `d0` is that of the first pair's middle row.
 */
INLINE void add_product(float16 sums[CELLS][HALVES], global const float *d0, shape from,
                        int product, global const float16 *weights, global const float16 *outputs)
{
    const int first = product == 2 ? 0 : product == 3 ? 3 : 2, second = product == 2 ? 2 : 1;
    const float sign = product == 0 ? 1 : -1;
    for (int row = 0; row < 3 * from.planes; row++, weights += TAP) {
        global const float16 *d = (global const float16 *)CELL(d0, from, row / 3, -1, row % 3 - 2);
        global const float16 *a = d + 2 * first, *b = d + 2 * second;
        float16 values[CELLS][2];
        UNROLL
        for (long i = 0; i < CELLS; i++) {
            values[i][0] = a[4 * i] + sign * b[4 * i];
            values[i][1] = a[4 * i + 1] + sign * b[4 * i + 1];
        }
        /* The next cells' inputs and outputs come from memory meanwhile. */
        global const float16 *soon = (product < 2 ? d : outputs) + 4 * CELLS + product % 2 * PLANE;
        ROLLED_ON_CPU
        for (int k = 0; k < PLANE; k++) {
            PREFETCH(soon + k);
            ADD_CHANNEL(sums, (const float *)values + k, PLANE, weights + 2 * k);
        }
    }
}

/* Cells are counted from the first of the plane, through the borders between the rows. */
INLINE void store_alternate(float16 sums[CELLS][HALVES], layer l, shape to, int cell,
                            global float *first)
{
    const int pitch = to.width + 2;
    const int remaining = pitch * to.height - cell;
    int x = cell % pitch;
    first += cell * PLANE;
    UNROLL
    for (long i = 0; i < CELLS; i++, x += x + 2 < pitch ? 2 : 2 - pitch) {
        if (x < to.width && 2 * i < remaining)
            finish_cell(l, first + 2 * i * PLANE, sums[i]);
    }
}

KERNEL convolve_pairs(global const float *restrict input, shape from,
                      global const float16 *restrict transformed, layer l,
                      global float *restrict output, shape to)
{
    const span own = group_range((to.width + 2) * to.height, 2 * CELLS);
    for (int cell = own.begin; cell < own.end; cell += 2 * CELLS) {
        for (int part = 0; part < 2 * to.planes; part += HALVES) {
            const int plane = part / 2;
            float16 sums[CELLS][HALVES] = {0}, saved[CELLS][HALVES];
            ROLLED_ON_CPU
            for (int product = 0; product < 4; product++) {
                add_product(sums, CELL(input, from, 0, cell - 1, 0), from, product,
                            transformed + (4 * plane + product) * 3 * from.planes * TAP + part % 2,
                            (global float16 *)CELL(output, to, plane, cell, 0));
                if (product >= 2)
                    store_alternate(sums, l, to, cell + product - 2,
                                    CELL(output, to, plane, 0, 0) + part % 2 * 16);
                UNROLL
                for (int i = 0; i < CELLS * HALVES; i++) {
                    float16 *sum = &sums[i / HALVES][i % HALVES],
                            *other = &saved[i / HALVES][i % HALVES];
                    if (product == 0) {
                        *other = *sum;
                        *sum = 0;
                    } else if (product == 1) {
                        const float16 m0 = *other;
                        *other = m0 - *sum;
                        *sum += m0;
                    } else {
                        *sum = *other;
                    }
                }
            }
        }
    }
}
