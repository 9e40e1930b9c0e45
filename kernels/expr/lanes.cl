/*
 * Expressions are evaluated for WIDTH neighbouring pixels at once. On a CPU these fill a vector
 * register or two, whose long chains of arithmetic then overlap; on a GPU they make a work-item's
 * loads and stores whole words.
 */

#if STRIPS
#define WIDTH 16
#else
#define WIDTH 4
#endif
#include "parallel/lanes.cl"

typedef floats real;
typedef ints mask; /* a comparison, or the bits of a real */

#define as_real(x) VECTOR(as_float)(x)
#define as_mask(x) VECTOR(as_int)(x)
#define to_real(x) VECTOR(convert_float)(x)

/* The host sets IS_LONG for an expression that would take too long to compile without calls. */
#if IS_LONG
#define ARITHMETIC NOINLINE
#else
#define ARITHMETIC INLINE
#endif

/* One instruction each. If `a` is NaN they give `b`, which must not be. */
INLINE real greater(real a, real b)
{
    return CLANG_VECTORS ? (a > b ? a : b) : fmax(a, b);
}

INLINE real lesser(real a, real b)
{
    return CLANG_VECTORS ? (a < b ? a : b) : fmin(a, b);
}

INLINE real within(real x, real low, real high)
{
    return lesser(greater(x, low), high);
}

/* a b + c, rounded once. */
INLINE real fused(real a, real b, real c)
{
    return fma(a, b, c);
}

INLINE real negated_if(mask condition, real x)
{
    return as_real(as_mask(x) ^ (condition & INT_MIN));
}

/* Rounds a number below 2^22 in magnitude to a whole one, which the low bits of the result hold. */
INLINE mask low_bits(real x)
{
    return as_mask(x + 0x1.8p23f);
}

/* For a whole k up to 127. From -127 down it gives 0. */
INLINE real power_of_two(real k)
{
    return as_real(as_mask(greater(k, -127) + (0x1p23f + 127)) << 23);
}

/* For a whole k from -254 to 254, in two steps, so that the result may overflow or fade away. */
INLINE real times_power_of_two(real x, real k)
{
    const real part = rint(0.5f * k);
    return x * power_of_two(part) * power_of_two(k - part);
}

/* For x > 0: the whole k with 2^k <= x < 2^(k + 1). */
INLINE real exponent_of(real x)
{
    return to_real((as_mask(x) >> 23) - 127);
}
