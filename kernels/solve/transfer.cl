/*
 * Multigrid's transfers for a constant stencil. Both grids cover the same area, the coarse one with
 * half as many pixels, rounded up, along one axis or both. Prolongation interpolates linearly
 * between the pixels' centres, and restriction is its transpose, scaled to take means.
 *
 * Where a fine side is odd, the grids drift against each other by half a coarse pixel over its
 * length, so the weights are computed rather than fixed.
 */
#include "device/prelude.cl"
#include "solve/plane.cl"

#include "solve/window.cl"

DEFINE_ROW_READER(read_fine, REAL, AS_IS, 2)
DEFINE_ROW_READER(read_coarse, REAL, AS_IS, 1)

/* The weight between coarse pixel j and fine pixel 2 j + d along a halved axis. */
#define HAT(j, d, drift) POSITIVE(1 - fabs(((d)-0.5f) / 2 + (2 * (j) + (d) + 0.5f) * (drift)))
#define POSITIVE(v) ((v) > 0 ? (v) : 0)

/* `given` holds the coarse grid's ghost factors, then the drifts: coarse / fine - 1/2. */
typedef struct {
    grid fine, coarse;
} grids;

INLINE vector restrict_at(global const real *fine, grids g, real8 given, int x, int y,
                          const bool inner)
{
    const bool halves_x = g.coarse.width < g.fine.width;
    const bool halves_y = g.coarse.height < g.fine.height;
    vector left[5] = {0};
    vector right[5] = {0};
    UNROLL
    for (int dy = -2; dy <= 2; dy++) {
        const real weight = halves_y ? HAT((real)y, dy, given.s3) * (0.5f + given.s3) : dy == 0;
        if (weight == 0)
            continue;
        const int row = halves_y ? 2 * y + dy : y;
        vector first[5], second[5];
        read_fine(fine, g.fine, given.s01, halves_x ? 2 * x : x, row, inner, first);
        read_fine(fine, g.fine, given.s01, halves_x ? 2 * x + WIDTH : x, row, inner, second);
        UNROLL
        for (int i = 0; i < 5; i += 2) {
            left[i] += weight * first[i];
            right[i] += weight * second[i];
        }
    }
    if (!halves_x)
        return left[2];

    const vector j = to_vector(OWN_LANES + x);
    vector sum = 0;
    UNROLL
    for (int i = 0; i < 5; i += 2) {
        sum += HAT(j, i - 2, given.s2) * (vector)(left[i].even, right[i].even);
        if (i < 4)
            sum += HAT(j, i - 1, given.s2) * (vector)(left[i].odd, right[i].odd);
    }
    return sum * (0.5f + given.s2);
}

KERNEL restrict_plane(global const real *restrict fine, global real *restrict coarse, grids g,
                      real8 given)
{
    FOR_EACH (column, y, g.coarse.stride / WIDTH, g.coarse.height) {
        const int x = column * WIDTH;
        vector value = 0;
        if (is_inner(g.coarse, x, y, 2, 2))
            value = restrict_at(fine, g, given, x, y, true);
        else if (x < g.coarse.width)
            value = within(restrict_at(fine, g, given, x, y, false), g.coarse, x);
        VECTOR_AT(coarse, g.coarse, x, y) = value;
    }
}

/* The coarse vector at (x, j) and its neighbours to the left and right, interpolated to fine row y.
 */
INLINE void interpolate_rows(global const real *coarse, grids g, real8 given, int x, int j, int y,
                             const bool inner, vector *shifted)
{
    shifted[0] = shifted[1] = shifted[2] = 0;
    UNROLL
    for (int row = j - 1; row <= j + 1; row++) {
        const real weight =
            g.coarse.height < g.fine.height ? HAT((real)row, y - 2 * row, given.s3) : row == j;
        if (weight == 0)
            continue;
        vector read[3];
        read_coarse(coarse, g.coarse, given.s01, x, row, inner, read);
        UNROLL
        for (int i = 0; i < 3; i++)
            shifted[i] += weight * read[i];
    }
}

INLINE void put(global real *fine, grid g, int x, int y, vector value, int adds)
{
    VECTOR_AT(fine, g, x, y) = within(adds ? VECTOR_AT(fine, g, x, y) + value : value, g, x);
}

/* A work-item takes a coarse vector, and so two fine ones if the rows are halved. */
KERNEL prolong_plane(global const real *restrict coarse, global real *restrict fine, grids g,
                     real8 given, int adds)
{
    const bool halves_x = g.coarse.width < g.fine.width;
    FOR_EACH (column, y, g.fine.stride / WIDTH >> halves_x, g.fine.height) {
        const int x = column * WIDTH;
        const int row = g.coarse.height < g.fine.height ? y / 2 : y;
        vector c[3];
        if (is_inner(g.coarse, x, row, 1, 1))
            interpolate_rows(coarse, g, given, x, row, y, true, c);
        else
            interpolate_rows(coarse, g, given, x, row, y, false, c);

        const vector j = to_vector(OWN_LANES + x);
        const vector even = HAT(j - 1, 2, given.s2) * c[0] + HAT(j, 0, given.s2) * c[1] +
                            HAT(j + 1, -2, given.s2) * c[2];
        const vector odd = HAT(j, 1, given.s2) * c[1] + HAT(j + 1, -1, given.s2) * c[2];
        vector first, second;
        first.even = even.lo;
        first.odd = odd.lo;
        second.even = even.hi;
        second.odd = odd.hi;
        put(fine, g.fine, halves_x ? 2 * x : x, y, halves_x ? first : c[1], adds);
        if (halves_x)
            put(fine, g.fine, 2 * x + WIDTH, y, second, adds);
    }
}
