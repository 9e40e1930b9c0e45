/* Riemann's zeta function: the Euler-Maclaurin formula, and the functional equation on the left. */

/* Each term's phase is the imaginary part times a logarithm, which a float must resolve. */
#define MAX_ZETA_HEIGHT 200.0f

/* B(2k) (2 pi)^2k / (2k)!, from the Bernoulli numbers. */
constant float zeta_corrections[] = {3.28986813f, -2.16464647f, 2.03468612f, -2.00815471f,
                                     2.00198915f, -2.00049217f, 2.00012250f, -2.00003056f};

/* n^-s */
INLINE pair dirichlet_term(real n, pair s)
{
    const real doublings = log2_of(n);
    const real size = -s.x * doublings;
    const real k = rint(size);
    return pair_scaled(circular(-M_LN2_F * doublings * s.y),
                       exp_near_zero((size - k) * M_LN2_F) * power_of_two(k));
}

/* For a real part from -1/4 to 64. */
INLINE number zeta_on_the_right(pair s)
{
    const real n = floor(6 + lesser(fabs(s.y), MAX_ZETA_HEIGHT) / 3);
    pair total = pair_of(1, 0);
    for (float k = 2; any(k < n); k += 1)
        total = pair_if(k < n, pair_sum(total, dirichlet_term(k, s)), total);

    const real step = 1 / (2 * M_PI_F * n);
    pair rising = pair_scaled(s, step * step * n);
    pair tail = pair_of(0.5f, 0);
    for (int k = 0; k < sizeof zeta_corrections / sizeof(float); k++) {
        tail = pair_sum(tail, pair_scaled(rising, zeta_corrections[k]));
        const pair next =
            pair_product(pair_of(s.x + (2 * k + 1), s.y), pair_of(s.x + (2 * k + 2), s.y));
        rising = pair_product(rising, pair_scaled(next, step * step));
    }
    const pair last = dirichlet_term(n, s);
    const number pole = quotient(widened(pair_scaled(last, n)), widened(pair_of(s.x - 1, s.y)));
    return sum(widened(pair_sum(total, pair_product(last, tail))), pole);
}

NOINLINE number complex_zeta(number a)
{
    const pair s = narrowed(a);
    const mask is_left = s.x < -0.25f;
    const pair mirror = pair_if(is_left, pair_of(1 - s.x, -s.y), s);
    number result = zeta_on_the_right(pair_of(mirror.x > 64 ? 64 : mirror.x, mirror.y));
    if (any(is_left)) {
        /* 2 (2 pi)^(s - 1) sin(pi s / 2) gamma(1 - s) */
        const number power = exp_of(pair_step(mirror, pair_of(-1.83787707f, 0), M_LN2_F));
        const number factor =
            product(product(power, sin_pi(pair_scaled(s, 0.5f))), complex_gamma(widened(mirror)));
        result = number_if(is_left, product(factor, result), result);
    }
    return number_if(fabs(s.y) <= MAX_ZETA_HEIGHT, result, UNDEFINED);
}
