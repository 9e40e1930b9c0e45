/*
 * The few real functions that all complex ones are made of. Each reduces its argument and sums a
 * Taylor series to the last bit. Unlike the drivers' own they have no branches, so they
 * compile quickly, fill vectors and agree on every device.
 */

/* A point of the plane. */
typedef struct {
    real x, y;
} pair;

INLINE pair pair_of(real x, real y)
{
    return (pair){x, y};
}

INLINE pair pair_if(mask condition, pair a, pair b)
{
    return pair_of(condition ? a.x : b.x, condition ? a.y : b.y);
}

INLINE pair pair_sum(pair a, pair b)
{
    return pair_of(a.x + b.x, a.y + b.y);
}

INLINE pair pair_difference(pair a, pair b)
{
    return pair_of(a.x - b.x, a.y - b.y);
}

INLINE pair pair_scaled(pair a, real factor)
{
    return pair_of(a.x * factor, a.y * factor);
}

INLINE pair pair_product(pair a, pair b)
{
    return pair_of(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

/* a b + c: a step of Horner's rule. */
INLINE pair pair_step(pair a, pair b, real c)
{
    return pair_of(a.x * b.x + (c - a.y * b.y), a.x * b.y + a.y * b.x);
}

INLINE real pair_norm(pair a)
{
    return a.x * a.x + a.y * a.y;
}

INLINE pair pair_quotient(pair a, pair b)
{
    const pair top = pair_product(a, pair_of(b.x, -b.y));
    return pair_of(top.x / pair_norm(b), top.y / pair_norm(b));
}

#if DOUBLES
/* The sum of t^k / (2k + 1), for k below `count`. */
INLINE real odd_series(real t, int count)
{
    real total = 0;
    UNROLL
    for (int k = count - 1; k >= 0; k--)
        total = total * t + RATIO(1, 2 * k + 1);
    return total;
}

/* The sum of t^k / (2k + first)!, for k below `count`; `first` is 0 or 1. */
INLINE real factorial_series(real t, int first, int count)
{
    real total = 1;
    UNROLL
    for (int n = first + 2 * count - 2; n > first; n -= 2)
        total = total * (t * RATIO(1, n * (n - 1))) + 1;
    return total;
}
#endif

/* log2(1 + f), where 1 + f lies between the roots of 1/2 and 2. */
INLINE real log2_near_one(real f)
{
    const real s = f / (2 + f);
    const real t = s * s;
    return 2 * MATH(LOG2E) * s *
           BY_PRECISION((1 + t * (1.0f / 3 + t * (1.0f / 5 + t * (1.0f / 7)))), odd_series(t, 10));
}

/* log2(x 2^e), for a normal x > 0 below 2^126. */
INLINE real log2_scaled(real x, real e)
{
    const real k = exponent_of(x * MATH(SQRT2));
    return (k + e) + log2_near_one(x * power_of_two(-k) - 1);
}

INLINE real log2_of(real x)
{
    return log2_scaled(x, 0);
}

/* log(1 + t), for t >= 0. The second term makes up for rounding the sum. */
INLINE real log1p_of(real t)
{
    const real sum = 1 + t;
    return MATH(LN2) * log2_of(sum) + (t - (sum - 1)) / sum;
}

/* Splits x into k log 2 + rest. */
INLINE real doublings_in(real x, real *rest)
{
    const real k = rint(x * MATH(LOG2E));
    *rest = fused(k, BY_PRECISION(0x1.05c61p-29f, -0x1.abc9e3b39803fp-56), fused(k, -MATH(LN2), x));
    return k;
}

/* (cosh r, sinh r), for |r| up to log(2) / 2. */
INLINE pair hyperbolic_near_zero(real r)
{
    const real t = r * r;
#if DOUBLES
    return pair_of(factorial_series(t, 0, 7), r * factorial_series(t, 1, 7));
#else
    return pair_of(1 + t * (1.0f / 2 + t * (1.0f / 24 + t * (1.0f / 720))),
                   r + r * t * (1.0f / 6 + t * (1.0f / 120 + t * (1.0f / 5040))));
#endif
}

INLINE real exp_near_zero(real r)
{
    const pair h = hyperbolic_near_zero(r);
    return h.x + h.y;
}

/* The point of the unit circle at whole quarter turns and r more radians, with |r| up to pi / 4. */
INLINE pair turned(real quarters, real r)
{
    const real t = r * r;
#if DOUBLES
    const real c = factorial_series(-t, 0, 9);
    const real s = r * factorial_series(-t, 1, 8);
#else
    const real c = 1 + t * (-1.0f / 2 + t * (1.0f / 24 + t * (-1.0f / 720 + t * (1.0f / 40320))));
    const real s =
        r + r * t * (-1.0f / 6 + t * (1.0f / 120 + t * (-1.0f / 5040 + t * (1.0f / 362880))));
#endif
    const mask k = low_bits(quarters);
    const pair near = pair_if((k & 1) != 0, pair_of(-s, c), pair_of(c, s));
    const mask is_opposite = k << BY_PRECISION(30, 62);
    return pair_of(negated_if(is_opposite, near.x), negated_if(is_opposite, near.y));
}

/* (cos x, sin x), for |x| up to a million, or 1e15 in doubles. */
INLINE pair circular(real x)
{
    const real k = rint(x * MATH(2_PI));
    const real r =
        fused(k, BY_PRECISION(0x1.777a5cp-25f, -0x1.1a62633145c07p-54), fused(k, -MATH(PI_2), x));
    return turned(k, fused(k, BY_PRECISION(0x1.ee59dap-50f, 0x1.f1976b7ed8fbcp-110), r));
}

/* (cos pi x, sin pi x), exact on the axes. */
INLINE pair circular_pi(real x)
{
    const real k = rint(2 * x);
    return turned(k, MATH(PI) * (x - 0.5f * k));
}

/* The angle of a point other than 0, over pi: above -1 and up to 1. Zeros count as positive. */
INLINE real angle_over_pi(pair p)
{
    const mask is_steep = fabs(p.y) > fabs(p.x);
    const real small = is_steep ? fabs(p.x) : fabs(p.y);
    const real large = is_steep ? fabs(p.y) : fabs(p.x);
    const mask is_diagonal = small > (MATH(SQRT2) - 1) * large;
    const real u = (is_diagonal ? small - large : small) / (is_diagonal ? small + large : large);
    const real t = u * u;
#if DOUBLES
    real angle = M_1_PI * u * odd_series(-t, 20);
#else
    const real tail = 1.0f / 9 + t * (-1.0f / 11 + t * (1.0f / 13 + t * (-1.0f / 15)));
    real angle =
        MATH(1_PI) * u * (1 + t * (-1.0f / 3 + t * (1.0f / 5 + t * (-1.0f / 7 + t * tail))));
#endif
    angle = is_diagonal ? angle + 0.25f : angle;
    angle = is_steep ? 0.5f - angle : angle;
    return negated_if(p.y < 0, p.x < 0 ? 1 - angle : angle);
}
