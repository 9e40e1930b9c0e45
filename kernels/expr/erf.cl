/*
 * The error function: its Taylor series near 0, and elsewhere the rational series of Weideman,
 * "Computation of the Complex Error Function", with 20 terms, or 40 in doubles.
 */

/* The phase of exp(-z^2) must be resolved by a float. */
#define MAX_ERF 50.0f

#if DOUBLES
#define WEIDEMAN_LENGTH 5.3182958969449885
constant double weideman_terms[] = {
    -1.8996949473949271e-15, 1.1280735623644021e-15,  1.1357687198999241e-14,
    -5.4093102828821422e-15, -7.0740862602868550e-14, 1.3725620586715500e-14,
    4.5329666782606727e-13,  1.2031458219387989e-13,  -2.9076883421828669e-12,
    -2.7276023158200452e-12, 1.7714495214011192e-11,  3.4727267093045500e-11,
    -9.0551244509282923e-11, -3.5632339865976533e-10, 2.1086006347066517e-10,
    3.0177805400090707e-09,  3.2497465180436973e-09,  -1.8315616783040462e-08,
    -6.3517734850442905e-08, 1.4198642399935674e-08,  5.9121369518994944e-07,
    1.4835661132200781e-06,  -1.0660138984947143e-06, -1.8007447144750956e-05,
    -5.5913092642483181e-05, -3.9393631454895690e-05, 4.3980701598696681e-04,
    2.7054056330737914e-03,  1.0048186242783424e-02,  2.9202916471241867e-02,
    7.1823617790743366e-02,  1.5504263802479495e-01,  2.9989437996150065e-01,
    5.2665289882770860e-01,  8.4721745765938183e-01,  1.2563815675765133e+00,
    1.7253830848179779e+00,  2.2015137948783119e+00,  2.6160541527618602e+00,
    2.8996245093897053e+00,
};
#else
#define WEIDEMAN_LENGTH 3.76060309f
constant float weideman_terms[] = {
    -1.47427312e-8f, -1.48719132e-7f, 7.42341600e-8f, 9.52091512e-7f, -6.51243416e-8f,
    -6.45111761e-6f, -5.11116944e-6f, 4.14575172e-5f, 9.81458181e-5f, -1.61130097e-4f,
    -1.19282101e-3f, -1.73072410e-3f, 6.02611020e-3f, 4.29842839e-2f, 1.45751576e-1f,
    3.57041256e-1f,  7.00801331e-1f,  1.15206341f,    1.62320813f,    1.98530098f,
};
#endif

/* erfc of whichever of `a` and its negative lies on the right. */
NOINLINE number erfc_on_the_right(number a)
{
    const pair z = narrowed_to(number_if(a.m.x < 0, negative(a), a), 60);
    const pair r = pair_quotient(pair_of(1, 0), pair_of(WEIDEMAN_LENGTH + z.x, z.y));
    const pair t = pair_product(pair_of(WEIDEMAN_LENGTH - z.x, -z.y), r);
    pair series = pair_of(0, 0);
    for (int i = 0; i < sizeof weideman_terms / sizeof(scalar); i++)
        series = pair_step(series, t, 2 * weideman_terms[i]);
    const pair scaled = pair_product(pair_step(series, r, MATH(2_SQRTPI) / 2), r);

    const pair exponent = pair_of((z.y - z.x) * (z.y + z.x), -2 * z.x * z.y);
    return number_if(pair_norm(z) <= MAX_ERF * MAX_ERF,
                     product(exp_of(exponent), rescaled(scaled, 0)),
                     unresolved(exponent.x * MATH(LOG2E) - log2_modulus(a) - 1));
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
    pair series = pair_of(0, 0);
    UNROLL
    for (int k = BY_PRECISION(4, 11); k >= 0; k--)
        series = pair_step(pair_scaled(series, RATIO(-1, k + 1)), t, RATIO(1, 2 * k + 1));
    const number near = product(a, rescaled(pair_scaled(series, MATH(2_SQRTPI)), 0));

    const number right = difference(ONE, erfc_on_the_right(a));
    return number_if(pair_norm(z) < 0.15f, near, number_if(a.m.x < 0, negative(right), right));
}
