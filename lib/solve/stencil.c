#include "solve/stencil.h"

#include <math.h>
#include <stdlib.h>

static gi_stencil three_by_three(double centre, double side, double corner)
{
    gi_stencil stencil = {1, 1};
    GI_FOR_OFFSETS (&stencil, dx, dy)
        GI_WEIGHT(&stencil, dx, dy) = dx && dy ? corner : dx || dy ? side : centre;
    return stencil;
}

gi_stencil gi_identity_stencil(void)
{
    return three_by_three(1, 0, 0);
}

gi_stencil gi_five_point_stencil(void)
{
    return three_by_three(4, -1, 0);
}

gi_stencil gi_nine_point_stencil(void)
{
    return three_by_three(8.0 / 3, -1.0 / 3, -1.0 / 3);
}

gi_stencil gi_blur_stencil(void)
{
    return three_by_three(4.0 / 8, 1.0 / 8, 0);
}

gi_stencil gi_stencil_axpby(double p, const gi_stencil *a, double q, const gi_stencil *b)
{
    gi_stencil sum = {a->radius_x > b->radius_x ? a->radius_x : b->radius_x,
                      a->radius_y > b->radius_y ? a->radius_y : b->radius_y};
    GI_FOR_OFFSETS (&sum, dx, dy)
        GI_WEIGHT(&sum, dx, dy) = p * GI_WEIGHT(a, dx, dy) + q * GI_WEIGHT(b, dx, dy);
    return sum;
}

gi_stencil gi_stencil_compose(const gi_stencil *a, const gi_stencil *b)
{
    gi_stencil product = {a->radius_x + b->radius_x, a->radius_y + b->radius_y};
    GI_FOR_OFFSETS (a, ax, ay)
        GI_FOR_OFFSETS (b, bx, by)
            GI_WEIGHT(&product, ax + bx, ay + by) += GI_WEIGHT(a, ax, ay) * GI_WEIGHT(b, bx, by);
    return product;
}

static double magnitude(const gi_stencil *stencil)
{
    double sum = 0;
    GI_FOR_OFFSETS (stencil, dx, dy)
        sum += fabs(GI_WEIGHT(stencil, dx, dy));
    return sum;
}

/* What rounding the weights to doubles, and a little arithmetic on them, can change. */
static double rounding(const gi_stencil *stencil)
{
    return 2e-15 * magnitude(stencil);
}

double gi_stencil_sum(const gi_stencil *stencil)
{
    long double sum = 0;
    GI_FOR_OFFSETS (stencil, dx, dy)
        sum += GI_WEIGHT(stencil, dx, dy);
    return fabsl(sum) <= rounding(stencil) ? 0 : (double)sum;
}

bool gi_stencil_mirrors(const gi_stencil *stencil, bool in_x, bool in_y)
{
    const double slack = rounding(stencil);
    GI_FOR_OFFSETS (stencil, dx, dy)
        if (fabs(GI_WEIGHT(stencil, dx, dy) -
                 GI_WEIGHT(stencil, in_x ? -dx : dx, in_y ? -dy : dy)) > slack)
            return false;
    return true;
}

bool gi_stencil_dominates(const gi_stencil *stencil)
{
    return 2 * GI_WEIGHT(stencil, 0, 0) + rounding(stencil) >= magnitude(stencil);
}

/*
 * The mean of the shifts by k and -k is T_k(1 - D/2), where D is minus the second difference and
 * T_k a Chebyshev polynomial. On pixels `factor` times as large, D / factor^2 takes the place of D.
 * Row k of `shifts` becomes the weights of that, by Chebyshev's recurrence.
 */
static void rescale_shifts(int radius, double factor, gi_stencil *shifts)
{
    const double side = 0.5 / (factor * factor);
    GI_WEIGHT(shifts, 0, 0) = 1;
    for (int k = 1; k <= radius; k++) {
        for (int d = -k; d <= k; d++) {
            const double left = d > -k ? GI_WEIGHT(shifts, d - 1, k - 1) : 0;
            const double right = d < k ? GI_WEIGHT(shifts, d + 1, k - 1) : 0;
            const double once =
                (1 - 2 * side) * GI_WEIGHT(shifts, d, k - 1) + side * (left + right);
            GI_WEIGHT(shifts, d, k) = k == 1 ? once : 2 * once - GI_WEIGHT(shifts, d, k - 2);
        }
    }
}

gi_stencil gi_stencil_coarsen(const gi_stencil *stencil, double wider, double higher)
{
    gi_stencil across = {0};
    gi_stencil down = {0};
    rescale_shifts(stencil->radius_x, wider, &across);
    rescale_shifts(stencil->radius_y, higher, &down);

    gi_stencil coarse = {stencil->radius_x, stencil->radius_y};
    GI_FOR_OFFSETS (stencil, kx, ky)
        GI_FOR_OFFSETS (&coarse, dx, dy)
            GI_WEIGHT(&coarse, dx, dy) += GI_WEIGHT(stencil, kx, ky) *
                                          GI_WEIGHT(&across, dx, abs(kx)) *
                                          GI_WEIGHT(&down, dy, abs(ky));
    /* The centre takes up the rounding, so that a sum of 0 stays 0. */
    long double rest = 0;
    GI_WEIGHT(&coarse, 0, 0) = 0;
    GI_FOR_OFFSETS (&coarse, dx, dy)
        rest += GI_WEIGHT(&coarse, dx, dy);
    GI_WEIGHT(&coarse, 0, 0) = (double)(gi_stencil_sum(stencil) - rest);
    return coarse;
}
