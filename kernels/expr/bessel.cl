/*
 * Bessel functions of real order, and the Airy functions. All come from I and K in the right half
 * plane: K by quadrature and its recurrence, and I by a continued fraction and their Wronskian.
 */

#define MAX_BESSEL_ORDER 101.0f /* one more than is promised, for derivatives */
#define MIN_BESSEL 1e-15f
#define MAX_BESSEL 1000.0f
#define MAX_AIRY 100.0f
#define SQRT_3 LITERAL(1.7320508075688772)

typedef enum {
    BESSEL_J,
    BESSEL_Y,
    BESSEL_I,
    BESSEL_K,
} bessel_kind;

typedef struct {
    number i, k;
} modified;

/*
 * e^z K of the orders mu and mu + 1, for |mu| up to 1/2. Along the path of steepest descent, it is
 * the integral over w > 0 of exp(-w^2) (r^(2 mu) + r^(-2 mu)) / sqrt(2z + w^2), where
 * r = (w + sqrt(2z + w^2)) / sqrt(2z). The trapezoidal rule takes it in u, with w = c sinh u.
 */
INLINE void bessel_quadrature(real mu, pair z, pair *low, pair *high)
{
    const scalar step = BY_PRECISION(0.25f, 0.09375);
    const scalar end = BY_PRECISION(5, 6.5);
    const pair twice = pair_scaled(z, 2);
    const pair inverse_root = pair_reciprocal(pair_root(twice));
    const real c = lesser(sqrt(sqrt(pair_norm(twice))), 1);
    *low = *high = pair_of(0, 0);
    for (scalar u = 0; any(c * sinh(u) < end); u += step) {
        const real w = lesser(c * sinh(u), end);
        const pair s = pair_root(pair_plus(twice, w * w));
        const pair r = pair_product(pair_plus(s, w), inverse_root);
        const number power = called_exp(pair_scaled(called_log(widened(r)), 2 * mu));
        const number next = product(power, widened(pair_product(r, r)));
        const real width = w < end ? c * (cosh(u) * (u == 0 ? step / 2 : step)) : 0;
        const pair weight =
            pair_scaled(pair_reciprocal(s), width * narrowed(called_exp(pair_of(-w * w, 0))).x);
        *low = pair_sum(*low, pair_product(weight, narrowed(sum(power, reciprocal(power)))));
        *high = pair_sum(*high, pair_product(weight, narrowed(sum(next, reciprocal(next)))));
    }
}

/* I of the next order over I of this one, from a depth at which the ratio has begun to fall. */
INLINE pair bessel_ratio(real order, pair z)
{
    const real size = sqrt(pair_norm(z));
    const real depth = size + 2 * sqrt(size) + BY_PRECISION(10, 20);
    scalar k = 8;
    while (any(k < depth))
        k += 8;
    pair ratio = pair_of(0, 0);
    for (; k > 0; k -= 1)
        ratio =
            pair_if(k < depth + 8, pair_quotient(z, pair_step(z, ratio, 2 * (order + k))), ratio);
    return ratio;
}

/* For an order of at least 0, and a real part of at least 0; both within range. */
NOINLINE modified modified_bessel(real order, pair z)
{
    const real steps = rint(order);
    const real mu = order - steps;
    pair first, second;
    bessel_quadrature(mu, z, &first, &second);
    const number decay = called_exp(pair_scaled(z, -1));
    number low = product(widened(first), decay);
    number high = product(widened(second), decay);
    const pair inverse = pair_reciprocal(z);
    for (scalar k = 1; any(k <= steps); k += 1) {
        const number next = sum(low, product(widened(pair_scaled(inverse, 2 * (mu + k))), high));
        low = number_if(k <= steps, high, low);
        high = number_if(k <= steps, next, high);
    }
    const number wronskian = sum(high, product(widened(bessel_ratio(order, z)), low));
    return (modified){quotient(widened(inverse), wronskian), low};
}

INLINE number bessel_at_zero(bessel_kind kind, real order)
{
    if (kind == BESSEL_K)
        return INFINITE;
    if (kind == BESSEL_Y)
        return number_if((order < 0) & (circular_pi(order).x == 0), ZERO, negative(INFINITE));
    return number_if(order == 0, ONE,
                     number_if((order > 0) | (order == rint(order)), ZERO, INFINITE));
}

/* For z in the upper half plane. The formulas are those of DLMF, sections 10.27 and 10.34. */
INLINE number bessel_above(bessel_kind kind, real order, pair z)
{
    const mask is_left = z.x < 0;
    const pair w = kind <= BESSEL_Y ? pair_of(z.y, -z.x) : pair_if(is_left, pair_scaled(z, -1), z);
    const real size = fabs(order);
    const modified m = modified_bessel(size, w);
    const pair turn = pair_if(order < 0, circular_pi(size), pair_of(1, 0));
    const number i = sum(m.i, scaled(m.k, MATH(2_PI) * turn.y));
    if (kind == BESSEL_J)
        return product(half_turns(0.5f * order), i);
    if (kind == BESSEL_Y)
        return difference(times_i(product(half_turns(0.5f * order), m.i)),
                          product(half_turns(-0.5f * size), scaled(m.k, MATH(2_PI) * turn.x)));
    if (kind == BESSEL_I)
        return number_if(is_left, product(half_turns(order), i), i);
    const number continued =
        difference(product(half_turns(-size), m.k), times_i(scaled(m.i, MATH(PI))));
    return number_if(is_left, continued, m.k);
}

NOINLINE number complex_bessel(bessel_kind kind, real order, number a)
{
    const pair z = pair_of(narrowed(a).x, fabs(narrowed(a).y));
    const mask has_order = fabs(order) <= MAX_BESSEL_ORDER;
    const mask is_in_range = has_order & is_within(z, MAX_BESSEL) & !is_within(z, MIN_BESSEL);
    number result =
        bessel_above(kind, is_in_range ? order : 0, pair_if(is_in_range, z, pair_of(1, 0)));
    const mask has_no_cut = kind == BESSEL_J || kind == BESSEL_I ? order == rint(order) : (mask)0;
    result = real_if((z.y == 0) & ((z.x > 0) | has_no_cut), result);
    result = number_if(is_in_range, conjugate_if(is_in_lower_half(a), result), UNDEFINED);
    return number_if(is_zero(a) & has_order, bessel_at_zero(kind, order), result);
}

NOINLINE number complex_bessel_derivative(bessel_kind kind, real order, number a)
{
    const number before = complex_bessel(kind, order - 1, a);
    const number after = complex_bessel(kind, order + 1, a);
    return scaled(kind <= BESSEL_Y ? difference(before, after) : sum(before, after),
                  kind == BESSEL_K ? -0.5f : 0.5f);
}

/*
 * A third of a turn takes z to a w within pi/3 of the positive axis. There the solution
 * g = sqrt(w) I(1/3, zeta) is w times a function of w^3, and g + 3 Ai is a function of w^3.
 */
NOINLINE number complex_airy(bool is_bi, bool is_derivative, number a)
{
    const mask is_in_range = is_within(narrowed(a), MAX_AIRY);
    const pair z = pair_if(is_in_range & (a.e > BY_PRECISION(-22, -55)), narrowed(a),
                           pair_of(BY_PRECISION(0x1p-22f, 0x1p-55), 0));
    const real thirds = rint(1.5f * angle_over_pi(z) * 0.999f);
    const pair turn = circular_pi(thirds * (RATIO(2, 3)));
    const pair w = pair_product(z, pair_of(turn.x, -turn.y));
    const pair root_w = pair_root(w);
    const modified m = modified_bessel(is_derivative ? RATIO(2, 3) : RATIO(1, 3),
                                       pair_scaled(pair_product(w, root_w), RATIO(2, 3)));
    const number factor =
        widened(is_derivative ? pair_product(w, pair_of(turn.x, -turn.y)) : root_w);
    const number ai = scaled(m.k, (is_derivative ? -MATH(1_PI) : MATH(1_PI)) / SQRT_3);
    const number g = is_derivative ? difference(m.i, scaled(ai, 3)) : m.i;
    const number inner =
        is_bi ? sum(scaled(ai, SQRT_3),
                    product(g, widened(pair_scaled(pair_plus(turn, 1), 1 / SQRT_3))))
              : sum(ai, product(g, widened(pair_scaled(pair_plus(turn, -1), RATIO(-1, 3)))));
    return number_if(is_in_range, real_if(z.y == 0, product(factor, inner)), UNDEFINED);
}
