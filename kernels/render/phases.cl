/* The colour of each phase in a list of complex numbers. The host defines SCHEME. */
#include "device/prelude.cl"

#define NEEDS COMPLEX
#define IS_LONG 0
#include "expr/language.cl"
#include "expr/pixels.cl"

#include "render/schemes.cl"

/* A modulus just below 1 is where every scheme is at its brightest. */
KERNEL colour_phases(global const float *values, form in, global uchar *colours, form out)
{
    const span block = group_range((in.samples / 2 + WIDTH - 1) / WIDTH, GROUP);
    for (long vector = block.begin + get_local_id(0); vector < block.end; vector += GROUP) {
        const pixels parts = load_pixels(values, vector, F32, 2, in);
        const pair m = widened(pair_of(parts.r, parts.alpha)).m;
        const number w = widened(pair_scaled(m, 0.9999f * rsqrt(pair_norm(m))));
        const colour c = colour_for(w, (picture){0});
        store_pixels(colours, vector, U8, 3, out, pixels_of(c.r, c.g, c.b, 1));
    }
}
