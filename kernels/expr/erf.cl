/*
 * The error function: its Taylor series near 0, and elsewhere the rational series of Weideman,
 * "Computation of the Complex Error Function", with 20 terms.
 */

/* The phase of exp(-z^2) must be resolved by a float. */
#define MAX_ERF 50.0f

#define WEIDEMAN_LENGTH 3.76060309f
constant float weideman_terms[] = {
    -1.47427312e-8f, -1.48719132e-7f, 7.42341600e-8f, 9.52091512e-7f, -6.51243416e-8f,
    -6.45111761e-6f, -5.11116944e-6f, 4.14575172e-5f, 9.81458181e-5f, -1.61130097e-4f,
    -1.19282101e-3f, -1.73072410e-3f, 6.02611020e-3f, 4.29842839e-2f, 1.45751576e-1f,
    3.57041256e-1f,  7.00801331e-1f,  1.15206341f,    1.62320813f,    1.98530098f,
};

/* erfc of whichever of `a` and its negative lies on the right. */
NOINLINE number erfc_on_the_right(number a)
{
    const pair z = narrowed_to(number_if(a.m.x < 0, negative(a), a), 60);
    const pair r = pair_quotient(pair_of(1, 0), pair_of(WEIDEMAN_LENGTH + z.x, z.y));
    const pair t = pair_product(pair_of(WEIDEMAN_LENGTH - z.x, -z.y), r);
    pair series = pair_of(0, 0);
    for (int i = 0; i < sizeof weideman_terms / sizeof(float); i++)
        series = pair_step(series, t, 2 * weideman_terms[i]);
    const pair scaled = pair_product(pair_step(series, r, M_2_SQRTPI_F / 2), r);

    const pair exponent = pair_of((z.y - z.x) * (z.y + z.x), -2 * z.x * z.y);
    return number_if(pair_norm(z) <= MAX_ERF * MAX_ERF,
                     product(exp_of(exponent), rescaled(scaled, 0)),
                     unresolved(exponent.x * M_LOG2E_F - log2_modulus(a) - 1));
}

INLINE number complex_erfc(number a)
{
    const number right = erfc_on_the_right(a);
    return number_if(a.m.x < 0, difference(sum(ONE, ONE), right), right);
}

INLINE number complex_erf(number a)
{
    const pair z = narrowed(a);
    const pair t = pair_product(z, z);
    pair series = pair_step(pair_of(1.0f / 216, 0), t, -1.0f / 42);
    series = pair_step(pair_step(pair_step(series, t, 1.0f / 10), t, -1.0f / 3), t, 1);
    const number near = product(a, rescaled(pair_scaled(series, M_2_SQRTPI_F), 0));

    const number right = difference(ONE, erfc_on_the_right(a));
    return number_if(pair_norm(z) < 0.15f, near, number_if(a.m.x < 0, negative(right), right));
}
