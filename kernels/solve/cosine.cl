/*
 * A direct solver for a small plane with a reflecting border and a stencil that is even along both
 * axes, whose eigenvectors are cosines. A work-group transforms one row or column, by plain sums.
 */
#include "device/prelude.cl"
#include "solve/plane.cl"

/* As in lib/solve/cosine.c. */
#define MAX_SIDE 256
enum {
    TRANSFORM_ROWS,
    SOLVE_COLUMNS,
    RESTORE_ROWS,
};

/* Sums line[i] cos(pi m / 2n), where m starts at `first` and rises by `step`, both below 4n. */
INLINE real sum_waves(local const real *line, local const real *cosines, int n, int first, int step)
{
    real sum = 0;
    for (int i = 0, m = first; i < n; i++) {
        sum += line[i] * cosines[m];
        m += m + step < 4 * n ? step : step - 4 * n;
    }
    return sum;
}

/* The squared sines keep the small eigenvalues accurate. */
INLINE real eigenvalue(global const real *weights, int2 radii, real mass, real across, real down)
{
    real sum = 0;
    for (int dy = -radii.y; dy <= radii.y; dy++) {
        const real sine_y = sinpi(down * dy / 2), q = 2 * sine_y * sine_y;
        for (int dx = -radii.x; dx <= radii.x; dx++) {
            const real sine_x = sinpi(across * dx / 2), p = 2 * sine_x * sine_x;
            sum += *weights++ * (p + q - p * q);
        }
    }
    return mass - sum;
}

/* `from` may be `to`. given.s0 is the sum of the weights. */
KERNEL transform_lines(global const real *from, global real *to, grid g, int phase,
                       global const real *weights, int2 radii, real8 given)
{
    local real cosines[4 * MAX_SIDE], samples[MAX_SIDE], waves[MAX_SIDE];
    const int own = get_group_id(0), first = get_local_id(0);
    const bool is_column = phase == SOLVE_COLUMNS;
    const int n = is_column ? g.height : g.width;
    const int start = is_column ? own : own * g.stride, step = is_column ? g.stride : 1;
    for (int m = first; m < 4 * n; m += GROUP)
        cosines[m] = cospi((real)m / (2 * n));
    for (int i = first; i < n; i += GROUP)
        samples[i] = waves[i] = from[start + i * step];
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int k = first; k < n && phase != RESTORE_ROWS; k += GROUP) {
        real wave = sum_waves(samples, cosines, n, k, 2 * k) * (k ? 2 : 1) / n;
        if (is_column) {
            const real lambda =
                eigenvalue(weights, radii, given.s0, (real)own / g.width, (real)k / n);
            wave = lambda > 0 ? wave / lambda : 0;
        }
        waves[k] = wave;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int i = first; i < (is_column ? n : g.stride); i += GROUP) {
        real value = 0;
        if (i < n)
            value = phase == TRANSFORM_ROWS ? waves[i] : sum_waves(waves, cosines, n, 0, 2 * i + 1);
        to[start + i * step] = value;
    }
}
