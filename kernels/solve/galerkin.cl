/*
 * Multigrid for coefficients that vary, after Dendy, "Black Box Multigrid". Coarse nodes are the
 * fine pixels with even coordinates. The prolongation P follows the links, so that it does not
 * reach across an insulator or a fixed pixel, and the coarse operator is P^T A P, again with nine
 * points.
 *
 * P is stored by cells. Cell (x, y) holds the fine pixels (2x, 2y) to (2x + 1, 2y + 1), and nine
 * planes give their weights for the coarse nodes at its corners. Weights are in fixed point, so
 * that they add up to exactly 1 where nothing leaks: constants then pass through every level
 * unharmed.
 *
 * The host defines KIND, that of the fine operator.
 */
#include "device/prelude.cl"
#include "solve/plane.cl"

#include "solve/conduction.cl"

#define CONDUCTION 1
#define WHOLE 32768

typedef struct {
    grid fine, coarse, weights;
    int has_leaks;
} grids;

/* A row of the fine operator. All is zero for a fixed pixel, and outside the image. */
typedef struct {
    real weights[3][3];
    real leak;
} row_of_a;

INLINE bool is_inside(grid g, int x, int y)
{
    return x >= 0 && x < g.width && y >= 0 && y < g.height;
}

/* `given` holds the mass, the scale and the ghost factor. */
static row_of_a row_at(global const real *coefficients, grids g, real8 given, int x, int y)
{
    row_of_a a = {0};
    if (!is_inside(g.fine, x, y))
        return a;
#if KIND == CONDUCTION
    const real own = *AT(coefficients, g.fine, x, y);
    if (signbit(own))
        return a;
    UNROLL
    for (int i = 0; i < 9; i++) {
        const int2 to = (int2)(x + i % 3 - 1, y + i / 3 - 1);
        const int2 image = clamp(to, 0, (int2)(g.fine.width, g.fine.height) - 1);
        const real other = *AT(coefficients, g.fine, image.x, image.y);
        const real weight = given.s1 * CONDUCTANCE(own, other);
        if (signbit(other) || (given.s2 == 0 && any(to != image)))
            a.leak += weight;
        else
            a.weights[image.y - y + 1][image.x - x + 1] += weight;
    }
    a.weights[1][1] = 0;
#else
    const int2 directions[4] = {{1, 0}, {0, 1}, {1, 1}, {-1, 1}};
    const long plane = (long)g.fine.stride * g.fine.height;
    UNROLL
    for (int i = 0; i < 4; i++) {
        const int2 d = directions[i];
        a.weights[1 + d.y][1 + d.x] = given.s1 * *AT(coefficients + i * plane, g.fine, x, y);
        if (is_inside(g.fine, x - d.x, y - d.y))
            a.weights[1 - d.y][1 - d.x] =
                given.s1 * *AT(coefficients + i * plane, g.fine, x - d.x, y - d.y);
    }
    a.leak = g.has_leaks ? given.s1 * *AT(coefficients + 4 * plane, g.fine, x, y) : 0;
#endif
    a.leak += given.s0;
    return a;
}

/* Divides what is left after the leak in proportion to the pulls. The sums are what is rounded. */
INLINE real4 apportion(real4 pulls, real leak)
{
    real4 sums = fmax(pulls, 0);
    sums.y += sums.x;
    sums.z += sums.y;
    sums.w += sums.z;
    const real all = sums.w + fmax(leak, 0);
    sums = all > 0 ? rint(sums / all * WHOLE) : 0;
    return (sums - (real4)(0, sums.xyz)) / WHOLE;
}

/* A pixel between two nodes follows each as strongly as it is linked to that whole side. */
INLINE real2 between(row_of_a a, bool in_a_row)
{
    real4 pulls = 0;
    UNROLL
    for (int i = 0; i < 3; i++) {
        pulls.x += in_a_row ? a.weights[i][0] : a.weights[0][i];
        pulls.y += in_a_row ? a.weights[i][2] : a.weights[2][i];
    }
    return apportion(pulls, a.leak).xy;
}

#define WEIGHT(plane, x, y) \
    (*AT(weights + (long)(plane)*g.weights.stride * g.weights.height, g.weights, x, y))

KERNEL find_weights(global const real *coefficients, global ushort *weights, grids g, real8 given)
{
    FOR_EACH (x, y, g.coarse.width, g.coarse.height) {
        const real2 top = between(row_at(coefficients, g, given, 2 * x + 1, 2 * y), true);
        const real2 bottom = between(row_at(coefficients, g, given, 2 * x + 1, 2 * y + 2), true);
        const real2 left = between(row_at(coefficients, g, given, 2 * x, 2 * y + 1), false);
        const real2 right = between(row_at(coefficients, g, given, 2 * x + 2, 2 * y + 1), false);

        /* The middle pixel solves its own equation, given the eight around it. */
        const row_of_a a = row_at(coefficients, g, given, 2 * x + 1, 2 * y + 1);
        const real north = a.weights[0][1], south = a.weights[2][1];
        const real west = a.weights[1][0], east = a.weights[1][2];
        const real4 pulls = {a.weights[0][0] + north * top.x + west * left.x,
                             a.weights[0][2] + north * top.y + east * right.x,
                             a.weights[2][0] + south * bottom.x + west * left.y,
                             a.weights[2][2] + south * bottom.y + east * right.y};
        const real lost = north * (1 - top.x - top.y) + south * (1 - bottom.x - bottom.y) +
                          west * (1 - left.x - left.y) + east * (1 - right.x - right.y);
        const real4 middle = apportion(pulls, a.leak + lost);

        const bool is_fixed =
            KIND == CONDUCTION && signbit(*AT(coefficients, g.fine, 2 * x, 2 * y));
        const real all[9] = {!is_fixed, top.x,    top.y,    left.x,  left.y,
                             middle.x,  middle.y, middle.z, middle.w};
        UNROLL
        for (int i = 0; i < 9; i++)
            WEIGHT(i, x, y) = all[i] * WHOLE;
    }
}

/* The weight of node (x, y) in the fine pixel (2x + dx, 2y + dy). */
INLINE real weight_in(global const ushort *weights, grids g, int x, int y, const int dx,
                      const int dy)
{
    if (dx < -1 || dx > 1 || dy < -1 || dy > 1 || !is_inside(g.coarse, x, y) ||
        !is_inside(g.fine, 2 * x + dx, 2 * y + dy))
        return 0;
    const int before_x = dx < 0;
    const int before_y = dy < 0;
    const int plane = dx && dy ? 5 + before_x + 2 * before_y
                      : dx     ? 1 + before_x
                      : dy     ? 3 + before_y
                               : 0;
    return WEIGHT(plane, x - before_x, y - before_y) * ((real)1 / WHOLE);
}

/*
 * A node's links are its weights times A applied to the four later neighbours' weights. Its leak is
 * the same for the sum of all nodes' weights, which keeps it accurate however small it is.
 */
KERNEL coarsen(global const real *coefficients, global const ushort *weights, global real *links,
               grids g, real8 given)
{
    FOR_EACH (x, y, g.coarse.stride, g.coarse.height) {
        /* Over the 5x5 pixels around the node: east, south, south-east, south-west; and all. */
        real4 later[5][5];
        real all[5][5];
        UNROLL
        for (int i = 0; i < 25; i++) {
            const int dx = i % 5 - 2, dy = i / 5 - 2;
            real of[9];
            real sum = 0;
            UNROLL
            for (int n = 0; n < 9; n++) {
                of[n] = weight_in(weights, g, x + n % 3 - 1, y + n / 3 - 1, dx - 2 * (n % 3 - 1),
                                  dy - 2 * (n / 3 - 1));
                sum += of[n];
            }
            later[i / 5][i % 5] = (real4)(of[5], of[7], of[8], of[6]);
            all[i / 5][i % 5] = sum;
        }

        real4 couplings = 0;
        real leak = 0;
        for (int p = 0; p < 9; p++) {
            const int column = p % 3 + 1, row = p / 3 + 1;
            const row_of_a a = row_at(coefficients, g, given, 2 * x + column - 2, 2 * y + row - 2);
            real4 on_later = a.leak * later[row][column];
            real on_all = a.leak * all[row][column];
            UNROLL
            for (int q = 0; q < 9; q++) {
                const real weight = a.weights[q / 3][q % 3];
                on_later +=
                    weight * (later[row][column] - later[row + q / 3 - 1][column + q % 3 - 1]);
                on_all += weight * (all[row][column] - all[row + q / 3 - 1][column + q % 3 - 1]);
            }
            const real own = weight_in(weights, g, x, y, column - 2, row - 2);
            couplings -= own * on_later;
            leak += own * on_all;
        }
        const real results[5] = {couplings.x, couplings.y, couplings.z, couplings.w, leak};
        UNROLL
        for (int i = 0; i < 5; i++)
            *AT(links + (long)i * g.coarse.stride * g.coarse.height, g.coarse, x, y) = results[i];
    }
}

KERNEL restrict_plane(global const real *fine, global real *coarse, global const ushort *weights,
                      grids g)
{
    FOR_EACH (x, y, g.coarse.stride, g.coarse.height) {
        real sum = 0;
        UNROLL
        for (int i = 0; i < 9; i++) {
            const int dx = i % 3 - 1, dy = i / 3 - 1;
            if (is_inside(g.fine, 2 * x + dx, 2 * y + dy))
                sum +=
                    weight_in(weights, g, x, y, dx, dy) * *AT(fine, g.fine, 2 * x + dx, 2 * y + dy);
        }
        *AT(coarse, g.coarse, x, y) = sum;
    }
}

/* Adds to the fine plane. */
KERNEL prolong_plane(global const real *coarse, global real *fine, global const ushort *weights,
                     grids g)
{
    FOR_EACH (x, y, g.coarse.width, g.coarse.height) {
        real corners[4];
        UNROLL
        for (int n = 0; n < 4; n++)
            corners[n] = is_inside(g.coarse, x + n % 2, y + n / 2)
                             ? *AT(coarse, g.coarse, x + n % 2, y + n / 2)
                             : 0;
        UNROLL
        for (int p = 0; p < 4; p++) {
            real sum = 0;
            UNROLL
            for (int n = 0; n < 4; n++)
                sum += corners[n] * weight_in(weights, g, x + n % 2, y + n / 2, p % 2 - 2 * (n % 2),
                                              p / 2 - 2 * (n / 2));
            if (is_inside(g.fine, 2 * x + p % 2, 2 * y + p / 2))
                *AT(fine, g.fine, 2 * x + p % 2, 2 * y + p / 2) += sum;
        }
    }
}
