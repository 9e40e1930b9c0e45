/*
 * The rasteriser's vertex and triangle buffers, in screen space.
 *
 *   places      x and y in pixels from the top left corner; the height towards the viewer, which
 *               is above 0; and the opacity
 *   attributes  the bits of the normal, with y up; and the colour, red in the low byte
 *   triangles   three vertices; and whether to shade it flat
 *
 * The picture is cut into square tiles, and each has a bin of the triangles that may touch it.
 */

/* As in lib/render/raster.c. */
#define TILE 16

typedef struct {
    int width, height;
    int tiles_across;
    int layers; /* the most surfaces that a ray goes through */
} canvas;

typedef struct {
    float4 a, b, c;
} corners;

INLINE corners corners_of(global const float4 *places, uint4 triangle)
{
    return (corners){places[triangle.x], places[triangle.y], places[triangle.z]};
}

/* The pixels around a triangle: the first column and row, then the last, all within `limits`. */
INLINE int4 pixels_around(corners t, int4 limits)
{
    const float4 a = (float4)(t.a.xy, -t.a.xy);
    const float4 b = (float4)(t.b.xy, -t.b.xy);
    const float4 c = (float4)(t.c.xy, -t.c.xy);
    const float4 bounds =
        convert_float4(limits) * (float4)(1, 1, -1, -1) - (float4)(0, 0, 0.5f, 0.5f);
    float4 minimum = a < b ? a : b;
    minimum = minimum < c ? minimum : c;
    minimum = minimum > bounds ? minimum : bounds;
    /* What lies wholly beyond the limits ends up with its first pixel after its last. */
    const float4 box = (float4)(minimum.xy, -minimum.zw);
    return convert_int4(box < -1 ? -1 : box + 1) - 1;
}
