/* Colours for complex numbers, in sRGB from 0 to 1. SCHEME chooses among them. */
#include "render/colour.cl"

/* As in lib/render/schemes.h. */
#define PERCEPTUAL 0
#define COLORBLIND 1
#define SPECTRUM 2
#define FIRE 3
#define PHASE 4
#define TILES 5
#define TEXTURE 6

/* The step lies just below a whole number, so that a function such as z/|z| does not speckle. */
INLINE real fraction_of(real x)
{
    return x - floor(x + 1e-5f);
}

INLINE real cube(real x)
{
    return x * x * x;
}

/* After Ottosson, "A perceptual color space for image processing". */
INLINE colour from_oklab(real lightness, real a, real b)
{
    const real l = cube(lightness + 0.3963377774f * a + 0.2158037573f * b);
    const real m = cube(lightness - 0.1055613458f * a - 0.0638541728f * b);
    const real s = cube(lightness - 0.0894841775f * a - 1.2914855480f * b);
    return colour_of(srgb_of(4.0767416621f * l - 3.3077115913f * m + 0.2309699292f * s),
                     srgb_of(-1.2684380046f * l + 2.6097574011f * m - 0.3413193965f * s),
                     srgb_of(-0.0041960863f * l - 0.7034186147f * m + 1.7076147010f * s));
}

/*
 * Takes a colour in OKLab towards black at zeros and white at poles, and steps down in lightness
 * at each doubling of the modulus. `level` is log2 |f|.
 */
INLINE colour shaded(real lightness, real a, real b, real level)
{
    const real square = level * level;
    const real fade = square / (level > 0 ? 1.1f * square + 70 : 1.4f * square + 18);
    const real pale = level > 0 ? fade : 0;
    const real step = 1 - 0.13f * (1 - pale) * (1 - fraction_of(level));
    const real kept = (1 - fade) * step;
    return from_oklab(lightness * kept + pale * step, a * kept, b * kept);
}

/* About the widest circle of hues that sRGB holds. It leans, since yellow is light and blue dark.
 */
INLINE colour perceptual(pair phase, real level)
{
    const pair hue = pair_product(phase, pair_of(0.8746f, 0.4848f));
    return shaded(0.73f - 0.065f * hue.x + 0.07f * hue.y, 0.028f + 0.158f * hue.x, 0.158f * hue.y,
                  level);
}

/* A circle of lightness against blue and yellow, which needs no sense of red and green. */
INLINE colour colorblind(pair phase, real level)
{
    return shaded(0.7f + 0.2f * phase.x + 0.11f * phase.y, -0.016f * phase.y, 0.15f * phase.y,
                  level);
}

/* Red, yellow, green, cyan, blue and magenta, a sixth of a turn apart. */
INLINE colour pure_hue(real turn)
{
    const real sixths = 6 * turn;
    return colour_of(within(fabs(sixths - 3) - 1, 0, 1), within(2 - fabs(sixths - 2), 0, 1),
                     within(2 - fabs(sixths - 4), 0, 1));
}

/* Black, red and yellow, half a turn apart. */
INLINE colour fire_hue(real turn)
{
    return colour_of(within(2 * turn, 0, 1), greater(2 * turn - 1, 0), 0);
}

typedef struct {
    global const float4 *texels;
    int width, height;
} picture;

/* The texel at or before a position that is counted in whole pictures, and the one after it. */
INLINE int2 neighbours(scalar position, int count, float *fraction)
{
    const float place = (position - floor(position)) * count - 0.5f;
    const int before = clamp(convert_int_sat(floor(place)), -1, count - 1);
    *fraction = place - before;
    return (int2)(before < 0 ? count - 1 : before, before + 1 < count ? before + 1 : 0);
}

/* The picture is centred on 0, reaches to 1 along its shorter side, and repeats. */
INLINE colour textured(pair w, picture t)
{
    const float half_side = 0.5f * min(t.width, t.height);
    const real across = 0.5f + w.x * (half_side / t.width);
    const real down = 0.5f - w.y * (half_side / t.height);
    colour c;
    for (int lane = 0; lane < WIDTH; lane++) {
        float right, lower;
        const int2 x = neighbours(((const scalar *)&across)[lane], t.width, &right);
        const int2 y = neighbours(((const scalar *)&down)[lane], t.height, &lower);
        global const float4 *above = t.texels + (long)y.s0 * t.width;
        global const float4 *below = t.texels + (long)y.s1 * t.width;
        const float4 texel =
            mix(mix(above[x.s0], above[x.s1], right), mix(below[x.s0], below[x.s1], right), lower);
        ((scalar *)&c.r)[lane] = texel.x;
        ((scalar *)&c.g)[lane] = texel.y;
        ((scalar *)&c.b)[lane] = texel.z;
    }
    return c;
}

INLINE colour finite_colour(number w, picture t)
{
    const real level = w.e + 0.5f * log2_of(pair_norm(w.m));
    const pair phase = pair_scaled(w.m, rsqrt(pair_norm(w.m)));
    const real turn = fraction_of(0.5f * angle_over_pi(w.m));
#if SCHEME == PERCEPTUAL
    return perceptual(phase, level);
#elif SCHEME == COLORBLIND
    return colorblind(phase, level);
#elif SCHEME == SPECTRUM
    return dimmed(pure_hue(turn), 0.6f + 0.4f * fraction_of(level));
#elif SCHEME == FIRE
    return blended(fire_hue(turn), colour_of(1, 1, 1), 0.35f * fraction_of(level));
#elif SCHEME == PHASE
    return pure_hue(turn);
#elif SCHEME == TILES
    /* Eighteen tiles to a turn and two to a doubling are within 1% of square. */
    return dimmed(pure_hue(turn), (0.75f + 0.25f * fraction_of(2 * level)) *
                                      (0.75f + 0.25f * fraction_of(18 * turn)));
#else
    return textured(narrowed_to(w, 100), t);
#endif
}

/* Beyond this many doublings from 1, rounding has left a number no phase. */
#define LAST_LEVEL 0x1p18f

/* Zero is black, infinity white, and NaN grey. A picture has its own colour for zero. */
INLINE colour colour_for(number w, picture t)
{
    const colour c = finite_colour(w, t);
    const mask is_nan = is_undefined(w);
    const mask is_special = is_nan | ((SCHEME == TEXTURE ? w.e : fabs(w.e)) > LAST_LEVEL);
    const real grey = is_nan ? 0.5f : truth(w.e > 0);
    return colour_of(is_special ? grey : c.r, is_special ? grey : c.g, is_special ? grey : c.b);
}
