/* The derivative of zeta, and Dirichlet's eta and Riemann's xi with theirs. */

#define MAX_XI 200.0f

/* Within this distance of zeta's pole, a derivative that would cancel is a line instead. */
#define NEAR_POLE BY_PRECISION(0.02f, 3e-4)

/* The formula of zeta_on_the_right, differentiated term by term. */
INLINE number zeta_derivative_on_the_right(pair s)
{
    const real n = zeta_terms(s);
    pair total = pair_of(0, 0);
    for (scalar k = 2; any(k < n); k += 1) {
        const pair term = pair_scaled(dirichlet_term(k, s), -MATH(LN2) * log2_of(k));
        total = pair_if(k < n, pair_sum(total, term), total);
    }

    const real log_n = MATH(LN2) * log2_of(n);
    const real step = 1 / (2 * MATH(PI) * n);
    pair rising = pair_scaled(s, step * step * n);
    pair change = pair_of(step * step * n, 0);
    pair tail = pair_of(-0.5f * log_n, 0);
    for (int k = 0; k < ZETA_CORRECTIONS; k++) {
        const pair term = pair_difference(change, pair_scaled(rising, log_n));
        tail = pair_sum(tail, pair_scaled(term, zeta_corrections[k]));
        const pair first = pair_plus(s, 2 * k + 1);
        const pair second = pair_plus(s, 2 * k + 2);
        const pair next = pair_scaled(pair_product(first, second), step * step);
        change = pair_sum(pair_product(change, next),
                          pair_product(rising, pair_scaled(pair_sum(first, second), step * step)));
        rising = pair_product(rising, next);
    }
    const pair last = dirichlet_term(n, s);
    const pair gap = pair_plus(s, -1);
    const pair top = pair_product(pair_scaled(last, -n), pair_plus(pair_scaled(gap, log_n), 1));
    return sum(widened(pair_sum(total, pair_product(last, tail))),
               quotient(widened(top), square(widened(gap))));
}

NOINLINE number complex_zeta_derivative(number a)
{
    const pair s = narrowed(a);
    const mask is_left = s.x < -0.25f;
    const pair mirror = reflected_if(is_left, s);
    number result = zeta_derivative_on_the_right(pair_of(lesser(mirror.x, 64), mirror.y));
    const number first_term = scaled(called_exp(pair_scaled(mirror, -MATH(LN2))), -MATH(LN2));
    result = number_if(mirror.x > 64, first_term, result);
    if (any(is_left)) {
        /* The product rule on 2 (2 pi)^(s - 1) gamma(1 - s) sin(pi s / 2) zeta(1 - s). */
        const number m = widened(mirror);
        const number factor = product(
            called_exp(pair_step(mirror, pair_of(-LOG_TWO_PI, 0), MATH(LN2))), complex_gamma(m));
        const number zeta = complex_zeta(m);
        const number rate = difference(constant_of(LOG_TWO_PI, 0), complex_digamma(m));
        const pair angle = pair_scaled(s, 0.5f);
        const number terms =
            sum(product(called_sin_pi(angle), difference(product(rate, zeta), result)),
                scaled(product(called_cos_pi(angle), zeta), MATH(PI_2)));
        result = number_if(is_left, product(factor, terms), result);
    }
    return number_if((fabs(s.y) <= MAX_SUMMED_HEIGHT) & (s.x <= 1000), result, UNDEFINED);
}

/* 1 - 2^(1 - s), without cancellation near s = 1. */
INLINE number eta_factor(pair s)
{
    const pair u = pair_scaled(pair_of(lesser(s.x, 64) - 1, s.y), 0.5f * MATH(LN2));
    return product(called_exp(pair_of(MATH(LN2) - u.x, -u.y)), complex_sinh(widened(u)));
}

NOINLINE number complex_eta(number a)
{
    const pair s = narrowed(a);
    return number_if((s.x == 1) & (s.y == 0), constant_of(MATH(LN2), 0),
                     product(eta_factor(s), complex_zeta(a)));
}

NOINLINE number complex_eta_derivative(number a)
{
    const pair s = narrowed(a);
    const pair gap = pair_plus(s, -1);
    const number change = scaled(called_exp(pair_scaled(gap, -MATH(LN2))), MATH(LN2));
    const number far =
        sum(product(change, complex_zeta(a)), product(eta_factor(s), complex_zeta_derivative(a)));
    const pair near =
        pair_step(gap, pair_of(LITERAL(-0.0653725925588986), 0), LITERAL(0.15986890374243098));
    return number_if(is_within(gap, NEAR_POLE), widened(near), far);
}

/* xi(s) = xi(1 - s) is this factor times (s - 1) zeta(s). */
INLINE number xi_factor(pair s)
{
    return product(called_exp(pair_scaled(s, -0.5f * LOG_PI)),
                   complex_gamma(widened(pair_plus(pair_scaled(s, 0.5f), 1))));
}

INLINE number zeta_without_pole(pair s)
{
    const number gap = widened(pair_plus(s, -1));
    return number_if(is_zero(gap), ONE, product(gap, complex_zeta(widened(s))));
}

NOINLINE number complex_xi(number a)
{
    const pair z = narrowed(a);
    const pair s = reflected_if(z.x < 0.5f, z);
    const number result = product(xi_factor(s), zeta_without_pole(s));
    return number_if(is_within(z, MAX_XI), real_if((z.x == 0.5f) | (z.y == 0), result), UNDEFINED);
}

NOINLINE number complex_xi_derivative(number a)
{
    const pair z = narrowed(a);
    const pair s = reflected_if(z.x < 0.5f, z);
    const pair gap = pair_plus(s, -1);
    const number far =
        sum(complex_zeta(widened(s)), product(widened(gap), complex_zeta_derivative(widened(s))));
    const pair near =
        pair_step(gap, pair_of(LITERAL(0.14563169096735346), 0), LITERAL(0.5772156649015329));
    const number digamma = complex_digamma(widened(pair_plus(pair_scaled(s, 0.5f), 1)));
    const number rate = scaled(difference(digamma, constant_of(LOG_PI, 0)), 0.5f);
    const number result =
        product(xi_factor(s), sum(product(rate, zeta_without_pole(s)),
                                  number_if(is_within(gap, NEAR_POLE), widened(near), far)));
    return number_if(is_within(z, MAX_XI), number_if(z.x < 0.5f, negative(result), result),
                     UNDEFINED);
}
