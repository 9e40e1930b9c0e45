/*
 * Spherical harmonics: orthonormal, with the Condon-Shortley phase. For m >= 0,
 *
 *   Y(l, m) = p(cos theta) w^m,  where w = sin theta e^(i phi)
 *
 * and p is a polynomial. Neither factor nor its derivative is singular at a pole, and each has an
 * exponent of its own, since one is huge where the other is tiny.
 */

/* Points of one circle of latitude, and the direction in which derivatives are taken. */
typedef struct {
    float theta, cosine, sine;
    float gap; /* 1 - |cos theta|, to full precision */
    real phi;
    pair turn; /* e^(i phi) */
    float theta_derivative, phi_derivative;
} direction;

/*
 * p and its derivative, each times 2^-z. The normalised recurrence over the degree carries the step
 * from one polynomial to the next, divided by the gap, and so loses nothing near the poles.
 */
INLINE float3 legendre_factor(int l, int m, const direction *at)
{
    float square = (2 * m + 1) / (4 * M_PI_F);
    for (int k = 1; k <= m; k++)
        square -= square / (2 * k);
    float value = m % 2 ? -sqrt(square) : sqrt(square);
    float step = 0;
    float exponent = 0;
    for (int k = m + 1; k <= l; k++) {
        const bool is_large = fabs(value) + fabs(step) > 0x1p40f;
        const float growth = sqrt((float)((2 * k + 1) * (k + m)) / ((2 * k - 1) * (k - m))) *
                             (is_large ? 0x1p-40f : 1);
        step = ((k - m - 1) * step - (2 * k - 1) * value) / (k + m);
        value = growth * fma(at->gap, step, value);
        step *= growth;
        exponent += is_large ? 40 : 0;
    }
    const float derivative = (l - m) * (value - step) / (2 - at->gap);
    if (at->cosine >= 0)
        return (float3)(value, derivative, exponent);
    return (l - m) % 2 ? (float3)(-value, derivative, exponent)
                       : (float3)(value, -derivative, exponent);
}

/* The harmonic or its derivative, complex or real. The host has checked the degree and the order.
 */
NOINLINE number harmonic(number degree, number order, const direction *at, bool is_derivative,
                         bool is_real)
{
    const int signed_m = whole(narrowed(order).x);
    const int m = abs(signed_m);
    const float3 p = legendre_factor(whole(narrowed(degree).x), m, at);

    /* What multiplies w^(m - 1), or 1 if m is 0. */
    const pair w = m ? pair_scaled(at->turn, at->sine) : pair_of(1, 0);
    pair factor = pair_scaled(w, is_derivative ? -at->sine * at->theta_derivative * p.y : p.x);
    if (is_derivative) {
        const pair change =
            pair_of(at->cosine * at->theta_derivative, at->sine * at->phi_derivative);
        factor = pair_sum(factor, pair_scaled(pair_product(at->turn, change), m * p.x));
    }
    if (m % 2 && (is_real || signed_m < 0))
        factor = pair_scaled(factor, -1);
    if (m && is_real)
        factor = pair_scaled(factor, M_SQRT2_F);

    const number y = product(normalised(factor, p.z), whole_power(widened(w), max(m - 1, 0)));
    if (is_real)
        return signed_m < 0 ? imaginary_part(y) : real_part(y);
    return signed_m < 0 ? conjugate(y) : y;
}
