/*
 * Complex numbers with an exponent of their own, so that no step overflows on the way to a finite
 * result, and a value of 1e500 still has a phase to show.
 *
 * The mantissa is never zero: zero is the exponent -infinity, and infinity the exponent +infinity.
 * Float arithmetic on exponents then makes 1/0 infinite and 0/0 NaN, with no case to tell apart.
 */

/* m 2^e, with 1 <= |m.x| + |m.y| < 2. */
typedef struct {
    pair m;
    real e;
} number;

INLINE number number_of(pair m, real e)
{
    return (number){m, e};
}

/* Below 2^TINY, a function is the first term of its series. */
#define TINY BY_PRECISION(-30, -55)

#define ZERO number_of(pair_of(1, 0), -INFINITY)
#define ONE number_of(pair_of(1, 0), 0)
#define INFINITE number_of(pair_of(1, 0), INFINITY)
#define UNDEFINED number_of(pair_of(NAN, NAN), NAN)

INLINE number number_if(mask condition, number a, number b)
{
    return number_of(pair_if(condition, a.m, b.m), condition ? a.e : b.e);
}

INLINE mask is_zero(number a)
{
    return a.e == -INFINITY;
}

INLINE mask is_undefined(number a)
{
    return !(pair_norm(a.m) < INFINITY) | (a.e != a.e);
}

/* m 2^e, for an m other than zero and below 2^BIAS. */
INLINE number rescaled(pair m, real e)
{
    const real size = fabs(m.x) + fabs(m.y);
    const real scale =
        as_real(((BITS)(2 * BIAS) << FRACTION_BITS) - (as_mask(size) & as_mask((real)INFINITY)));
    return number_of(pair_scaled(m, scale), e + exponent_of(size));
}

/* The same for an m that may be zero. */
ARITHMETIC number normalised(pair m, real e)
{
    const mask vanishes = fabs(m.x) + fabs(m.y) == 0;
    const number a = rescaled(m, e);
    return number_of(pair_of(vanishes ? 1 : a.m.x, a.m.y), vanishes ? e - INFINITY : a.e);
}

INLINE number widened(pair a)
{
    return normalised(a, 0);
}

/* In plain floats, which may overflow or vanish. */
INLINE pair narrowed(number a)
{
    const real e = within(a.e, -2 * BIAS, 2 * BIAS);
    const pair m = pair_if(a.e == a.e, a.m, pair_of(NAN, NAN));
    return pair_of(times_power_of_two(m.x, e), times_power_of_two(m.y, e));
}

/* The same, but no larger than 2^limit. */
INLINE pair narrowed_to(number a, float limit)
{
    return narrowed(number_of(a.m, a.e > limit ? limit : a.e));
}

INLINE number from_real(real x)
{
    const number a = normalised(pair_of(0.25f * x, 0), 2);
    return number_if(isinf(x), number_of(pair_of(sign(x), 0), INFINITY), a);
}

/* Rounding may have left a real number a trace of an imaginary part. */
INLINE mask is_real(number a)
{
    return (fabs(a.m.y) < BY_PRECISION(1e-5f, 1e-12)) | is_zero(a);
}

/* NaN for a number that is not real. */
INLINE real as_real_number(number a)
{
    return is_real(a) ? narrowed(a).x : NAN;
}

/* Stands for a result that could not be computed accurately, of about 2^size. */
INLINE number unresolved(real size)
{
    return number_if(size < -150, ZERO, number_if(size > 128, INFINITE, UNDEFINED));
}

/* For a function with f(a) = a near 0, where plain floats would lose `a`. */
INLINE number unless_tiny(number a, number result)
{
    return number_if(a.e < BY_PRECISION(-20, TINY), a, result);
}

INLINE number negative(number a)
{
    return number_of(pair_scaled(a.m, -1), a.e);
}

INLINE number conjugate(number a)
{
    return number_of(pair_of(a.m.x, -a.m.y), a.e);
}

/* Exchanges the two parts. That turns a circular function into its hyperbolic counterpart. */
INLINE number mirrored(number a)
{
    return number_of(pair_of(a.m.y, a.m.x), a.e);
}

ARITHMETIC number sum(number a, number b)
{
    const real gap = a.e - b.e;
    const pair m = pair_sum(pair_scaled(a.m, power_of_two(lesser(gap, 0))),
                            pair_scaled(b.m, power_of_two(lesser(-gap, 0))));
    return normalised(m, (a.e > b.e) | (a.e != a.e) ? a.e : b.e);
}

INLINE number difference(number a, number b)
{
    return sum(a, negative(b));
}

/* These two let the mantissa drift, which it can for a few dozen factors before `tightened`. */
ARITHMETIC number loose_product(number a, number b)
{
    return number_of(pair_product(a.m, b.m), a.e + b.e);
}

ARITHMETIC number loose_quotient(number a, number b)
{
    return number_of(pair_quotient(a.m, b.m), a.e - b.e);
}

ARITHMETIC number tightened(number a)
{
    return rescaled(a.m, a.e);
}

INLINE number product(number a, number b)
{
    return tightened(loose_product(a, b));
}

INLINE number quotient(number a, number b)
{
    return tightened(loose_quotient(a, b));
}

INLINE number reciprocal(number a)
{
    return quotient(ONE, a);
}

/* By squaring. Each of the |n| factors adds its rounding error, which sets the limit. */
ARITHMETIC number whole_power(number a, int n)
{
    const int count = abs(n);
    number result = count ? a : ONE;
    for (int bit = 30 - clz(count); bit >= 0; bit--) {
        result = loose_product(result, result);
        if ((count >> bit) & 1)
            result = loose_product(result, a);
        if (bit % 4 == 0)
            result = tightened(result);
    }
    if (n < 0)
        result = reciprocal(result);
    return count <= BY_PRECISION(10000, 1000000) ? result : unresolved(result.e);
}

/* One of a number's parts, given that of its mantissa. */
INLINE number part_of(number a, real part)
{
    return normalised(pair_of(part, 0), (part == 0) & !is_undefined(a) ? 0 : a.e);
}

INLINE number real_part(number a)
{
    return part_of(a, a.m.x);
}

INLINE number imaginary_part(number a)
{
    return part_of(a, a.m.y);
}

INLINE number modulus(number a)
{
    return rescaled(pair_of(sqrt(pair_norm(a.m)), 0), a.e);
}

INLINE number signum(number a)
{
    const number unit = rescaled(pair_scaled(a.m, rsqrt(pair_norm(a.m))), a.e == a.e ? 0 : a.e);
    return number_if(is_zero(a), ZERO, unit);
}

INLINE real phase_over_pi(number a)
{
    return angle_over_pi(a.m) * (is_zero(a) ? 0 : a.e == a.e ? 1 : a.e);
}

INLINE number argument(number a)
{
    return widened(pair_of(MATH(PI) * phase_over_pi(a), 0));
}

/* Forms the norm minus 1 directly, which keeps it accurate beside the unit circle. */
INLINE real log2_modulus(number a)
{
    const real k = exponent_of(pair_norm(a.m) * MATH(SQRT2));
    const real scale = power_of_two(-k);
    const real large = greater(fabs(a.m.x), fabs(a.m.y));
    const real small = lesser(fabs(a.m.x), fabs(a.m.y));
    const real f = fused(small * scale, small, fused(large * scale, large, -1));
    return (a.e + 0.5f * k) + 0.5f * log2_near_one(f);
}

/* The root with a real part of at least 0. */
INLINE pair pair_root(pair a)
{
    const real large = sqrt(0.5f * (sqrt(pair_norm(a)) + fabs(a.x)));
    const real small = large == 0 ? 0 : fabs(a.y) / (2 * large);
    return pair_of(a.x < 0 ? small : large, negated_if(a.y < 0, a.x < 0 ? large : small));
}

ARITHMETIC number root(number a)
{
    const real e = floor(0.5f * a.e);
    return rescaled(pair_root(pair_scaled(a.m, a.e > 2 * e ? (real)2 : (real)1)), e);
}

/* Rounds both parts. */
#define ROUNDED(function, a) \
    number_if((a).e > 100, a, widened(pair_of(function(narrowed(a).x), function(narrowed(a).y))))

/* Numbers have an order only if both are real. Otherwise the result is undefined. */
INLINE number if_ordered(number a, number b, number result)
{
    return number_if(is_real(a) & is_real(b) & !is_undefined(a) & !is_undefined(b), result,
                     UNDEFINED);
}

INLINE mask is_less(number a, number b)
{
    const number gap = difference(a, b);
    return (gap.m.x < 0) & (gap.e > -INFINITY);
}

INLINE number truth_of(mask condition)
{
    return number_if(condition, ONE, ZERO);
}

INLINE number either(number condition, number a, number b)
{
    return number_if(is_undefined(condition), UNDEFINED, number_if(is_zero(condition), b, a));
}
