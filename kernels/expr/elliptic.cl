/* The complete elliptic integral K by the arithmetic-geometric mean, and Jacobi's sn, cn and dn. */

#define MAX_PARAMETER 1e30f
#define MAX_JACOBI 100.0f
#define LANDEN_STEPS 10

/*
 * With c(n) half the difference of the two means before step n, the derivative is
 * K (1/2 - the sum of 2^(n - 1) c(n)^2 / m) / (2 (1 - m)).
 */
NOINLINE number complex_ellipk(bool is_derivative, number m)
{
    const number complement = difference(ONE, m);
    number a = ONE;
    number b = root(complement);
    number c_squared = m;
    number term = constant_of(0.5f, 0);
    number rest = term;
    for (int n = 0; n < 11; n++) {
        const number mean = scaled(sum(a, b), 0.5f);
        b = product(root(a), root(b));
        a = mean;
        const number ratio = quotient(c_squared, scaled(square(a), 16));
        c_squared = product(c_squared, ratio);
        term = scaled(product(term, ratio), 2);
        rest = difference(rest, term);
    }
    number result = quotient(constant_of(MATH(PI_2), 0), a);
    if (is_derivative)
        result = quotient(product(result, rest), scaled(complement, 2));
    return number_if(is_zero(complement), INFINITE,
                     number_if(narrowed(modulus(m)).x <= MAX_PARAMETER, result, UNDEFINED));
}

typedef struct {
    number sn, cn, dn;
} jacobi;

/*
 * Descending Landen transformations (DLMF, section 22.7) take the modulus to nearly 0, where the
 * functions are circular. Each step's modulus is m / (1 + k')^2, with k' the complement before it.
 */
NOINLINE jacobi complex_jacobi(number u, number m)
{
    number moduli[LANDEN_STEPS];
    number gaps[LANDEN_STEPS]; /* 1 minus each, without cancellation */
    const number complement = difference(ONE, m);
    number k_prime = root(complement);
    number parameter = m;
    number v = u;
    for (int n = 0; n < LANDEN_STEPS; n++) {
        const number mean = scaled(sum(ONE, k_prime), 0.5f);
        moduli[n] = quotient(parameter, scaled(square(mean), 4));
        gaps[n] = quotient(k_prime, mean);
        parameter = square(moduli[n]);
        k_prime = quotient(root(k_prime), mean);
        v = product(v, mean);
    }

    jacobi f = {complex_sin(v), complex_cos(v), ONE};
    for (int n = LANDEN_STEPS - 1; n >= 0; n--) {
        const number sn_squared = square(f.sn);
        const number small = product(moduli[n], sn_squared);
        const number divisor = sum(ONE, small);
        const number top =
            number_if(sn_squared.e < 1, sum(square(f.cn), product(gaps[n], sn_squared)),
                      difference(ONE, small));
        f = (jacobi){quotient(product(sum(ONE, moduli[n]), f.sn), divisor),
                     quotient(product(f.cn, f.dn), divisor), quotient(top, divisor)};
    }

    const mask is_hyperbolic = is_zero(complement);
    const number secant = reciprocal(complex_cosh(u));
    const mask is_real_valued = is_on_real_axis(u) & is_on_real_axis(m);
    const real scale = greater(sqrt(narrowed(modulus(m)).x), 1);
    const mask is_in_range =
        is_within(pair_scaled(narrowed(u), scale), MAX_JACOBI) & (scale <= MAX_JACOBI);
    const number ones = number_if(is_in_range, ONE, UNDEFINED);
    return (jacobi){
        product(ones, real_if(is_real_valued, number_if(is_hyperbolic, complex_tanh(u), f.sn))),
        product(ones, real_if(is_real_valued, number_if(is_hyperbolic, secant, f.cn))),
        product(ones, real_if(is_real_valued, number_if(is_hyperbolic, secant, f.dn))),
    };
}
