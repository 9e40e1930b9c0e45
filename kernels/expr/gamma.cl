/* The gamma function: Stirling's series some steps to the right, and reflection on the left. */

/* The logarithm grows as z log z, and its rounding error with it. */
#define MAX_GAMMA BY_PRECISION(300.0f, 2e5)
#define GAMMA_STEPS BY_PRECISION(4, 12)

/* B(2), B(4) and so on. */
constant scalar bernoulli_numbers[] = {RATIO(1, 6),   RATIO(-1, 30),    RATIO(1, 42),
                                       RATIO(-1, 30), RATIO(5, 66),     RATIO(-691, 2730),
                                       RATIO(7, 6),   RATIO(-3617, 510)};

/* The sum of B(2k) t^(k - 1) in the asymptotic series of log gamma, or of its first or second
 * derivative. */
INLINE pair bernoulli_series(pair t, int derivative)
{
    pair total = pair_of(0, 0);
    UNROLL
    for (int k = BY_PRECISION(3, 8); k > 0; k--) {
        const scalar term = bernoulli_numbers[k - 1] /
                            ((derivative < 2 ? 2 * k : 1) * (derivative < 1 ? 2 * k - 1 : 1));
        total = pair_step(total, t, term);
    }
    return total;
}

/* log gamma(w) = (w - 1/2)(log w - 1) + (log(2 pi) - 1) / 2 + series / w */
INLINE pair stirling(pair w, pair log_w)
{
    const pair r = pair_quotient(pair_of(1, 0), w);
    const pair lead = pair_product(pair_of(w.x - 0.5f, w.y), pair_of(log_w.x - 1, log_w.y));
    return pair_sum(
        lead, pair_step(bernoulli_series(pair_product(r, r), 0), r, LITERAL(0.4189385332046727)));
}

/* Two of the steps' factors: the kth from each end. */
INLINE pair gamma_factors(pair z, int k)
{
    return pair_product(pair_of(z.x + k, z.y), pair_of(z.x + (GAMMA_STEPS - 1 - k), z.y));
}

/* For a real part of at least 1/2. */
INLINE number gamma_on_the_right(pair z)
{
    const pair w = pair_of(z.x + GAMMA_STEPS, z.y);
    pair steps = gamma_factors(z, 0);
    for (int k = 1; k < GAMMA_STEPS / 2; k++)
        steps = pair_product(steps, gamma_factors(z, k));
    return quotient(exp_of(stirling(w, log_of(rescaled(w, 0)))), rescaled(steps, 0));
}

NOINLINE number complex_gamma(number a)
{
    const pair z = narrowed(a);
    const mask is_left = z.x < 0.5f;
    const number right = gamma_on_the_right(pair_if(is_left, pair_of(1 - z.x, -z.y), z));
    const number left = quotient(widened(pair_of(MATH(PI), 0)), product(sin_pi(z), right));
    const number result = number_if(a.e < TINY, reciprocal(a), number_if(is_left, left, right));
    return number_if(pair_norm(z) <= MAX_GAMMA * MAX_GAMMA, result, UNDEFINED);
}
