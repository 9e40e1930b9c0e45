/* Pictures of the steps on the way, each brought back to the size and the geometry of the image. */
#include "device/prelude.cl"

#define WIDTH 1
#include "iris/grid.cl"
#include "iris/oval.cl"
#include "iris/paint.cl"

typedef struct {
    long picture_stride;
    int columns, rows;
    int stride, width, height; /* of the step's own image */
    int first_row;             /* of the part of it that is shown */
    int level;
    int value;          /* a threshold or a label; negative for none */
    oval pupil, limbus; /* drawn on top */
    oval guess;         /* of a strip, */
    float first, step;  /* with the distance of its first place, and the logarithm of its factor */
    float roll;         /* by which its rays are turned */
} stage;

INLINE long place_on_level(stage s, int x, int y)
{
    return (long)(s.first_row + min(y >> s.level, s.height - 1)) * s.stride +
           min(x >> s.level, s.width - 1);
}

INLINE void put_stage(global uchar *picture, stage s, int x, int y, float3 colour)
{
    put_colour(picture, s.picture_stride, x, y,
               with_circles(colour, (float2)(x, y), s.pupil, s.limbus));
}

/* With a threshold, white where a byte is above it. */
KERNEL show_level(global const uchar *bytes, stage s, global uchar *picture)
{
    EACH_PLACE (x, y, s.columns, s.rows, 1) {
        const int byte = bytes[place_on_level(s, x, y)];
        put_stage(picture, s, x, y, s.value < 0 ? byte / 255.0f : byte > s.value);
    }
}

/* Each object in a colour of its own; with a label, that one white and the others dark. */
KERNEL show_objects(global const uint *labels, stage s, global uchar *picture)
{
    EACH_PLACE (x, y, s.columns, s.rows, 1) {
        const uint label = labels[place_on_level(s, x, y)];
        const float hue = label * 0x9e3779b9U * 0x1p-31f;
        float3 colour = 0.6f + 0.4f * cospi(hue + (float3)(0, 2, 4) / 3);
        if (s.value >= 0)
            colour = label == s.value ? 0.9f : 0.25f;
        put_stage(picture, s, x, y, label ? colour : 0);
    }
}

/* A strip of kurtosis; with a threshold, only its arcs. Dark blue where the strip does not reach.
 */
KERNEL show_strip(global const uchar *strips, stage s, global uchar *picture)
{
    EACH_PLACE (x, y, s.columns, s.rows, 1) {
        const float2 offset = (float2)(x - s.guess.x, y - s.guess.y);
        const float radius = oval_radius(s.guess, normalize(offset));
        const float place = log(length(offset) / (radius * s.first)) / s.step + 0.5f;
        const int ray = ((atan2pi(offset.x, -offset.y) - s.roll / M_PI_F) / 2 + 1) * s.height;
        float3 colour = (float3)(0.05f, 0.05f, 0.2f);
        if (place >= 0 && place < s.width) {
            const int byte = strips[(s.first_row + ray % s.height) * s.stride + (int)place];
            colour = s.value < 0 ? byte / 255.0f : 0.8f * IS_ARC(byte);
        }
        put_stage(picture, s, x, y, colour);
    }
}
