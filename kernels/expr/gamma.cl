/* The gamma function: Stirling's series four steps to the right, and reflection on the left. */

/* The logarithm grows as z log z, and its rounding error with it. */
#define MAX_GAMMA 300.0f

/* For a real part of at least 1/2. */
INLINE number gamma_on_the_right(pair z)
{
    const pair w = pair_of(z.x + 4, z.y);
    const pair r = pair_quotient(pair_of(1, 0), w);
    const pair t = pair_product(r, r);
    const pair series = pair_step(pair_step(pair_of(1.0f / 1260, 0), t, -1.0f / 360), t, 1.0f / 12);

    /* (w - 1/2)(log w - 1) + (log(2 pi) - 1) / 2 + series / w */
    const pair log_w = log_of(rescaled(w, 0));
    const pair lead = pair_product(pair_of(w.x - 0.5f, w.y), pair_of(log_w.x - 1, log_w.y));
    const number shifted = exp_of(pair_sum(lead, pair_step(series, r, 0.41893853f)));

    /* z (z + 3) times (z + 1)(z + 2) */
    const pair outer = pair_product(z, pair_of(z.x + 3, z.y));
    return quotient(shifted, rescaled(pair_product(outer, pair_of(outer.x + 2, outer.y)), 0));
}

NOINLINE number complex_gamma(number a)
{
    const pair z = narrowed(a);
    const mask is_left = z.x < 0.5f;
    const number right = gamma_on_the_right(pair_if(is_left, pair_of(1 - z.x, -z.y), z));
    const number left = quotient(widened(pair_of(M_PI_F, 0)), product(sin_pi(z), right));
    const number result = number_if(a.e < -30, reciprocal(a), number_if(is_left, left, right));
    return number_if(pair_norm(z) <= MAX_GAMMA * MAX_GAMMA, result, UNDEFINED);
}
