/*
 * Exponential integrals and the polylogarithm, by the trapezoidal rule after the substitution
 * t = exp(u - exp(-u)), which makes an integrand vanish doubly exponentially towards t = 0.
 */

#define MIN_EXPINT 1e-30f
#define MAX_EXPINT 1000.0f
#define MAX_ORDER 10.0f
#define MAX_IMAGINARY_ORDER 3.0f
#define MAX_POLYLOG 1000.0f
#define FIRST_NODE BY_PRECISION(-2.75f, -3.625)

INLINE scalar node_at(scalar u)
{
    return exp(u - exp(-u));
}

/* The derivative of that. */
INLINE scalar node_spacing(scalar u)
{
    return node_at(u) * (1 + exp(-u));
}

/* One more is allowed below than is promised, for derivatives. */
INLINE mask is_valid_order(pair n)
{
    return (n.x <= MAX_ORDER) & (n.x >= -MAX_ORDER - 1) & (fabs(n.y) <= MAX_IMAGINARY_ORDER);
}

/*
 * E(n, z) = exp(-z) times the integral of exp(-z t) (1 + t)^-n along a ray from 0. The ray is
 * turned against z, so that it keeps pi/4 from the pole at -1 and from where exp(-z t) would grow.
 */
NOINLINE number expint_of(pair n, number a)
{
    const mask is_in_range = (a.e > -101) & (a.e < 11) & is_valid_order(n);
    const number argument = number_if(is_in_range, a, ONE);
    const pair z = narrowed(argument);
    const real size = narrowed(modulus(argument)).x;
    const pair ray =
        pair_scaled(circular_pi(-0.75f * phase_over_pi(argument)), 1 / greater(size, 1));
    const pair rate = pair_scaled(pair_product(z, ray), -1);
    const real end = BY_PRECISION(64, 128) / lesser(size, 1);
    const scalar step = BY_PRECISION(0.09375f, 0.046875);
    number total = ZERO;
    for (scalar u = FIRST_NODE; any(node_at(u) < end); u += step) {
        const real t = lesser(node_at(u), end);
        const pair log_base = called_log(widened(pair_plus(pair_scaled(ray, t), 1)));
        const number term =
            called_exp(pair_difference(pair_scaled(rate, t), pair_product(n, log_base)));
        total = sum(total, scaled(term, t < end ? step * node_spacing(u) : 0));
    }
    const number result = product(product(total, widened(ray)), called_exp(pair_scaled(z, -1)));
    const number at_zero = number_if(n.x > 1, reciprocal(widened(pair_plus(n, -1))), INFINITE);
    return number_if(is_zero(a) & is_valid_order(n), at_zero,
                     number_if(is_in_range, result, UNDEFINED));
}

NOINLINE number complex_expint(number order, number a)
{
    const pair n = narrowed(order);
    const mask has_no_cut = (n.x <= 0) & (n.x == rint(n.x));
    const mask is_real_valued = (n.y == 0) & is_on_real_axis(a) & ((a.m.x > 0) | has_no_cut);
    return number_if(is_within(narrowed(a), MAX_EXPINT), real_if(is_real_valued, expint_of(n, a)),
                     UNDEFINED);
}

/* Real on both halves of the real axis. */
INLINE number complex_ei(number a)
{
    const number jump = widened(pair_of(0, negated_if(a.m.y < 0, MATH(PI))));
    return real_if(is_on_real_axis(a), difference(jump, complex_expint(ONE, negative(a))));
}

/* The sum of z^k / k^s, for |z| up to 1/4. */
INLINE number polylog_series(pair s, number a)
{
    const pair z = narrowed_to(a, -2);
    pair total = pair_of(0, 0);
    for (scalar k = BY_PRECISION(40, 60); k > 0; k -= 1) {
        const pair term = narrowed(called_exp(pair_scaled(s, -log(k))));
        total = pair_sum(pair_product(total, z), term);
    }
    return product(a, widened(total));
}

/*
 * The Abel-Plana formula for that sum, with f(x) = exp(mu x) x^-s and mu = log z: the integral of f
 * from 1/2 on, plus that of i (f(1/2 - it) - f(1/2 + it)) / (exp(2 pi t) + 1) over t > 0.
 */
INLINE number polylog_integral(pair s, pair mu)
{
    const scalar step = BY_PRECISION(0.0625f, 0.03125);
    pair total = pair_of(0, 0);
    for (scalar u = FIRST_NODE; u < BY_PRECISION(2.8f, 3.4); u += step) {
        const scalar t = node_at(u);
        const scalar log_size = 0.5f * log(0.25f + t * t);
        const scalar log_weight = -2 * MATH(PI) * t - log(1 + exp(-2 * MATH(PI) * t));
        const pair even = pair_plus(pair_scaled(s, -log_size), log_weight);
        const pair turn = pair_difference(pair_scaled(mu, t), pair_scaled(s, atan(2 * t)));
        const pair odd = pair_of(-turn.y, turn.x);
        const pair term = pair_difference(narrowed(called_exp(pair_difference(even, odd))),
                                          narrowed(called_exp(pair_sum(even, odd))));
        total = pair_sum(total, pair_scaled(term, step * node_spacing(u)));
    }
    const number correction = product(times_i(widened(total)), called_exp(pair_scaled(mu, 0.5f)));
    return sum(correction, product(called_exp(pair_scaled(pair_plus(s, -1), MATH(LN2))),
                                   expint_of(s, widened(pair_scaled(mu, -0.5f)))));
}

NOINLINE number complex_polylog(number order, number a)
{
    const pair s = narrowed(order);
    const mask is_in_range = is_valid_order(s) & is_within(narrowed(a), MAX_POLYLOG);

    /* At these orders it is rational, and falls off too fast for the integrals; so z is inverted.
     */
    const mask is_rational = (s.y == 0) & (s.x <= 0) & (s.x == rint(s.x));
    const mask is_inverted = is_rational & !is_within(narrowed(a), 1);
    const number z = number_if(is_inverted, reciprocal(a), a);
    const mask is_small = is_within(narrowed(z), 0.25f);
    number result = UNDEFINED;
    if (any(is_small))
        result = polylog_series(s, z);
    if (any(is_in_range & !is_small))
        result = number_if(is_small, result, polylog_integral(s, called_log(z)));
    const number inverse =
        number_if(s.x == 0, negative(sum(result, ONE)), scaled(result, -circular_pi(s.x).x));
    result = number_if(is_inverted, inverse, result);
    const mask is_real_valued =
        (s.y == 0) & is_on_real_axis(a) & ((narrowed(a).x <= 1) | is_rational);
    return number_if(is_in_range, real_if(is_real_valued, result), UNDEFINED);
}
