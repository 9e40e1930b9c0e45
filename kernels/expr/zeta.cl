/*
 * Riemann's zeta function: the Euler-Maclaurin formula, and the functional equation on the left.
 * Far up, where only doubles reach, Riemann's integral formula takes fewer terms.
 */

/* Each term's phase is the imaginary part times a logarithm, which must be resolved. */
#define MAX_ZETA_HEIGHT BY_PRECISION(200.0f, 1e5)
#define MAX_SUMMED_HEIGHT BY_PRECISION(200.0f, 2000.0) /* of the Euler-Maclaurin formula */
#define LOG_TWO_PI LITERAL(1.8378770664093456)

/* B(2k) (2 pi)^2k / (2k)!, from the Bernoulli numbers. */
#define ZETA_CORRECTIONS BY_PRECISION(8, 24)
constant scalar zeta_corrections[] = {
    LITERAL(3.289868133696453),   LITERAL(-2.1646464674222763), LITERAL(2.0346861239688985),
    LITERAL(-2.0081547123958887), LITERAL(2.001989150255636),   LITERAL(-2.000492173106616),
    LITERAL(2.0001224962701176),  LITERAL(-2.0000305645188172), LITERAL(2.00000763458653),
    LITERAL(-2.0000019079240676), LITERAL(2.0000004769010054),  LITERAL(-2.000000119216378),
    LITERAL(2.0000000298031098),  LITERAL(-2.000000007450668),  LITERAL(2.000000001862655),
    LITERAL(-2.000000000465662),  LITERAL(2.0000000001164153),  LITERAL(-2.000000000029104),
    LITERAL(2.000000000007276),   LITERAL(-2.000000000001819),  LITERAL(2.0000000000004547),
    LITERAL(-2.0000000000001137), LITERAL(2.0000000000000284),  LITERAL(-2.000000000000007)};

/* Where the sum ends and the corrections begin. */
INLINE real zeta_terms(pair s)
{
    return floor(BY_PRECISION(6, 16) + lesser(fabs(s.y), MAX_SUMMED_HEIGHT) / 3);
}

/* n^-s */
INLINE pair dirichlet_term(real n, pair s)
{
    const real doublings = log2_of(n);
    const real size = -s.x * doublings;
    const real k = rint(size);
    return pair_scaled(circular(-MATH(LN2) * doublings * s.y),
                       exp_near_zero((size - k) * MATH(LN2)) * power_of_two(k));
}

/* For a real part from -1/4 to 64. */
INLINE number zeta_on_the_right(pair s)
{
    const real n = zeta_terms(s);
    pair total = pair_of(1, 0);
    for (scalar k = 2; any(k < n); k += 1)
        total = pair_if(k < n, pair_sum(total, dirichlet_term(k, s)), total);

    const real step = 1 / (2 * MATH(PI) * n);
    pair rising = pair_scaled(s, step * step * n);
    pair tail = pair_of(0.5f, 0);
    for (int k = 0; k < ZETA_CORRECTIONS; k++) {
        tail = pair_sum(tail, pair_scaled(rising, zeta_corrections[k]));
        const pair next =
            pair_product(pair_of(s.x + (2 * k + 1), s.y), pair_of(s.x + (2 * k + 2), s.y));
        rising = pair_product(rising, pair_scaled(next, step * step));
    }
    const pair last = dirichlet_term(n, s);
    const number pole = quotient(widened(pair_scaled(last, n)), widened(pair_of(s.x - 1, s.y)));
    return sum(widened(pair_sum(total, pair_product(last, tail))), pole);
}

/* zeta(1 - m) / zeta(m) = 2 (2 pi)^-m gamma(m) sin(pi s / 2), where s = 1 - m. */
INLINE number zeta_reflection(pair s, pair m)
{
    const number power = exp_of(pair_step(m, pair_of(-LOG_TWO_PI, 0), MATH(LN2)));
    return product(product(power, sin_pi(pair_scaled(s, 0.5f))), complex_gamma(widened(m)));
}

#if DOUBLES
/* Above this height the integral is the quicker. */
#define MIN_INTEGRAL_HEIGHT 600.0

/*
 * The integral of x^-s exp(i pi x^2) / (2i sin(pi x)) down a diagonal line through 1/2. The line is
 * moved past n poles, which each give a term, to the saddle at the root of t / (2 pi). There the
 * integrand is a Gaussian, and the trapezoidal rule converges geometrically.
 */
NOINLINE number riemann_integral(pair s)
{
    const real n = floor(sqrt(s.y * (0.5 * M_1_PI)));
    pair total = pair_of(0, 0);
    for (double k = 1; any(k <= n); k += 1)
        total = pair_if(k <= n, pair_sum(total, dirichlet_term(k, s)), total);

    const double step = 0.045; /* of each part of x */
    const real middle = n + 0.5;
    pair integral = pair_of(0, 0);
    for (int node = -46; node <= 46; node++) {
        const double u = node * step;
        const pair log_power = pair_product(s, log_of(rescaled(pair_of(middle + u, u), 0)));
        const real turn = 2 * M_PI * u * middle;
        const pair exponent = pair_difference(pair_of(-turn - 2 * M_PI * u * u, turn), log_power);
        const number cosine = conjugate(cosh_of(M_PI * u, circular_pi(u)));
        integral = pair_sum(integral, narrowed(loose_quotient(exp_of(exponent), cosine)));
    }
    return widened(pair_sum(total, pair_scaled(integral, -M_SQRT1_2 * step * circular_pi(n).x)));
}

/* As in Siegel, "Ueber Riemanns Nachlass zur analytischen Zahlentheorie". For a real part up to 64.
 */
INLINE number zeta_far_up(pair given)
{
    const pair s = pair_of(given.x, within(fabs(given.y), MIN_INTEGRAL_HEIGHT, MAX_ZETA_HEIGHT));
    const number other = conjugate(riemann_integral(pair_of(1 - s.x, s.y)));
    const number factor = zeta_reflection(pair_of(1 - s.x, -s.y), s);
    const number result = sum(riemann_integral(s), quotient(other, factor));
    return number_if(given.y < 0, conjugate(result), result);
}
#endif

/* For a real part of at least -1/4. */
INLINE number zeta_unreflected(pair given)
{
    const pair s = pair_of(given.x > 64 ? 64 : given.x, given.y);
#if DOUBLES
    const mask is_far = fabs(s.y) > MIN_INTEGRAL_HEIGHT;
    const number near = zeta_on_the_right(pair_of(s.x, is_far ? 0 : s.y));
    return any(is_far) ? number_if(is_far, zeta_far_up(s), near) : near;
#else
    return zeta_on_the_right(s);
#endif
}

NOINLINE number complex_zeta(number a)
{
    const pair s = narrowed(a);
    const mask is_left = s.x < -0.25f;
    const pair mirror = pair_if(is_left, pair_of(1 - s.x, -s.y), s);
    number result = zeta_unreflected(mirror);
    if (any(is_left))
        result = number_if(is_left, product(zeta_reflection(s, mirror), result), result);
    return number_if(fabs(s.y) <= MAX_ZETA_HEIGHT, result, UNDEFINED);
}
