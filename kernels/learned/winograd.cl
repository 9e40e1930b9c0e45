/*
 * A layer with a window of 3 by 3, for CPUs, in groups of one work-item. It uses Winograd's
 * F(2x2, 3x3), which gives a tile of 2 by 2 cells for 16 multiplications instead of 36. Along each
 * axis, with inputs d0 to d3 and weights g0 to g2:
 *   m0 = (d0 - d2) g0    m1 = (d1 + d2) (g0 + g1 + g2) / 2    first cell  = m0 + m1 + m2
 *   m3 = (d3 - d1) g2    m2 = (d2 - d1) (g0 - g1 + g2) / 2    second cell = m1 - m2 + m3
 * Each product is summed over the input channels before they are combined. A block is CELLS tiles,
 * and a part is the output channels whose sums the registers hold.
 */
#include "device/prelude.cl"
#include "learned/layer.cl"

#define PRODUCTS 16
#define TAP (2 * PLANE) /* the vectors of one tap's weights */

INLINE float16 weight_factor(int product, float16 g0, float16 g1, float16 g2)
{
    return product == 0 ? g0 : product == 3 ? g2 : (g0 + g2 + (product == 1 ? g1 : -g1)) * 0.5f;
}

INLINE float16 input_factor(int product, float16 d0, float16 d1, float16 d2, float16 d3)
{
    return product == 0 ? d0 - d2 : product == 1 ? d1 + d2 : product == 2 ? d2 - d1 : d3 - d1;
}

INLINE float16 cell_of(int cell, const float16 m[4])
{
    return cell == 0 ? m[0] + m[1] + m[2] : m[1] - m[2] + m[3];
}

/* Lists the weights by part, product and input channel. */
KERNEL transform_weights(global const float *restrict weights, layer l, shape from, shape to,
                         global float16 *restrict transformed)
{
    const int channels = from.planes * PLANE;
    const span own = group_range(2 * to.planes * channels, 1);
    for (int i = own.begin; i < own.end; i++) {
        const int vector = i / channels, channel = i % channels;
        global const float16 *g = (global const float16 *)(weights + l.first_weight) +
                                  (vector / 2 * from.planes + channel / PLANE) * 9 * TAP +
                                  channel % PLANE * 2 + vector % 2;
        global float16 *m = transformed +
                            (vector / HALVES * PRODUCTS * channels + channel) * HALVES +
                            vector % HALVES;
        ROLLED_ON_CPU
        for (int product = 0; product < PRODUCTS; product++) {
            float16 rows[3];
            for (int y = 0; y < 3; y++)
                rows[y] = weight_factor(product % 4, g[3 * y * TAP], g[(3 * y + 1) * TAP],
                                        g[(3 * y + 2) * TAP]);
            m[product * channels * HALVES] = weight_factor(product / 4, rows[0], rows[1], rows[2]);
        }
    }
}

/* The factors of the tile at `corner`, for the 16 channels at `input`. They lie `step` apart. */
INLINE void transform_inputs(global const float *input, shape from, int2 corner,
                             global float16 *factors, int step)
{
    global const float16 *d[4];
    UNROLL
    for (int y = 0; y < 4; y++)
        d[y] = (global const float16 *)CELL(input, from, 0, corner.x - 1,
                                            min(corner.y + y - 1, from.height));
    UNROLL
    for (int y = 0; y < 4; y++) {
        float16 c[4];
        UNROLL
        for (int x = 0; x < 4; x++)
            c[x] = input_factor(y, d[0][2 * x], d[1][2 * x], d[2][2 * x], d[3][2 * x]);
        UNROLL
        for (int x = 0; x < 4; x++, factors += step)
            *factors = input_factor(x, c[0], c[1], c[2], c[3]);
    }
}

/* One product of each tile, summed over the channels. */
INLINE void multiply(global const float *factors, global const float16 *weights, int planes,
                     float16 product[CELLS][HALVES])
{
    float16 sums[CELLS][HALVES] = {0};
    for (int plane = 0; plane < planes; plane++, factors += CELLS * PLANE) {
        ROLLED_ON_CPU
        for (int k = 0; k < PLANE; k++, weights += HALVES)
            ADD_CHANNEL(sums, factors + k, PLANE, weights);
    }
    UNROLL
    for (int i = 0; i < CELLS * HALVES; i++)
        product[i / HALVES][i % HALVES] = sums[i / HALVES][i % HALVES];
}

/* Combines a tile's products, for the 16 channels at `output`. */
INLINE void finish_tile(const float16 *products, layer l, global float *output, shape to,
                        int2 corner)
{
    UNROLL
    for (int y = 0; y < 2; y++) {
        float16 row[4];
        UNROLL
        for (int x = 0; x < 4; x++) {
            float16 column[4];
            UNROLL
            for (int i = 0; i < 4; i++)
                column[i] = products[(4 * i + x) * CELLS * HALVES];
            row[x] = cell_of(y, column);
        }
        UNROLL
        for (int x = 0; x < 2; x++)
            if (corner.x + x < to.width && corner.y + y < to.height)
                FINISH(float16, l, CELL(output, to, 0, corner.x + x, corner.y + y),
                       cell_of(x, row));
    }
}

/* With each product, a sixteenth of the next block's new inputs and outputs comes from memory. */
INLINE void prefetch_block(global const float *input, shape from, global float *output, shape to,
                           int part, int2 last, int product)
{
    const int x = last.x + 2 + product / 4 * (CELLS / 2), y = last.y + product % 2;
    global const float *first = product % 4 < 2 ? CELL(input, from, part / 2, x + 1, y + 1)
                                                : CELL(output, to, part / 2, x, y);
    UNROLL
    for (int i = 0; i < CELLS / 2 * HALVES; i++)
        PREFETCH(first + (part % 2 + i * (2 / HALVES)) * 16);
}

/* `scratch` has room for the factors of one block in each work-item. */
KERNEL convolve_tiles(global const float *restrict input, shape from,
                      global const float16 *restrict transformed, layer l,
                      global float *restrict output, shape to, global float16 *restrict scratch)
{
    const int across = (to.width + 1) / 2;
    const int step = from.planes * CELLS * 2;
    global float16 *factors = scratch + get_group_id(0) * PRODUCTS * step;
    const span own = group_range(across * ((to.height + 1) / 2), CELLS);
    for (int first = own.begin; first < own.end; first += CELLS) {
        const int count = min((int)own.end - first, CELLS);
        int2 corners[CELLS];
        for (int i = 0; i < CELLS; i++) {
            const int tile = first + min(i, count - 1);
            corners[i] = 2 * (int2)(tile % across, tile / across);
        }
        ROLLED_ON_CPU
        for (int i = 0; i < step; i++)
            transform_inputs(CELL(input, from, i / (2 * CELLS), -1, -1) + i % 2 * 16, from,
                             corners[i / 2 % CELLS], factors + i, step);

        for (int part = 0; part < 2 * to.planes; part += HALVES) {
            float16 products[PRODUCTS][CELLS][HALVES];
            ROLLED_ON_CPU
            for (int i = 0; i < PRODUCTS; i++) {
                prefetch_block(input, from, output, to, part, corners[CELLS - 1], i);
                multiply((global const float *)(factors + i * step),
                         transformed + (part * PRODUCTS + i * HALVES) * from.planes * PLANE,
                         from.planes, products[i]);
            }
            ROLLED_ON_CPU
            for (int i = 0; i < count * HALVES; i++)
                finish_tile((const float16 *)products + i, l,
                            CELL(output, to, part / 2, -1, -1) + (part % 2 + i % HALVES) * 16, to,
                            corners[i / HALVES]);
        }
    }
}
