/* Colours, for as many pixels as a `real` has lanes. */

typedef struct {
    real r, g, b;
} colour;

INLINE colour colour_of(real r, real g, real b)
{
    return (colour){r, g, b};
}

INLINE colour dimmed(colour c, real factor)
{
    return colour_of(c.r * factor, c.g * factor, c.b * factor);
}

INLINE colour blended(colour c, colour other, real fraction)
{
    return colour_of(c.r + (other.r - c.r) * fraction, c.g + (other.g - c.g) * fraction,
                     c.b + (other.b - c.b) * fraction);
}

/* sRGB's curve, to 1e-5: its power is nearly a polynomial in the fourth root. */
INLINE real srgb_of(real light)
{
    const real u = sqrt(sqrt(light));
    const real high = -0.567404057f + u * (0.280982097f - u * 0.0653834069f);
    const real curve = -0.0614829116f + u * (0.163491912f + u * (1.24979119f + u * high));
    return within(light > 0.0031308f ? curve : 12.92f * light, 0, 1);
}
