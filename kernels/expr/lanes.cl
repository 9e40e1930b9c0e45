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

#include "expr/precision.cl"

typedef VECTOR(SCALAR) real;
typedef VECTOR(BITS) mask; /* a comparison, or the bits of a real */

#define as_real(x) VECTOR(PASTE(as_, SCALAR))(x)
#define as_mask(x) VECTOR(PASTE(as_, BITS))(x)
#define to_real(x) CONVERT(SCALAR, x)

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
    return as_real(as_mask(x) ^ (condition & BY_PRECISION(INT_MIN, LONG_MIN)));
}

/* Rounds a number below LEAST_WHOLE / 2 in magnitude to a whole one, which the low bits of the
 * result hold. */
INLINE mask low_bits(real x)
{
    return as_mask(x + 1.5f * LEAST_WHOLE);
}

/* For a whole k up to BIAS. From -BIAS down it gives 0. */
INLINE real power_of_two(real k)
{
    return as_real(as_mask(greater(k, -BIAS) + (LEAST_WHOLE + BIAS)) << FRACTION_BITS);
}

/* For a whole k up to 2 BIAS in size, in two steps, so that the result may overflow or fade away.
 */
INLINE real times_power_of_two(real x, real k)
{
    const real part = rint(0.5f * k);
    return x * power_of_two(part) * power_of_two(k - part);
}

/* For x > 0: the whole k with 2^k <= x < 2^(k + 1). */
INLINE real exponent_of(real x)
{
    return to_real((as_mask(x) >> FRACTION_BITS) - BIAS);
}
