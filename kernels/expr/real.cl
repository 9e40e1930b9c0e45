/* What real expressions need beyond OpenCL's own functions. */

INLINE real truth(mask condition)
{
    return as_real(condition & as_int(1.0f));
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
    return fabs(count) <= 0x1p22f ? rest : NAN;
}

/* By squaring, as long as that is the more accurate way. */
INLINE real real_whole_power(real a, int n)
{
    const int count = abs(n);
    if (count > 64)
        return pow(a, (real)n);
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
