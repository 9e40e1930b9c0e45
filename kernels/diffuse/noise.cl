/*
 * The device's part in estimating noise. Five orthogonal 3x3 filters each give the noise's variance
 * on a flat ground. The one that pictures excite least is the evidence; the other four, averaged
 * over a window, tell where the ground is flat without biasing it.
 */
#include "device/prelude.cl"
#include "solve/plane.cl"

#include "solve/window.cl"

#define REACH 4        /* of the window */
#define COUNT_BASE 128 /* more than a window's pixels, so that three counts fit one float */
#define SPOILT 1e30f   /* detail that marks a perfectly flat patch: no noise lies on it */
#define BINS 384       /* eight to an octave */

DEFINE_ROW_READER(read_1, REAL, AS_IS, 1)
DEFINE_ROW_READER(read_window, REAL, AS_IS, REACH)

INLINE flags is_off_the_border(grid g, int x, int y)
{
    return to_flags((OWN_LANES + x > 0) & (OWN_LANES + x < g.width - 1) &
                    -(y > 0 && y < g.height - 1));
}

INLINE void add_channel(global const real *plane, grid g, int x, int y, real8 k, const bool inner,
                        real digit, vector patch[3][3], vector *unclipped)
{
    UNROLL
    for (int dy = 0; dy < 3; dy++) {
        vector row[3];
        read_1(plane, g, 0, x, y + dy - 1, inner, row);
        UNROLL
        for (int dx = 0; dx < 3; dx++)
            patch[dy][dx] += row[dx];
        if (dy == 1)
            *unclipped += (row[1] > k.s0) & (row[1] < k.s1) ? digit : (vector)0;
    }
}

INLINE void measure_at(global const real *channels[3], global real *residual, global real *detail,
                       global real *unclipped, grid g, real8 k, int x, int y, const bool inner)
{
    vector patch[3][3] = {0};
    vector counts = 0;
    real digit = 1;
    ROLLED_ON_CPU
    for (int c = 0; c < 3; c++, digit *= COUNT_BASE)
        if (channels[c])
            add_channel(channels[c], g, x, y, k, inner, digit, patch, &counts);
    vector sum[3], slope[3], curve[3];
    UNROLL
    for (int i = 0; i < 3; i++) {
        sum[i] = (patch[i][0] + patch[i][2]) + patch[i][1];
        slope[i] = patch[i][0] - patch[i][2];
        curve[i] = (patch[i][0] + patch[i][2]) - 2 * patch[i][1];
    }
#define SQUARE(v) ((v) * (v))
    const vector evidence = k.s2 * SQUARE((curve[0] + curve[2]) - 2 * curve[1]) / 36;
    const vector slopes = SQUARE((slope[0] + slope[2]) + slope[1]) + SQUARE(sum[0] - sum[2]);
    const vector curves =
        SQUARE((curve[0] + curve[2]) + curve[1]) + SQUARE((sum[0] + sum[2]) - 2 * sum[1]);
    const vector texture = k.s2 * (slopes / 6 + curves / 18) / 4;

    const flags counts_here = is_off_the_border(g, x, y);
    VECTOR_AT(residual, g, x, y) = counts_here ? evidence : 0;
    VECTOR_AT(detail, g, x, y) = counts_here ? (evidence + texture < 1e-12f ? SPOILT : texture) : 0;
    VECTOR_AT(unclipped, g, x, y) = counts_here ? counts : 0;
}

/* Samples are clipped unless they lie between k.s0 and k.s1. k.s2 scales the energies. */
KERNEL measure(global const real *first, global const real *second, global const real *third,
               global real *residual, global real *detail, global real *unclipped, grid g, real8 k)
{
    global const real *channels[3] = {first, second, third};
    FOR_EACH (column, y, g.stride / WIDTH, g.height) {
        if (is_inner(g, column * WIDTH, y, 1, 1))
            measure_at(channels, residual, detail, unclipped, g, k, column * WIDTH, y, true);
        else
            measure_at(channels, residual, detail, unclipped, g, k, column * WIDTH, y, false);
    }
}

INLINE vector window_sum(global const real *plane, grid g, int x, int y, const bool inner)
{
    vector sum = 0;
    ROLLED_ON_CPU
    for (int dy = -REACH; dy <= REACH; dy++) {
        vector row[2 * REACH + 1];
        read_window(plane, g, 0, x, y + dy, inner, row);
        sum += (((row[0] + row[8]) + (row[1] + row[7])) + ((row[2] + row[6]) + (row[3] + row[5]))) +
               row[4];
    }
    return sum;
}

/*
 * Gives each pixel the share of the noise's variance that clipping has left in its window, and a
 * bin for the window's texture: -1 if it is no evidence.
 */
KERNEL grade(global const real *detail, global const real *unclipped, global real *kept,
             global real *bins, grid g, int channels)
{
    FOR_EACH (column, y, g.stride / WIDTH, g.height) {
        const int x = column * WIDTH;
        const bool inner = is_inner(g, x, y, REACH, REACH);
        const vector texture =
            inner ? window_sum(detail, g, x, y, true) : window_sum(detail, g, x, y, false);
        ints counts = PASTE(convert_int, WIDTH)(inner ? window_sum(unclipped, g, x, y, true)
                                                      : window_sum(unclipped, g, x, y, false));
        const ints across = min(OWN_LANES + x + REACH, (ints)(g.width - 2)) -
                            max(OWN_LANES + x - REACH, (ints)1) + 1;
        const vector pixels = to_vector(
            max(across * (min(y + REACH, g.height - 2) - max(y - REACH, 1) + 1), (ints)1));

        /* Clipping a share f of Gaussian samples leaves about (1 - f)^1.6 of their variance. */
        vector share = 0;
        for (int channel = 0; channel < channels; channel++, counts /= COUNT_BASE)
            share += powr(to_vector(counts % COUNT_BASE) / pixels, (vector)1.6f) / channels;
        const flags is_usable =
            is_off_the_border(g, x, y) & (share > 0.15f) & (texture < SPOILT / 2);
        const vector bin =
            floor(8 * log2(max(texture / pixels / share, (vector)1e-30f))) + (BINS - 32);
        VECTOR_AT(kept, g, x, y) = is_usable ? share : 0;
        VECTOR_AT(bins, g, x, y) = is_usable ? clamp(bin, (vector)0, (vector)(BINS - 1)) : -1;
    }
}

/* 1 where the bin is from 0 to `last`. */
KERNEL choose(global const real *bins, global real *chosen, grid g, int last)
{
    FOR_EACH (column, y, g.stride / WIDTH, g.height) {
        const vector bin = VECTOR_AT(bins, g, column * WIDTH, y);
        VECTOR_AT(chosen, g, column * WIDTH, y) = (bin >= 0) & (bin <= (real)last) ? (vector)1 : 0;
    }
}
