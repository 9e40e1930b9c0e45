/*
 * The last pass of rendering: applies ambient occlusion, composites over the background, and
 * encodes as sRGB. The host defines the picture's TYPE and CHANNELS.
 */
#include "device/prelude.cl"
#include "parallel/cursor.cl"

#define IS_LONG 0
#include "expr/lanes.cl"

#include "expr/pixels.cl"
#include "render/colour.cl"

/* As in lib/render/raster.c: the neighbours that are asked, each with the one opposite it. */
#define PROBES 32

typedef struct {
    int offset;
    float distance;
} probe;

/* The sine of the angle up to a neighbour. */
INLINE real elevation(real rise, float distance)
{
    return rise / sqrt(rise * rise + distance * distance);
}

/*
 * From 0 on a plane or a bulge, however it slopes, to 1 at the bottom of a well. What stands far
 * above counts for less, since light gets in behind it.
 */
INLINE real ambient_occlusion(global const float *height_map, constant probe *probes)
{
    const real here = LOAD(float, height_map);
    const float fading = 0.15f / (probes[PROBES - 1].distance * probes[PROBES - 1].distance);
    real sum = 0;
    for (int k = 0; k < PROBES; k++) {
        const real a = LOAD(float, height_map + probes[k].offset) - here;
        const real b = LOAD(float, height_map - probes[k].offset) - here;
        const real higher = greater(a, b);
        const real both = elevation(a, probes[k].distance) + elevation(b, probes[k].distance);
        sum += greater(both - 0.05f, 0) / (1 + fading * higher * higher);
    }
    return sum / (2 * PROBES);
}

KERNEL composite(global const uchar *light, form light_form, global const float *height_map,
                 long height_map_start, long relief_stride, constant probe *probes,
                 float4 background, global uchar *picture, form f, int width, int height)
{
    EACH_ENTRY (c, height, (width + WIDTH - 1) / WIDTH) {
        const pixels p =
            load_pixels(light + c.row * light_form.stride, c.column, F32, 4, light_form);
        real shade = 1;
        if (any(p.alpha > 0)) {
            const long at = height_map_start + c.row * relief_stride + c.column * WIDTH;
            shade = greater(1 - 1.5f * ambient_occlusion(height_map + at, probes), 0.25f);
        }
        const real alpha = lesser(p.alpha, 1);
        const real behind = (1 - alpha) * background.w;
        const real cover = CHANNELS == 4 ? greater(alpha + behind, FLT_MIN) : 1;
        const pixels result =
            pixels_of(srgb_of((shade * p.r + behind * background.x) / cover),
                      srgb_of((shade * p.g + behind * background.y) / cover),
                      srgb_of((shade * p.b + behind * background.z) / cover), alpha + behind);
        store_pixels(picture + c.row * f.stride, c.column, TYPE, CHANNELS, f, result);
    }
}
