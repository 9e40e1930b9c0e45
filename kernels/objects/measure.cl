/*
 * The sums from which the host works out each label's properties. All are integers, so that the
 * order in which work-items add to them does not matter.
 */
#include "device/prelude.cl"
#include "parallel/atomics.cl"
#include "parallel/grid.cl"

/* As in lib/objects/measure.c. */
enum {
    PIXELS,
    X,
    Y,
    Z,
    XX,
    YY,
    ZZ,
    XY,
    XZ,
    YZ,
    SIXTHS_X, /* of a pixel's width, in the perimeter */
    SIXTHS_Y,
    HALF_DIAGONALS,
    VALUES,
    SQUARES,
    HIGH_SQUARES, /* the upper words of the squares of 32-bit values */
    SUM_COUNT,
};

/* Each is a maximum. The first four are those of complements, and so stand for minima. */
enum {
    LEFT,
    TOP,
    FRONT,
    LEAST,
    RIGHT,
    BOTTOM,
    BACK,
    LARGEST,
    BOUND_COUNT,
};

typedef struct {
    ulong sums[SUM_COUNT];
    uint bounds[BOUND_COUNT];
} totals;

/* Turns samples into labels, and sets `is_invalid` if one is neither NaN nor a 32-bit integer. */
KERNEL to_labels(global const uchar *image, grid g, int type, global uchar *labels,
                 global uint *is_invalid)
{
    EACH_VECTOR(i, g)
    {
        const place at = place_of(i, g);
        uints v = load_bits(image + offset_of(g, type, at), type);
        if (type == F32) {
            const floats value = OWN_LANES < g.width - at.x && !IS_NAN(v, F32) ? AS(float, v) : 0;
            v = CONVERT(uint, value >= 0 && value < 0x1p32f ? value : 0);
            raise_to(is_invalid, bits_of_lanes(CONVERT(float, v) != value) != 0);
        }
        store_bits(labels + offset_of(g, U32, at), U32, v);
    }
}

/* The pixels of a row that have a label, from 2 before the vector at x to 2 beyond it. */
INLINE uint same_in_row(global const uint *labels, grid g, int x, int y, uint label)
{
    if (y < 0 || y >= g.height)
        return 0;
    global const uints *at = (global const uints *)(labels + y * pitch_of(g) + x);
    uint same = bits_of_lanes(at[0] == label) << 2;
    if (x > 0)
        same |= bits_of_lanes(at[-1] == label) >> (WIDTH - 2);
    if (x + WIDTH < g.width)
        same |= bits_of_lanes(at[1] == label) << (WIDTH + 2);
    return same & bits_within(g, x - 2);
}

INLINE uint outline_of(uint above, uint own, uint below)
{
    return own & ~(above & below & own << 1 & own >> 1);
}

/* For each bit, the binary digits of how many of four words have it. */
typedef struct {
    uint ones, twos, fours;
} digits;

INLINE digits add_four(uint a, uint b, uint c, uint d)
{
    return (digits){a ^ b ^ c ^ d, (a & b) ^ (c & d) ^ ((a ^ b) & (c ^ d)), a & b & c & d};
}

/* Weighs each pixel of the outline by its neighbours in it, as Benkrid and Crookes do. */
INLINE void add_perimeter(totals *t, global const uint *labels, grid g, place at, uint label,
                          uint members)
{
    const uint above = same_in_row(labels, g, at.x, at.row - 1, label);
    const uint own = same_in_row(labels, g, at.x, at.row, label);
    const uint below = same_in_row(labels, g, at.x, at.row + 1, label);
    const uint outline = outline_of(above, own, below);
    const uint counted = outline & members << 2;
    if (!counted)
        return;
    const uint up = outline_of(same_in_row(labels, g, at.x, at.row - 2, label), above, own);
    const uint down = outline_of(own, below, same_in_row(labels, g, at.x, at.row + 2, label));
    const uint left = outline << 1;
    const uint right = outline >> 1;
    const digits sides = add_four(left, right, up, down);
    const digits corners = add_four(up << 1, up >> 1, down << 1, down >> 1);

    const uint straight = counted & sides.twos & ~corners.fours & ~(corners.twos & corners.ones);
    const uint lone = counted & ~sides.twos & ~sides.fours;
    const uint diagonal = lone & corners.twos & ~(sides.ones ^ corners.ones);
    const uint bent = lone & sides.ones & (corners.ones ^ corners.twos);
    const uint halves = (straight & ~sides.ones) | bent;
    const uint thirds = straight & sides.ones;
    t->sums[SIXTHS_X] += 3 * (popcount(halves & left) + popcount(halves & right)) +
                         2 * (popcount(thirds & left) + popcount(thirds & right));
    t->sums[SIXTHS_Y] += 3 * (popcount(halves & up) + popcount(halves & down)) +
                         2 * (popcount(thirds & up) + popcount(thirds & down));
    t->sums[HALF_DIAGONALS] += 2 * popcount(diagonal) + popcount(bent);
}

#define RAISE(t, bound, value) ((t)->bounds[bound] = max((t)->bounds[bound], (uint)(value)))

INLINE void add_shape(totals *t, uint left, uint n, uint y, uint z)
{
    const ulong x = (ulong)left * n + n * (n - 1) / 2;
    t->sums[PIXELS] += n;
    t->sums[X] += x;
    t->sums[Y] += (ulong)y * n;
    t->sums[Z] += (ulong)z * n;
    t->sums[XX] += left * (2 * x - (ulong)left * n) + (n - 1) * n * (2 * n - 1) / 6;
    t->sums[YY] += (ulong)y * y * n;
    t->sums[ZZ] += (ulong)z * z * n;
    t->sums[XY] += x * y;
    t->sums[XZ] += x * z;
    t->sums[YZ] += (ulong)y * z * n;
    RAISE(t, LEFT, ~left);
    RAISE(t, TOP, ~y);
    RAISE(t, FRONT, ~z);
    RAISE(t, RIGHT, left + n - 1);
    RAISE(t, BOTTOM, y);
    RAISE(t, BACK, z);
}

INLINE void add_values(totals *t, global const uchar *row, int type, int left, int n)
{
    for (int x = left; x < left + n; x++) {
        const uint bits = load_one(row, x, type);
        RAISE(t, LEAST, ~KEY_OF(bits, type));
        RAISE(t, LARGEST, KEY_OF(bits, type));
        t->sums[VALUES] += type < F32 ? bits : 0;
        t->sums[SQUARES] += type < F32 ? bits * bits : 0;
    }
}

/* A float in fixed point, with 31 bits for magnitudes below 2^(exponent - 126). */
INLINE long fixed_point(uint bits, int exponent)
{
    const int own = max(bits >> 23 & 255, 1u);
    const long mantissa = (bits & 0x7fffff) | (bits & 0x7f800000 ? 0x800000 : 0);
    const long magnitude = ((mantissa << 8 >> min(exponent - own, 40)) + 1) >> 1;
    return bits >> 31 ? -magnitude : magnitude;
}

/* Adds samples of 32 bits, minus the label's least. Floats are scaled by its largest magnitude. */
INLINE void add_wide_values(totals *t, global const totals *whole, global const uchar *row,
                            int type, int left, int n)
{
    const uint least = BITS_OF(~whole->bounds[LEAST], type);
    const uint largest = BITS_OF(whole->bounds[LARGEST], type);
    const int exponent = max(max(least >> 23 & 255, largest >> 23 & 255), 1u);
    const long base = type == F32 ? fixed_point(least, exponent) : least;
    for (int x = left; x < left + n; x++) {
        const uint bits = load_one(row, x, U32);
        const uint value = (type == F32 ? fixed_point(bits, exponent) : bits) - base;
        t->sums[VALUES] += value;
        t->sums[SQUARES] += value * value;
        t->sums[HIGH_SQUARES] += mul_hi(value, value);
    }
}

/* `keys` lists the labels in rising order. Without it, they count from 1. */
INLINE uint row_of(uint label, global const uint *keys, uint count)
{
    if (!keys)
        return label - 1;
    uint low = 0;
    while (count > 1) {
        low += keys[low + count / 2] <= label ? count / 2 : 0;
        count -= count / 2;
    }
    return low;
}

INLINE void hand_in(global totals *whole, const totals *part)
{
    ROLLED_ON_CPU
    for (int i = 0; i < SUM_COUNT; i++)
        add_wide(whole->sums + i, part->sums[i]);
    ROLLED_ON_CPU
    for (int i = 0; i < BOUND_COUNT; i++)
        if (part->bounds[i])
            raise_to(whole->bounds + i, part->bounds[i]);
}

/* A strip keeps the totals of many labels to itself. A tile's item keeps one, and walks downwards.
 */
#define KEPT (STRIPS ? 512 : 1)
#define BAND (STRIPS ? 1 : 16)

/* `table` starts as zeros. Samples of 32 bits need a second launch, with `is_second` set. */
KERNEL add_up(global const uint *labels, grid g, global const uint *keys, uint count,
              global const uchar *intensity, int type, int is_second, global totals *table)
{
    totals parts[KEPT];
    uint owners[KEPT];
    for (int i = 0; i < KEPT; i++)
        owners[i] = 0;
    EACH_OWN (i, (long)row_vectors(g) * ((g.rows + BAND - 1) / BAND)) {
        place at = place_of(i, g);
        const int end = min((at.row + 1) * BAND, g.rows);
        for (at.row *= BAND; at.row < end; at.row++) {
            global const uint *own = labels + at.row * pitch_of(g) + at.x;
            const uints v = *(global const uints *)own;
            for (uint rest = bits_of_lanes(v != 0) & bits_within(g, at.x); rest;) {
                const uint label = own[lowest_bit(rest)];
                const uint members = lowest_run(bits_of_lanes(v == label) & rest);
                const int left = at.x + lowest_bit(members);
                const int n = popcount(members);
                totals *t = parts + label % KEPT;
                rest ^= members;
                if (owners[label % KEPT] != label) {
                    if (owners[label % KEPT])
                        hand_in(table + row_of(owners[label % KEPT], keys, count), t);
                    owners[label % KEPT] = label;
                    *t = (totals){0};
                }

                global const uchar *row = intensity + at.row * stride_of(g.width, type);
                if (is_second) {
                    add_wide_values(t, table + row_of(label, keys, count), row, type, left, n);
                    continue;
                }
                if (intensity)
                    add_values(t, row, type, left, n);
                if (g.depth == 1)
                    add_perimeter(t, labels, g, at, label, members);
                add_shape(t, left, n, (uint)at.row % g.height, (uint)at.row / g.height);
            }
        }
    }
    for (int i = 0; i < KEPT; i++)
        if (owners[i])
            hand_in(table + row_of(owners[i], keys, count), parts + i);
}
