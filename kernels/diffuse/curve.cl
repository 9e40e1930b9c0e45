/* What the tensors of images and of volumes share. Include solve/plane.cl first. */

/* A piecewise linear function. `slopes` has those of the seven pieces, then the first value. */
INLINE vector curve_at(real8 knots, real8 slopes, vector x)
{
    vector value = slopes.s7;
    UNROLL
    for (int piece = 0; piece < 7; piece++) {
        const vector above = x > knots.s0 ? x - knots.s0 : 0;
        value += slopes.s0 * (x < knots.s1 ? above : knots.s1 - knots.s0);
        knots = knots.s12345670;
        slopes = slopes.s12345670;
    }
    return value;
}

/* The fraction linear.x of the diffusion ignores edges, unless J's trace exceeds 1 / linear.y. */
INLINE vector linear_fraction(real2 linear, vector trace)
{
    const vector steepness = trace * linear.y;
    const vector squared = steepness * steepness;
    return linear.x / (1 + squared * squared);
}
