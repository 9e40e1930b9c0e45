/* What real expressions need beyond OpenCL's own functions. */

INLINE real truth(mask condition)
{
    return as_real(condition & as_mask((real)1));
}

/* Unlike fmin and fmax, these pass NaN on. */
INLINE real minimum(real a, real b)
{
    return (a < b) | (a != a) ? a : b;
}

INLINE real maximum(real a, real b)
{
    return (a > b) | (a != a) ? a : b;
}

/* Has the sign of b. A quotient that was rounded to a whole number is put right. */
INLINE real modulo(real a, real b)
{
    const real count = floor(a / b);
    real rest = fused(-count, b, a);
    rest = rest * sign(b) < 0 ? rest + b : rest;
    rest = fabs(rest) >= fabs(b) ? rest - b : rest;
    return fabs(count) <= LEAST_WHOLE / 2 ? rest : NAN;
}

/* Some drivers' pow takes ten times as long. This is within 1e-5, and 1e-6 for shades. */
ARITHMETIC real real_power(real a, real b)
{
    const mask is_tiny = fabs(a) < 0x1p-60f;
    const real scaled = fabs(a) * (is_tiny ? (real)0x1p64f : (real)0x1p-4f);
    const real size = log2_scaled(scaled, is_tiny ? (real)-64 : (real)4);
    const real exact_size = a == 0 ? -INFINITY : isinf(a) ? INFINITY : size;
    const real doublings = size == 0 ? 0 : within(b * exact_size, -250, 250);
    const real k = rint(doublings);
    const real result = times_power_of_two(exp_near_zero((doublings - k) * MATH(LN2)), k);

    const mask is_whole = b == rint(b);
    const mask is_odd = is_whole & (0.5f * b != rint(0.5f * b));
    const mask has_no_value = (a != a) | (b != b) | ((a < 0) & !is_whole);
    return (b == 0) | (a == 1) ? 1 : has_no_value ? NAN : negated_if((a < 0) & is_odd, result);
}

/* By squaring, as long as that is the more accurate way. */
INLINE real real_whole_power(real a, int n)
{
    const int count = abs(n);
    if (count > 64)
        return real_power(a, n);
    const real base = n < 0 ? 1 / a : a;
    real result = count ? base : 1;
    for (int bit = 30 - clz(count); bit >= 0; bit--)
        result *= (count >> bit) & 1 ? result * base : result;
    return result;
}

/* A value that all lanes share, as the whole number at or just below it. As in lib/expr/fold.c. */
INLINE int whole(real x)
{
    return convert_int_sat(floor(x.s0 + 1e-3f));
}
