/*
 * The inverse circular and hyperbolic functions, after Kahan, "Branch Cuts for Complex Elementary
 * Functions". On a cut they take the value that C99 gives for a positive zero.
 */

/* Beyond 2^FAR these functions are logarithms or constants, to within rounding. */
#define FAR (-TINY)

/* What asin and acos are made of, for z moved into the upper half plane. */
typedef struct {
    pair below, above; /* the roots of 1 - z and 1 + z */
    real x;
    real height; /* the imaginary part of asin z */
} arc;

NOINLINE arc arc_of(number a)
{
    const pair z = narrowed_to(a, FAR);
    const pair upper = pair_root(pair_of(1 - z.x, fabs(z.y)));
    const pair above = pair_root(pair_of(1 + z.x, fabs(z.y)));
    const real t = pair_product(upper, above).y;
    const real height = log1p_of(t + t * t / (1 + sqrt(1 + t * t)));
    return (arc){pair_of(upper.x, -upper.y), above, z.x,
                 height + MATH(LN2) * greater(a.e - FAR, 0)};
}

INLINE mask is_below_axis(number a)
{
    return (a.m.y < 0) & !is_zero(a);
}

/* x + iy, where y may be infinite. */
INLINE number with_height(real x, real y)
{
    return number_if(isinf(y), number_of(pair_of(0, sign(y)), INFINITY), widened(pair_of(x, y)));
}

INLINE number complex_asin(number a)
{
    const arc c = arc_of(a);
    const real angle = MATH(PI) * angle_over_pi(pair_of(pair_product(c.below, c.above).x, c.x));
    return unless_tiny(a, with_height(angle, negated_if(is_below_axis(a), c.height)));
}

INLINE number complex_acos(number a)
{
    const arc c = arc_of(a);
    const real angle = 2 * MATH(PI) * angle_over_pi(pair_of(c.above.x, c.below.x));
    return with_height(angle, negated_if(!is_below_axis(a), c.height));
}

INLINE number complex_asinh(number a)
{
    return mirrored(complex_asin(mirrored(a)));
}

INLINE number complex_acosh(number a)
{
    const number turned_over = mirrored(complex_acos(a));
    return number_if(is_below_axis(a), conjugate(turned_over), negative(conjugate(turned_over)));
}

/* The real part is half the logarithm of |1 + z| / |1 - z|, for z moved to the right half plane. */
NOINLINE number complex_atanh(number a)
{
    const pair z = narrowed_to(a, FAR);
    const real x = fabs(z.x);
    const pair gap = pair_of(1 - x, z.y);
    const real near = 0.5f * MATH(LN2) * (1 - log2_modulus(widened(gap)));
    const real size = pair_norm(gap) < BY_PRECISION(1e-20f, 1e-40)
                          ? near
                          : 0.25f * log1p_of(4 * x / pair_norm(gap));
    const real angle = MATH(PI_2) * angle_over_pi(pair_of(gap.x * (1 + x) - z.y * z.y, 2 * z.y));
    return unless_tiny(a, mirrored(with_height(angle, negated_if(z.x < 0, size))));
}

INLINE number complex_atan(number a)
{
    return mirrored(complex_atanh(mirrored(a)));
}
