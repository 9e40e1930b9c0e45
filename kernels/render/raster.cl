/*
 * The rasteriser. A group draws one tile, with its depth buffer in local memory and eight samples
 * in each pixel. It finds the nearest triangle at each sample, and shades that. Translucent layers
 * are drawn by depth peeling.
 */
#include "device/prelude.cl"
#include "render/buffers.cl"
#include "render/triples.cl"

/* Two triangles must round the edge that they share alike, or samples would slip between them. */
#pragma OPENCL FP_CONTRACT OFF

#define PIXELS (TILE * TILE)
#define OWN_PIXELS (PIXELS / GROUP)

/* No two share a column or a row, so edges near either direction get eight shades. */
#define SAMPLES_X ((float8)(1, 3, 5, 7, 9, 11, 13, 15) / 16)
#define SAMPLES_Y ((float8)(7, 13, 1, 9, 15, 3, 11, 5) / 16)

#define AT(type, vector, lane) (((type *)&(vector))[lane])

/* Twice the signed area between an edge and a point. */
#define EDGE(from, to, x_, y_) (((from).x - x_) * ((to).y - y_) - ((from).y - y_) * ((to).x - x_))

typedef struct {
    local float8 *heights;  /* of the nearest triangle so far; 0 where there is none */
    local uint8 *numbers;   /* which that is. Of several as near, the last */
    local float8 *ceilings; /* what is higher has been drawn */
} buffers;

/* At each sample of a pixel; 0 where the triangle does not cover it. */
INLINE float8 heights_in(corners t, int column, int row)
{
    const float8 x = column + SAMPLES_X;
    const float8 y = row + SAMPLES_Y;
    const float8 a = EDGE(t.b, t.c, x, y);
    const float8 b = EDGE(t.c, t.a, x, y);
    const float8 c = EDGE(t.a, t.b, x, y);
    const int8 covers = ((a >= 0) & (b >= 0) & (c >= 0)) ^ ((a <= 0) & (b <= 0) & (c <= 0));
    return covers ? (a * t.a.z + b * t.b.z + c * t.c.z) / (a + b + c) : 0;
}

#if STRIPS

#define PASSES 1

INLINE void depth_test(buffers b, int pixel, float8 height, uint number, int pass)
{
    const float8 known = b.heights[pixel];
    const int8 wins = (height < b.ceilings[pixel]) &
                      ((height > known) | ((height == known) & (number > b.numbers[pixel])));
    b.heights[pixel] = wins ? height : known;
    b.numbers[pixel] = wins ? number : b.numbers[pixel];
}

#else

/* A height and a number do not fit one atomic, so a second pass finds the winning triangle.
 */
#define PASSES 2

INLINE void depth_test(buffers b, int pixel, float8 height, uint number, int pass)
{
    UNROLL
    for (int k = 0; k < 8; k++) {
        const float own = AT(float, height, k);
        if (own > 0 && own < AT(local float, b.ceilings[pixel], k)) {
            if (pass == 0)
                atomic_max(&AT(local int, b.heights[pixel], k), as_int(own));
            else if (own == AT(local float, b.heights[pixel], k))
                atomic_max(&AT(local uint, b.numbers[pixel], k), number);
        }
    }
}

#endif

INLINE void rasterise(buffers b, corners t, uint number, int2 origin, int pass)
{
    const int4 box = pixels_around(t, (int4)(origin, origin + (TILE - 1)));
    for (int y = box.y; y <= box.w; y++)
        for (int x = box.x; x <= box.z; x++)
            depth_test(b, (y - origin.y) * TILE + (x - origin.x), heights_in(t, x, y), number,
                       pass);
}

INLINE float positive(float x)
{
    return x > 0 ? x : 0;
}

INLINE float3 colour_in(uint4 look)
{
    return convert_float3((uint3)(look.w, look.w >> 8, look.w >> 16) & 255);
}

/*
 * A key light from the upper left, a fill from the right, the sky, and one highlight, all of which
 * move with the camera. The result is linear light, already multiplied by the opacity.
 */
INLINE float4 lit(float3 srgb, float3 normal, float opacity)
{
    const float3 albedo = srgb * (0.0125f + srgb * (0.6822f + srgb * 0.3053f));
    const float key = positive(inner(normal, (float3)(-0.42f, 0.56f, 0.714f)));
    const float fill = positive(inner(normal, (float3)(0.75f, -0.1f, 0.654f)));
    const float sky = 0.15f + 0.06f * normal.y + 0.12f * positive(normal.z);

    float gloss = positive(inner(normal, (float3)(-0.2268f, 0.3024f, 0.9258f)));
    gloss *= gloss;
    gloss *= gloss;
    gloss *= gloss;
    const float sheen = gloss * gloss;
    const float shine = 0.035f * sheen + 0.33f * (sheen * sheen) * (sheen * sheen) * sheen;

    /* A film seen at a slant is thicker. */
    const float slant = 1 - positive(normal.z);
    const float alpha = opacity + (1 - opacity) * 0.75f * slant * slant * slant;
    const float glare = (1 - alpha) * shine;
    const float3 light = albedo * (sky + 0.72f * key + 0.17f * fill);
    return (float4)(alpha * (light + shine) + glare, alpha + glare);
}

/* The back of a surface is lit like a front, but darker. */
INLINE float4 shade(global const float4 *places, global const uint4 *attributes, uint4 triangle,
                    float x, float y)
{
    const corners t = corners_of(places, triangle);
    const uint4 a = attributes[triangle.x];
    const uint4 b = attributes[triangle.y];
    const uint4 c = attributes[triangle.z];
    const float3 areas = (float3)(EDGE(t.b, t.c, x, y), EDGE(t.c, t.a, x, y), EDGE(t.a, t.b, x, y));
    const float area = areas.x + areas.y + areas.z;
    const float3 w = areas / area;

    const float3 flat = outer(t.c.xyz - t.a.xyz, t.b.xyz - t.a.xyz) * (float3)(1, -1, 1);
    const float3 smooth = w.x * as_float3(a.xyz) + w.y * as_float3(b.xyz) + w.z * as_float3(c.xyz);
    const float3 outward = unit(triangle.w || inner(smooth, smooth) < 1e-6f ? flat : smooth);
    const bool is_back = area > 0 && outward.z < 0;
    const float3 colour = w.x * colour_in(a) + w.y * colour_in(b) + w.z * colour_in(c);
    return lit(colour * (is_back ? 0.75f / 255 : 1.0f / 255), is_back ? -outward : outward, t.a.w);
}

typedef struct {
    float4 light;  /* summed over the samples, with its alpha */
    float8 clear;  /* how much of what lies behind still shows */
    float nearest; /* height */
} pixel;

/* Adds the layer in the buffers to a pixel. Returns whether another could show behind it. */
INLINE bool add_layer(pixel *p, buffers b, int index, int2 at, global const float4 *places,
                      global const uint4 *attributes, global const uint4 *triangles)
{
    const float8 heights = b.heights[index];
    const uint8 numbers = b.numbers[index];
    const float8 xs = at.x + SAMPLES_X;
    const float8 ys = at.y + SAMPLES_Y;
    uint shaded = UINT_MAX;
    float4 light = 0;
    for (int k = 0; k < 8; k++) {
        const float height = AT(float, heights, k);
        if (height == 0)
            continue;
        if (AT(uint, numbers, k) != shaded) {
            shaded = AT(uint, numbers, k);
            light =
                shade(places, attributes, triangles[shaded], AT(float, xs, k), AT(float, ys, k));
        }
        p->light += AT(float, p->clear, k) * light;
        AT(float, p->clear, k) *= 1 - light.w;
        p->nearest = height > p->nearest ? height : p->nearest;
    }
    /* A little lower, since a sample on an edge is in both its triangles. */
    const float8 ceilings = p->clear > 0.002f ? heights * (1 - 0x1p-19f) : 0;
    b.ceilings[index] = ceilings;
    return any(ceilings > 0);
}

/* `height_map` gets the nearest heights. It has a margin, so its top left pixel is at
 * `height_map_start`.
 */
KERNEL draw(global const float4 *places, global const uint4 *attributes,
            global const uint4 *triangles, global const uint *firsts, global const uint *bins,
            canvas c, int first_tile, global float4 *light, long light_stride,
            global float *height_map, long height_map_start, long relief_stride)
{
    local float8 heights[PIXELS];
    local uint8 numbers[PIXELS];
    local float8 ceilings[PIXELS];
    local int deepest;
    const buffers b = {heights, numbers, ceilings};
    const int item = get_local_id(0);
    const int tile = first_tile + get_group_id(0);
    const int2 origin = TILE * (int2)(tile % c.tiles_across, tile / c.tiles_across);
    const long begin = firsts[tile];
    const long end = firsts[tile + 1];

    pixel own[OWN_PIXELS];
    for (int i = 0; i < OWN_PIXELS; i++) {
        own[i] = (pixel){(float4)0, (float8)1, 0};
        ceilings[i * GROUP + item] = INFINITY;
    }
    if (item == 0)
        deepest = begin < end ? 0 : -1;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int layer = 0; layer <= deepest && layer < c.layers; layer++) {
        for (int i = item; i < PIXELS; i += GROUP) {
            heights[i] = 0;
            numbers[i] = 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int pass = 0; pass < PASSES; pass++) {
            for (long i = begin + item; i < end; i += GROUP)
                rasterise(b, corners_of(places, triangles[bins[i]]), bins[i], origin, pass);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        bool goes_on = false;
        for (int i = 0; i < OWN_PIXELS; i++) {
            const int index = i * GROUP + item;
            const int2 at = origin + (int2)(index % TILE, index / TILE);
            goes_on |= add_layer(&own[i], b, index, at, places, attributes, triangles);
        }
        if (goes_on)
            atomic_max(&deepest, layer + 1);
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    for (int i = 0; i < OWN_PIXELS; i++) {
        const int index = i * GROUP + item;
        const int2 at = origin + (int2)(index % TILE, index / TILE);
        if (at.x < c.width && at.y < c.height) {
            light[at.y * light_stride + at.x] = own[i].light / 8;
            height_map[height_map_start + at.y * relief_stride + at.x] = own[i].nearest;
        }
    }
}
