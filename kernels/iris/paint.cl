/* Drawing on pictures of 8-bit RGB, one pixel at a time. Colours run from 0 to 1. */

#define PUPIL_COLOUR ((float3)(1.0f, 0.75f, 0.1f))
#define LIMBUS_COLOUR ((float3)(0.1f, 0.9f, 1.0f))
#define OPEN_COLOUR ((float3)(0.1f, 1.0f, 0.3f))
#define PARTIAL_COLOUR ((float3)(1.0f, 0.2f, 0.8f))

INLINE float3 with_line(float3 colour, float off_line, float line_width, float3 ink)
{
    return mix(colour, ink, clamp(line_width / 2 + 0.5f - fabs(off_line), 0.0f, 1.0f));
}

INLINE float3 with_circle(float3 colour, float2 at, oval o, float line_width, float3 ink)
{
    const float off_line = distance(at, (float2)(o.x, o.y)) - o.r;
    return o.r > 0 ? with_line(colour, off_line, line_width, ink) : colour;
}

/* A radius of 0 leaves that circle out. */
INLINE float3 with_circles(float3 colour, float2 at, oval pupil, oval limbus)
{
    const float line_width = 1 + fmax(limbus.r / 150, pupil.r / 60);
    colour = with_circle(colour, at, pupil, line_width, PUPIL_COLOUR);
    return with_circle(colour, at, limbus, line_width, LIMBUS_COLOUR);
}

INLINE void put_colour(global uchar *picture, long stride, int x, int y, float3 colour)
{
    vstore3(convert_uchar3(fmin(fmax(colour, 0), 1) * 255 + 0.5f), x, picture + y * stride);
}
