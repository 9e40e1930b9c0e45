/*
 * The logarithm of the gamma function and its first two derivatives, and the beta function. As in
 * gamma.cl, an asymptotic series serves some steps to the right, and reflection on the left.
 */

#define MAX_POLYGAMMA 1e5f
#define MAX_BETA 100.0f
#define LOG_PI LITERAL(1.1447298858494002)
#define DIGAMMA_STEPS BY_PRECISION(6, 12)

INLINE pair reflected_if(mask is_left, pair z)
{
    return pair_if(is_left, pair_of(1 - z.x, -z.y), z);
}

/* For a real part of at least 1/2, where no product of two factors crosses the cut. */
INLINE pair log_gamma_on_the_right(pair z)
{
    const pair w = pair_plus(z, GAMMA_STEPS);
    pair steps = pair_of(0, 0);
    for (int k = 0; k < GAMMA_STEPS / 2; k++)
        steps = pair_sum(steps, called_log(widened(gamma_factors(z, k))));
    return pair_difference(stirling(w, called_log(widened(w))), steps);
}

/* Continuous but for a cut along the negative axis, unlike log(gamma(z)). */
NOINLINE number complex_log_gamma(number a)
{
    const pair z = pair_of(narrowed(a).x, fabs(narrowed(a).y));
    const mask is_left = z.x < 0.5f;
    const pair right = log_gamma_on_the_right(reflected_if(is_left, z));

    /* In the upper half plane, the argument of sin(pi z) stays within pi/2 of pi (1/2 - x). */
    const number sine = called_sin_pi(z);
    pair log_sine = called_log(sine);
    log_sine.y += 2 * MATH(PI) * rint(0.25f - 0.5f * z.x - log_sine.y * (0.5f * MATH(1_PI)));
    const pair left = pair_plus(pair_scaled(pair_sum(log_sine, right), -1), LOG_PI);

    number result = widened(pair_if(is_left, left, right));
    result =
        number_if(is_left & is_zero(sine), INFINITE, conjugate_if(is_in_lower_half(a), result));
    result = number_if((z.y == 0) & ((z.x == 1) | (z.x == 2)), ZERO, result);
    result = number_if(a.e < TINY, negative(complex_log(a)), result);
    return number_if(is_within(z, MAX_POLYGAMMA), result, UNDEFINED);
}

NOINLINE number complex_digamma(number a)
{
    const pair z = narrowed(a);
    const mask is_left = z.x < 0.5f;
    pair w = reflected_if(is_left, z);
    pair steps = pair_of(0, 0);
    for (int k = 0; k < DIGAMMA_STEPS; k++, w.x += 1)
        steps = pair_sum(steps, pair_reciprocal(w));
    const pair r = pair_reciprocal(w);
    const pair even = bernoulli_series(pair_product(r, r), 1);
    const pair series = pair_product(pair_step(even, r, 0.5f), r);
    const number right = widened(pair_difference(called_log(widened(w)), pair_sum(series, steps)));
    const number cotangent = quotient(called_cos_pi(z), called_sin_pi(z));
    const number result = number_if(is_left, difference(right, scaled(cotangent, MATH(PI))), right);
    return number_if(a.e < TINY, negative(reciprocal(a)),
                     number_if(is_within(z, MAX_POLYGAMMA), result, UNDEFINED));
}

NOINLINE number complex_trigamma(number a)
{
    const pair z = narrowed(a);
    const mask is_left = z.x < 0.5f;
    pair w = reflected_if(is_left, z);
    pair steps = pair_of(0, 0);
    for (int k = 0; k < DIGAMMA_STEPS; k++, w.x += 1)
        steps = pair_sum(steps, pair_product(pair_reciprocal(w), pair_reciprocal(w)));
    const pair r = pair_reciprocal(w);
    const pair even = bernoulli_series(pair_product(r, r), 2);
    const pair series = pair_product(pair_step(pair_step(even, r, 0.5f), r, 1), r);
    const number right = widened(pair_sum(series, steps));
    const number pole = square(quotient(constant_of(MATH(PI), 0), called_sin_pi(z)));
    const number result = number_if(is_left, difference(pole, right), right);
    return number_if(a.e < TINY, reciprocal(square(a)),
                     number_if(is_within(z, MAX_POLYGAMMA), result, UNDEFINED));
}

NOINLINE number complex_beta(number a, number b)
{
    const number result =
        quotient(product(complex_gamma(a), complex_gamma(b)), complex_gamma(sum(a, b)));
    const mask is_in_range = is_within(narrowed(a), MAX_BETA) & is_within(narrowed(b), MAX_BETA);
    return number_if(is_in_range, real_if(is_on_real_axis(a) & is_on_real_axis(b), result),
                     UNDEFINED);
}
