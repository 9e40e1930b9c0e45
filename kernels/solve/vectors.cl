/*
 * Arithmetic on whole planes. Sums are formed in a fixed order and stay on the device, in slots,
 * from where the steps of the conjugate gradient method take their factors.
 */
#include "device/prelude.cl"
#include "parallel/group.cl"
#include "solve/plane.cl"

DEFINE_GROUP_REDUCE(group_sums, real4, PLUS)

/* axpby: out = k.x x + k.y y + k.z. Either plane may be NULL for zero, or `out`. */
KERNEL axpby(global const real *xs, global const real *ys, global real *out, grid g, real8 k)
{
    FOR_EACH (column, y, g.stride / WIDTH, g.height) {
        const int x = column * WIDTH;
        const vector first = xs ? VECTOR_AT(xs, g, x, y) : 0;
        const vector second = ys ? VECTOR_AT(ys, g, x, y) : 0;
        VECTOR_AT(out, g, x, y) = within(k.s0 * first + k.s1 * second + k.s2, g, x);
    }
}

INLINE real add_lanes(vector v)
{
#if WIDTH == 8
    const real4 four = v.lo + v.hi;
#else
    const real4 four = v;
#endif
    return (four.x + four.z) + (four.y + four.w);
}

/* Each group's part of (a.b, a.a, b.b, the sum of a). Short runs are added with Kahan's correction.
 */
KERNEL sum_parts(global const vector *a, global const vector *b, long count, global real4 *parts)
{
    local real4 scratch[GROUP];
    const long run = 16 * GROUP;
    const span block = group_range(count, GROUP);
    real4 sums = 0;
    real4 excess = 0;
    for (long first = block.begin + get_local_id(0); first < block.end; first += run) {
        vector ab = 0, aa = 0, bb = 0, plain = 0;
        _Pragma("unroll 4") for (long i = first; i < min(first + run, block.end); i += GROUP)
        {
            ab += a[i] * b[i];
            aa += a[i] * a[i];
            bb += b[i] * b[i];
            plain += a[i];
        }
        const real4 terms =
            (real4)(add_lanes(ab), add_lanes(aa), add_lanes(bb), add_lanes(plain)) - excess;
        const real4 rounded = sums + terms;
        excess = (rounded - sums) - terms;
        sums = rounded;
    }
    sums = group_sums(sums, scratch);
    if (get_local_id(0) == 0)
        parts[get_group_id(0)] = sums;
}

/* One group. */
KERNEL add_parts(global const real4 *parts, int count, global real4 *slots, int slot)
{
    local real4 scratch[GROUP];
    real4 sums = 0;
    for (int i = get_local_id(0); i < count; i += GROUP)
        sums += parts[i];
    sums = group_sums(sums, scratch);
    if (get_local_id(0) == 0)
        slots[slot] = sums;
}

/* The quotient of two dot products; 0 once the residual has vanished. */
INLINE real quotient(global const real4 *slots, int numerator, int denominator)
{
    return slots[denominator].x > 0 ? slots[numerator].x / slots[denominator].x : 0;
}

/* The CG update: x += alpha p and r -= alpha q. */
KERNEL cg_update(global real *xs, global real *r, global const real *p, global const real *q,
                 grid g, global const real4 *slots, int numerator, int denominator)
{
    const real alpha = quotient(slots, numerator, denominator);
    FOR_EACH (column, y, g.stride / WIDTH, g.height) {
        const int x = column * WIDTH;
        const vector solution = VECTOR_AT(xs, g, x, y) + alpha * VECTOR_AT(p, g, x, y);
        const vector residual = VECTOR_AT(r, g, x, y) - alpha * VECTOR_AT(q, g, x, y);
        VECTOR_AT(xs, g, x, y) = solution;
        VECTOR_AT(r, g, x, y) = residual;
    }
}

/* The next CG direction: p = z + beta p. */
KERNEL cg_direction(global real *p, global const real *z, grid g, global const real4 *slots,
                    int numerator, int denominator)
{
    const real beta = quotient(slots, numerator, denominator);
    FOR_EACH (column, y, g.stride / WIDTH, g.height) {
        const int x = column * WIDTH;
        VECTOR_AT(p, g, x, y) = VECTOR_AT(z, g, x, y) + beta * VECTOR_AT(p, g, x, y);
    }
}
