/*
 * Lambert's W: a first guess on the right branch, then Halley's iteration, as in Corless, Gonnet,
 * Hare, Jeffrey and Knuth, "On the Lambert W Function".
 */

/* Of the logarithm of z, and of the number of the branch. */
#define MAX_LAMBERT_LOG 1e4f
#define LAST_BRANCH 1000

/* The series in p = sqrt(2 (e z + 1)) around the point -1/e, where two branches meet. */
INLINE pair lambert_branch_series(pair p)
{
    pair w = pair_step(pair_of(RATIO(-43, 540), 0), p, RATIO(11, 72));
    return pair_step(pair_step(pair_step(w, p, RATIO(-1, 3)), p, 1), p, -1);
}

/* The same for the principal branch, as a quotient that is a fair guess out to |z| = 3. */
INLINE pair lambert_branch_guess(pair p)
{
    const pair rise = pair_quotient(p, pair_step(p, pair_of(0.3f, 0), 1));
    return pair_of(rise.x - 1, rise.y);
}

/* L - log L + log L / L, where L is the logarithm of z on the same branch. */
INLINE pair lambert_asymptotic(pair l)
{
    const pair log_l = log_of(widened(l));
    return pair_sum(pair_difference(l, log_l), pair_quotient(log_l, l));
}

/* A step towards the root of w - z exp(-w). */
INLINE pair halley_step(number z, pair w)
{
    const pair miss = pair_difference(w, narrowed(product(z, exp_of(pair_scaled(w, -1)))));
    const pair slope = pair_of(w.x + 1, w.y);
    const pair bend =
        pair_quotient(pair_product(pair_of(w.x + 2, w.y), miss), pair_scaled(slope, 2));
    return pair_quotient(miss, pair_difference(slope, bend));
}

NOINLINE number complex_lambert(number a, real branch)
{
    const pair z = narrowed_to(a, 20);
    const mask is_principal = branch == 0;
    const mask is_second = a.m.y < 0 ? branch == 1 : branch == -1; /* which meets the principal */

    const pair log_z = log_of(a);
    const pair gap = pair_of((z.x + BY_PRECISION(0x1.78b564p-2f, 0x1.78b56362cef38p-2)) -
                                 BY_PRECISION(0x1.3a621ap-27f, 0x1.ca8a4270fadf5p-57),
                             z.y);
    const pair p = pair_root(pair_scaled(gap, 2 * MATH(E)));
    const pair series = lambert_branch_series(pair_if(is_second, pair_scaled(p, -1), p));
    pair w = lambert_asymptotic(pair_of(log_z.x, log_z.y + 2 * MATH(PI) * branch));
    w = pair_if(is_principal & (pair_norm(gap) < 9), lambert_branch_guess(p), w);
    w = pair_if(is_second & (pair_norm(gap) < 0.05f), series, w);

    /* Two steps reach a float's precision and three a double's; one more shows that they did. */
    pair step;
    for (int i = 0; i < BY_PRECISION(3, 4); i++) {
        step = halley_step(a, w);
        w = pair_difference(w, step);
    }
    const mask is_found = pair_norm(step) <= 1e-7f * pair_norm(w) + 1e-12f;
    const mask is_at_branch_point =
        (is_principal | is_second) & (pair_norm(p) < BY_PRECISION(0.01f, 1e-5));
    const mask is_valid = (branch == rint(branch)) & (fabs(branch) <= LAST_BRANCH);
    const mask is_in_range = (is_found | is_at_branch_point) & (fabs(log_z.x) <= MAX_LAMBERT_LOG);
    number result =
        number_if(is_in_range, widened(pair_if(is_at_branch_point, series, w)), UNDEFINED);
    result = number_if(isinf(a.e), complex_log(a), result);
    return number_if(is_principal, unless_tiny(a, result), number_if(is_valid, result, UNDEFINED));
}
