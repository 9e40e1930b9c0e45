/*
 * Jacobi's theta functions, Weierstrass's P and Klein's J. Modular transformations take tau into
 * the fundamental domain, where a few terms of each series are enough.
 */

#define MAX_NOME 0.95f
#define MAX_THETA 100.0f
#define MIN_LATTICE_HEIGHT 0.05f
#define MAX_LATTICE 30.0f
#define MIN_KLEIN_HEIGHT 0.01f
#define MAX_KLEIN 500.0f
#define MODULAR_STEPS 8
#define LAST_THETA_TERM BY_PRECISION(2, 4)
#define LAST_LATTICE_ROW BY_PRECISION(2, 7)

/* The margin keeps a point on the unit circle from being inverted for ever. */
INLINE mask needs_inversion(pair tau)
{
    return pair_norm(tau) < 0.98f;
}

INLINE pair inverted(pair tau)
{
    return pair_quotient(pair_of(-1, 0), tau);
}

/* Moves tau into the fundamental domain. The lattice of 1 and tau is then `*scale` times as large.
 */
INLINE pair reduced_period(pair tau, pair *scale)
{
    *scale = pair_of(1, 0);
    for (int i = 0; i < MODULAR_STEPS; i++) {
        tau.x -= rint(tau.x);
        const mask inverts = needs_inversion(tau);
        *scale = pair_if(inverts, pair_quotient(*scale, tau), *scale);
        tau = pair_if(inverts, inverted(tau), tau);
    }
    return tau;
}

/* The original function is exp(i pi phase) factor theta3(pi v | tau). */
typedef struct {
    pair v, tau, phase, factor;
    pair v_rate, phase_rate; /* derivatives by the original v */
} theta_form;

/* Takes whole periods off tau and v. */
INLINE theta_form theta_shifted(theta_form f)
{
    const real steps = rint(f.tau.x);
    f.tau.x -= steps;
    f.v.x += 0.5f * steps;
    const real n = rint(f.v.y / f.tau.y);
    f.v.x -= rint(f.v.x);
    const pair v = pair_difference(f.v, pair_scaled(f.tau, n));
    f.phase = pair_difference(f.phase, pair_scaled(pair_sum(f.v, v), n));
    f.phase.x -= 2 * rint(0.5f * f.phase.x);
    f.phase_rate = pair_difference(f.phase_rate, pair_scaled(f.v_rate, 2 * n));
    f.v = pair_plus(v, -rint(v.x));
    return f;
}

/* Jacobi's imaginary transformation, in the lanes that need it. */
INLINE theta_form theta_inverted(theta_form f)
{
    const mask inverts = needs_inversion(f.tau);
    const pair v = pair_quotient(f.v, f.tau);
    const pair phase = pair_difference(f.phase, pair_product(f.v, v));
    const pair phase_rate =
        pair_difference(f.phase_rate, pair_scaled(pair_product(v, f.v_rate), 2));
    const pair factor = pair_quotient(f.factor, pair_root(pair_of(f.tau.y, -f.tau.x)));
    return (theta_form){pair_if(inverts, v, f.v),
                        pair_if(inverts, inverted(f.tau), f.tau),
                        pair_if(inverts, phase, f.phase),
                        pair_if(inverts, factor, f.factor),
                        pair_if(inverts, pair_quotient(f.v_rate, f.tau), f.v_rate),
                        pair_if(inverts, phase_rate, f.phase_rate)};
}

/* The other three functions are the third, shifted by half periods. */
INLINE theta_form theta_form_of(real kind, pair z, pair tau)
{
    theta_form f = {pair_scaled(z, MATH(1_PI)),
                    tau,
                    pair_of(0, 0),
                    pair_of(1, 0),
                    pair_of(1, 0),
                    pair_of(0, 0)};
    f.v.x -= 0.5f * truth((kind == 1) | (kind == 4));
    const mask is_odd = kind < 3;
    f.phase = pair_if(is_odd, pair_sum(f.v, pair_scaled(tau, 0.25f)), f.phase);
    f.phase_rate.x = truth(is_odd);
    f.v = pair_if(is_odd, pair_sum(f.v, pair_scaled(tau, 0.5f)), f.v);
    return f;
}

NOINLINE number complex_theta(bool is_derivative, real kind, number a, number q)
{
    const pair z = narrowed(a);
    const pair log_q = called_log(number_if(is_zero(q), constant_of(0.5f, 0), q));
    const mask is_in_range = (kind == rint(kind)) & (kind >= 1) & (kind <= 4) &
                             is_within(narrowed(q), MAX_NOME) & (log_q.x > -100) &
                             is_within(z, MAX_THETA) & (z.y * z.y <= -MAX_THETA * log_q.x);
    theta_form f = theta_form_of(kind, z, pair_scaled(pair_of(log_q.y, -log_q.x), MATH(1_PI)));
    for (int i = 0; i < MODULAR_STEPS; i++)
        f = theta_inverted(theta_shifted(f));

    number total = ZERO;
    for (int n = -LAST_THETA_TERM; n <= LAST_THETA_TERM; n++) {
        number term = exp_i_pi(pair_sum(pair_scaled(f.tau, n * n), pair_scaled(f.v, 2 * n)));
        if (is_derivative)
            term = product(term, widened(pair_sum(f.phase_rate, pair_scaled(f.v_rate, 2 * n))));
        total = sum(total, term);
    }
    number result = product(product(total, widened(f.factor)), exp_i_pi(f.phase));
    result = is_derivative ? times_i(result) : result;
    result = real_if((z.y == 0) & is_on_real_axis(q) & ((q.m.x > 0) | (kind > 2)), result);
    result = number_if(is_zero(a) & (is_derivative ? kind > 1 : kind == 1), ZERO, result);
    result = number_if(is_zero(q), is_derivative ? ZERO : truth_of(kind > 2), result);
    return number_if(is_in_range, result, UNDEFINED);
}

/* Each row of the lattice adds pi^2 / sin^2(pi (z + n tau)), minus its value at z = 0. */
NOINLINE number complex_weierstrass(bool is_derivative, number a, number period)
{
    const pair given = narrowed(number_if(period.m.y < 0, negative(period), period));
    const mask is_in_range = (given.y >= MIN_LATTICE_HEIGHT) & is_within(given, MAX_LATTICE) &
                             is_within(narrowed(a), MAX_LATTICE);
    pair scale;
    const pair tau = reduced_period(given, &scale);
    pair z = pair_product(narrowed(a), scale);
    z = pair_difference(z, pair_scaled(tau, rint(z.y / tau.y)));
    z.x -= rint(z.x);

    number total = is_derivative ? ZERO : constant_of(RATIO(-1, 3), 0);
    for (int n = -LAST_LATTICE_ROW; n <= LAST_LATTICE_ROW; n++) {
        const pair row = pair_scaled(tau, n);
        const number cosecant = reciprocal(called_sin_pi(pair_sum(z, row)));
        number term = square(cosecant);
        if (is_derivative)
            term = product(term, product(cosecant, called_cos_pi(pair_sum(z, row))));
        else if (n != 0)
            term = difference(term, reciprocal(square(called_sin_pi(row))));
        total = sum(total, term);
    }
    const number unit = widened(pair_scaled(scale, MATH(PI)));
    const number result = product(total, square(unit));
    const number pole = is_derivative ? scaled(whole_power(a, -3), -2) : whole_power(a, -2);
    return number_if(
        is_in_range,
        number_if(a.e < TINY, pole, is_derivative ? scaled(product(result, unit), -2) : result),
        UNDEFINED);
}

/* The coefficients of q^n in the Eisenstein series E4 and E6, and in Delta / q. */
constant int modular_forms[][3] = {{1, 1, 1},
                                   {240, -504, -24},
                                   {2160, -16632, 252},
                                   {6720, -122976, -1472},
                                   {17520, -532728, 4830},
                                   {30240, -1575504, -6048},
                                   {60480, -4058208, -16744},
                                   {82560, -8471232, 84480},
                                   {140400, -17047800, -113643},
                                   {181680, -29883672, -115920}};

/* J = E4^3 / (1728 Delta), and its derivative is -2 pi i E4^2 E6 / (1728 Delta). */
NOINLINE number complex_klein(bool is_derivative, number a)
{
    const pair given = narrowed(a);
    pair scale;
    const number nome = exp_i_pi(pair_scaled(reduced_period(given, &scale), 2));
    const pair q = narrowed(nome);
    pair e4 = pair_of(0, 0), e6 = e4, delta = e4;
    for (int n = BY_PRECISION(4, 9); n >= 0; n--) {
        e4 = pair_step(e4, q, modular_forms[n][0]);
        e6 = pair_step(e6, q, modular_forms[n][1]);
        delta = pair_step(delta, q, modular_forms[n][2]);
    }

    const pair rate = pair_product(pair_product(scale, scale), pair_of(0, -2 * MATH(PI)));
    const pair top =
        pair_product(pair_product(e4, e4), is_derivative ? pair_product(e6, rate) : e4);
    const number result = quotient(widened(pair_quotient(top, pair_scaled(delta, 1728))), nome);
    return number_if((given.y >= MIN_KLEIN_HEIGHT) & is_within(given, MAX_KLEIN), result,
                     UNDEFINED);
}
