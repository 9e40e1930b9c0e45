/* The exponential function and its family: logarithms, powers, circular and hyperbolic functions.
 */

/* Beyond this, rounding an argument has moved its exponential too far: in floats by nearly 1%. */
#define MAX_EXPONENT BY_PRECISION(1e5f, 1e12)
#define MAX_POWER_LOG BY_PRECISION(2e3f, 1e10)

INLINE mask is_resolved(pair z)
{
    return (fabs(z.x) <= MAX_EXPONENT) & (fabs(z.y) <= MAX_EXPONENT);
}

INLINE number exp_of(pair z)
{
    real rest;
    const real k = doublings_in(z.x, &rest);
    return rescaled(pair_scaled(circular(z.y), exp_near_zero(rest)), k);
}

ARITHMETIC number complex_exp(number a)
{
    const pair z = narrowed(a);
    return number_if(is_resolved(z), exp_of(z), unresolved(z.x * MATH(LOG2E)));
}

INLINE pair log_of(number a)
{
    return pair_of(MATH(LN2) * log2_modulus(a), MATH(PI) * phase_over_pi(a));
}

ARITHMETIC number complex_log(number a)
{
    return number_if(isinf(a.e), number_of(pair_of(sign(a.e), 0), INFINITY), widened(log_of(a)));
}

/* In doublings and half turns, which are exact for 2^k and (-1)^k. */
ARITHMETIC number complex_power(number a, number b)
{
    const pair p = narrowed(b);
    const real size = log2_modulus(a);
    const real angle = phase_over_pi(a);
    const real doublings = p.x * size - p.y * angle * (MATH(PI) * MATH(LOG2E));
    const real half_turns = p.x * angle + p.y * size * (MATH(LN2) * MATH(1_PI));
    const real k = rint(doublings);
    const number result = rescaled(
        pair_scaled(circular_pi(half_turns), exp_near_zero((doublings - k) * MATH(LN2))), k);

    const real size_squared = pair_norm(p) * pair_norm(pair_of(MATH(LN2) * size, MATH(PI) * angle));
    return number_if(
        is_zero(b), ONE,
        number_if(size_squared <= MAX_POWER_LOG * MAX_POWER_LOG, result, unresolved(doublings)));
}

/* (cosh x, sinh x), over 2^e. */
INLINE pair hyperbolic(real x, real *e)
{
    real rest;
    const real k = doublings_in(fabs(x), &rest);
    const pair h = hyperbolic_near_zero(rest);
    const real fade = power_of_two(-2 * k);
    *e = k - 1;
    return pair_of(h.x * (1 + fade) + h.y * (1 - fade),
                   negated_if(x < 0, h.x * (1 - fade) + h.y * (1 + fade)));
}

/* sinh(x + iy), given (cos y, sin y). */
INLINE number sinh_of(real x, pair turn)
{
    real e;
    const pair h = hyperbolic(x, &e);
    return normalised(pair_of(h.y * turn.x, h.x * turn.y), e);
}

INLINE number cosh_of(real x, pair turn)
{
    real e;
    const pair h = hyperbolic(x, &e);
    return normalised(pair_of(h.x * turn.x, h.y * turn.y), e);
}

/* sin(pi z), which is exactly 0 at the whole numbers. */
INLINE number sin_pi(pair z)
{
    return mirrored(sinh_of(MATH(PI) * z.y, circular_pi(z.x)));
}

ARITHMETIC number complex_sinh(number a)
{
    const pair z = narrowed(a);
    return unless_tiny(a, number_if(is_resolved(z), sinh_of(z.x, circular(z.y)),
                                    unresolved(fabs(z.x) * MATH(LOG2E))));
}

ARITHMETIC number complex_cosh(number a)
{
    const pair z = narrowed(a);
    return number_if(is_resolved(z), cosh_of(z.x, circular(z.y)),
                     unresolved(fabs(z.x) * MATH(LOG2E)));
}

/* Far from the imaginary axis it is 1 or -1, whatever the imaginary part. */
ARITHMETIC number complex_tanh(number a)
{
    const pair z = narrowed(a);
    const pair turn = circular(z.y);
    const number near = quotient(sinh_of(z.x, turn), cosh_of(z.x, turn));
    return unless_tiny(a, number_if(fabs(z.x) > 40, number_of(pair_of(sign(z.x), 0), 0),
                                    number_if(is_resolved(z), near, UNDEFINED)));
}

INLINE number complex_sin(number a)
{
    return mirrored(complex_sinh(mirrored(a)));
}

INLINE number complex_cos(number a)
{
    return conjugate(complex_cosh(mirrored(a)));
}

INLINE number complex_tan(number a)
{
    return mirrored(complex_tanh(mirrored(a)));
}
