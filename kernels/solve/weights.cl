/*
 * Normalised convolution: a linear filter is applied to the weighted samples and to the weights,
 * and the results are divided. A sample's weight is its alpha, or 0 if it is NaN. `alphas` may be
 * NULL for 1. Weights w are written as k.x w + k.y, and read likewise.
 */
#include "device/prelude.cl"
#include "solve/plane.cl"

/* Below this filtered weight, the colour of a transparent pixel would be mostly rounding error. */
#define FAINTEST ((real)1 / 1024)

INLINE vector alpha_at(global const real *alphas, grid g, int x, int y)
{
    const vector alpha = alphas ? VECTOR_AT(alphas, g, x, y) : 1;
    return alpha > 0 ? alpha < 1 ? alpha : 1 : 0;
}

/* Multiplies the samples by their weights. `weights` may be NULL. */
KERNEL premultiply(global real *samples, global const real *alphas, global real *weights, grid g,
                   real8 k)
{
    FOR_EACH (column, y, g.stride / WIDTH, g.height) {
        const int x = column * WIDTH;
        const vector sample = VECTOR_AT(samples, g, x, y);
        const vector weight = isnan(sample) ? 0 : alpha_at(alphas, g, x, y);
        VECTOR_AT(samples, g, x, y) = weight > 0 ? weight * sample : 0;
        if (weights)
            VECTOR_AT(weights, g, x, y) = within(k.s0 * weight + k.s1, g, x);
    }
}

/* Replaces the samples by the filtered ones over their weights, or else multiplies them by k.z. */
KERNEL normalise(global real *samples, global const real *alphas, global const real *filtered,
                 global const real *weights, grid g, real8 k)
{
    FOR_EACH (column, y, g.stride / WIDTH, g.height) {
        const int x = column * WIDTH;
        const vector original = VECTOR_AT(samples, g, x, y);
        const vector weight = k.s0 * VECTOR_AT(weights, g, x, y) + k.s1;
        const vector min_weight = alpha_at(alphas, g, x, y) > 0 ? (vector)0 : (vector)FAINTEST;
        const flags is_defined = !isnan(original) & (weight > min_weight);
        VECTOR_AT(samples, g, x, y) =
            within(is_defined ? VECTOR_AT(filtered, g, x, y) / weight : k.s2 * original, g, x);
    }
}
