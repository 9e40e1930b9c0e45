/*
 * Nonlinear diffusion in a volume, whose slices follow each other in the height of a plane.
 *
 * Each voxel has a tensor D. Its energy is the mean of g^T D g over the eight gradients g that
 * one-sided differences give, so the operator is positive. Nothing flows through the border.
 */
#include "device/prelude.cl"
#include "solve/plane.cl"

#include "diffuse/curve.cl"
#include "solve/window.cl"

DEFINE_ROW_READER(read_1, REAL, AS_IS, 1)

/* The six planes of a symmetric tensor. */
#define TENSOR(qualifier)                                                            \
    global qualifier real *xx, global qualifier real *yy, global qualifier real *zz, \
        global qualifier real *xy, global qualifier real *xz, global qualifier real *yz

/* The offsets of the rows beside a row: 0 at the border, which is its own mirror image. */
typedef struct {
    int north, south, front, back;
} sides;

INLINE sides sides_of(grid g, int slice_height, int row)
{
    const int y = row % slice_height;
    return (sides){-(y > 0), y + 1 < slice_height, row >= slice_height ? -slice_height : 0,
                   row + slice_height < g.height ? slice_height : 0};
}

/* The vector at (x, row), and those one voxel to its west and east. */
typedef struct {
    vector west, own, east;
} triple;

INLINE triple triple_at(global const real *plane, grid g, int x, int row)
{
    vector v[3];
    if (is_inner(g, x, row, 1, 0))
        read_1(plane, g, 1, x, row, true, v);
    else
        read_1(plane, g, 1, x, row, false, v);
    return (triple){v[0], v[1], v[2]};
}

typedef struct {
    vector own, west, east, north, south, front, back;
} star;

INLINE star star_at(global const real *plane, grid g, sides s, int x, int row)
{
    const triple t = triple_at(plane, g, x, row);
    return (star){t.own,
                  t.west,
                  t.east,
                  VECTOR_AT(plane, g, x, row + s.north),
                  VECTOR_AT(plane, g, x, row + s.south),
                  VECTOR_AT(plane, g, x, row + s.front),
                  VECTOR_AT(plane, g, x, row + s.back)};
}

/*
 * The structure tensor of `smooth` over the noise's curve, with differences multiplied by
 * `factors`. Unless it is NULL, `weights` is the mask after the same blur, and divides the values.
 */
KERNEL structure(global const real *restrict smooth, global const real *restrict weights, grid g,
                 int slice_height, TENSOR(), real8 factors, real8 knots, real8 slopes)
{
    FOR_EACH (column, row, (g.width + WIDTH - 1) / WIDTH, g.height) {
        const int x = column * WIDTH;
        const sides s = sides_of(g, slice_height, row);
        star u = star_at(smooth, g, s, x, row);
        if (weights) {
            const star w = star_at(weights, g, s, x, row);
#define DIVIDED(side) (w.side > 1e-3f ? u.side / w.side : 0)
            u = (star){DIVIDED(own),   DIVIDED(west),  DIVIDED(east), DIVIDED(north),
                       DIVIDED(south), DIVIDED(front), DIVIDED(back)};
#undef DIVIDED
        }
        vector scale = rsqrt(curve_at(knots, slopes, u.own));
        if (weights)
            scale = VECTOR_AT(weights, g, x, row) > 0.5f ? scale : 0;
        const vector dx = (u.east - u.west) * factors.s0 * scale / 2;
        const vector dy = (u.south - u.north) * factors.s1 * scale / 2;
        const vector dz = (u.back - u.front) * factors.s2 * scale / 2;
        const vector bend_x = (u.east + u.west - 2 * u.own) * factors.s0 * scale / 2;
        const vector bend_y = (u.south + u.north - 2 * u.own) * factors.s1 * scale / 2;
        const vector bend_z = (u.back + u.front - 2 * u.own) * factors.s2 * scale / 2;
        VECTOR_AT(xx, g, x, row) = dx * dx + bend_x * bend_x;
        VECTOR_AT(yy, g, x, row) = dy * dy + bend_y * bend_y;
        VECTOR_AT(zz, g, x, row) = dz * dz + bend_z * bend_z;
        VECTOR_AT(xy, g, x, row) = dx * dy;
        VECTOR_AT(xz, g, x, row) = dx * dz;
        VECTOR_AT(yz, g, x, row) = dy * dz;
    }
}

typedef struct {
    vector xx, yy, zz, xy, xz, yz;
} tensor;

/* (I + J)^-2, by cofactors. J is first scaled to a trace under 1000, beyond which they cancel. */
INLINE tensor diffusion_tensor(tensor j)
{
    const vector k = 1 / (1 + (j.xx + j.yy + j.zz) / 1000);
    const tensor m = {1 + k * j.xx, 1 + k * j.yy, 1 + k * j.zz, k * j.xy, k * j.xz, k * j.yz};
    const tensor c = {m.yy * m.zz - m.yz * m.yz, m.xx * m.zz - m.xz * m.xz,
                      m.xx * m.yy - m.xy * m.xy, m.xz * m.yz - m.xy * m.zz,
                      m.xy * m.yz - m.xz * m.yy, m.xy * m.xz - m.xx * m.yz};
    const vector determinant = m.xx * c.xx + m.xy * c.xy + m.xz * c.xz;
    /* Rounding must not let an eigenvalue exceed 1. */
    const vector norm = max(determinant, (c.xx + c.yy + c.zz) / 3);
    const vector f = 1 / (norm * norm);
    return (tensor){f * (c.xx * c.xx + c.xy * c.xy + c.xz * c.xz),
                    f * (c.xy * c.xy + c.yy * c.yy + c.yz * c.yz),
                    f * (c.xz * c.xz + c.yz * c.yz + c.zz * c.zz),
                    f * (c.xx * c.xy + c.xy * c.yy + c.xz * c.yz),
                    f * (c.xx * c.xz + c.xy * c.yz + c.xz * c.zz),
                    f * (c.xy * c.xz + c.yy * c.yz + c.yz * c.zz)};
}

/*
 * Turns J into D in place, divided by the voxel's sides, whose inverses are k.s012. k.s3 and k.s4
 * are the step's linear fraction and its fade. A voxel beside a missing one conducts nothing.
 */
KERNEL steer(TENSOR(), global const real *restrict mask, grid g, int slice_height, real8 k,
             int is_isotropic)
{
    FOR_EACH (column, row, (g.width + WIDTH - 1) / WIDTH, g.height) {
        const int x = column * WIDTH;
#define OWN(plane) VECTOR_AT(plane, g, x, row)
        const tensor j = {OWN(xx), OWN(yy), OWN(zz), OWN(xy), OWN(xz), OWN(yz)};
        const vector trace = j.xx + j.yy + j.zz;
        const vector alike = 1 / (1 + trace);
        const tensor d =
            is_isotropic ? (tensor){alike, alike, alike, 0, 0, 0} : diffusion_tensor(j);
        vector present = 1;
        if (mask) {
            const star m = star_at(mask, g, sides_of(g, slice_height, row), x, row);
            present = m.own * m.west * m.east * m.north * m.south * m.front * m.back;
        }
        const vector linear = present * linear_fraction(k.s34, trace);
        const vector rest = present - linear;
        OWN(xx) = (rest * d.xx + linear) * k.s0 * k.s0;
        OWN(yy) = (rest * d.yy + linear) * k.s1 * k.s1;
        OWN(zz) = (rest * d.zz + linear) * k.s2 * k.s2;
        OWN(xy) = rest * d.xy * k.s0 * k.s1;
        OWN(xz) = rest * d.xz * k.s0 * k.s2;
        OWN(yz) = rest * d.yz * k.s1 * k.s2;
    }
}

/*
 * Four times the flux from a neighbour along an axis, with the sign of the axis in `mixed`: the
 * sum, over both voxels, of D's other entries times twice the central differences.
 */
INLINE vector flux(vector own_d, vector other_d, vector difference, vector mixed)
{
    return 2 * (own_d + other_d) * difference + mixed;
}

/*
 * A step of Chebyshev's iteration for (I + time L) v = b. k holds the step's weight, the inverse of
 * the spectrum's middle, and the time. `out` may be `previous`.
 */
KERNEL relax(TENSOR(const), global const real *b, global const real *current,
             global const real *previous, global real *out, grid g, int slice_height, real8 k)
{
    FOR_EACH (column, row, (g.width + WIDTH - 1) / WIDTH, g.height) {
        const int x = column * WIDTH;
        const sides s = sides_of(g, slice_height, row);
#define BESIDE(plane, offset) VECTOR_AT(plane, g, x, row + (offset))
        const triple u = triple_at(current, g, x, row);
        const triple n = triple_at(current, g, x, row + s.north);
        const triple t = triple_at(current, g, x, row + s.south);
        const triple f = triple_at(current, g, x, row + s.front);
        const triple r = triple_at(current, g, x, row + s.back);
        const vector nf = BESIDE(current, s.north + s.front),
                     nr = BESIDE(current, s.north + s.back);
        const vector tf = BESIDE(current, s.south + s.front),
                     tr = BESIDE(current, s.south + s.back);
        const triple dxx = triple_at(xx, g, x, row);
        const triple dxy = triple_at(xy, g, x, row);
        const triple dxz = triple_at(xz, g, x, row);
        const vector dx = u.east - u.west, dy = t.own - n.own, dz = r.own - f.own;
        const vector mixed_x = dxy.own * dy + dxz.own * dz;
        const vector mixed_y = dxy.own * dx + OWN(yz) * dz;
        const vector mixed_z = dxz.own * dx + OWN(yz) * dy;

        const vector west =
            flux(dxx.own, dxx.west, u.west - u.own,
                 -mixed_x - dxy.west * (t.west - n.west) - dxz.west * (r.west - f.west));
        const vector east =
            flux(dxx.own, dxx.east, u.east - u.own,
                 mixed_x + dxy.east * (t.east - n.east) + dxz.east * (r.east - f.east));
        vector sum = (to_flags(OWN_LANES + x > 0) ? west : 0) +
                     (to_flags(OWN_LANES + x + 1 < g.width) ? east : 0);
        if (s.north)
            sum += flux(OWN(yy), BESIDE(yy, -1), n.own - u.own,
                        -mixed_y - BESIDE(xy, -1) * (n.east - n.west) - BESIDE(yz, -1) * (nr - nf));
        if (s.south)
            sum += flux(OWN(yy), BESIDE(yy, 1), t.own - u.own,
                        mixed_y + BESIDE(xy, 1) * (t.east - t.west) + BESIDE(yz, 1) * (tr - tf));
        if (s.front)
            sum += flux(OWN(zz), BESIDE(zz, s.front), f.own - u.own,
                        -mixed_z - BESIDE(xz, s.front) * (f.east - f.west) -
                            BESIDE(yz, s.front) * (tf - nf));
        if (s.back)
            sum += flux(OWN(zz), BESIDE(zz, s.back), r.own - u.own,
                        mixed_z + BESIDE(xz, s.back) * (r.east - r.west) +
                            BESIDE(yz, s.back) * (tr - nr));

        const vector residual = OWN(b) - u.own + k.s2 * sum / 4;
        const vector before = OWN(previous);
        OWN(out) = within(before + k.s0 * (u.own - before + k.s1 * residual), g, x);
        for (int rest = x + WIDTH; x + WIDTH >= g.width && rest < g.stride; rest += WIDTH)
            VECTOR_AT(out, g, rest, row) = 0;
    }
}
