/* The pictures of a segmented eye. The host defines SAMPLE and CHANNELS. */
#include "device/prelude.cl"

#define WIDTH 1
#include "iris/grid.cl"

#include "iris/eye.cl"
#include "iris/paint.cl"

typedef struct {
    long stride; /* of the input, in samples */
    long picture_stride;
    int width, height; /* of the input */
    int columns, rows; /* of the picture */
    int region[4];     /* the pyramid's: its left, top, width and height */
    float scale;       /* from a sample to a colour */
    eye eye;           /* in the input's coordinates. Its radii are 0 if there is none */
} scene;

INLINE bool is_usable(scene s, global const uchar *clear, float2 at)
{
    const oval limbus = s.eye.limbus;
    const float2 within = at - (float2)(s.region[0], s.region[1]) + 0.5f;
    if (!(fabs(at.x - limbus.x) < limbus.r && fabs(at.y - limbus.y) < limbus.r) || within.x < 0 ||
        within.y < 0 || within.x > s.region[2] || within.y > s.region[3] ||
        !is_exposed(s.eye, at.x, at.y))
        return false;
    const float2 place =
        (at - (float2)(limbus.x, limbus.y)) * (PATCH_RADIUS / limbus.r) + PATCH_SIDE / 2;
    const float2 fraction = place - floor(place);
    global const uchar *c = clear + (int)place.y * PATCH_STRIDE + (int)place.x;
    return mix(mix((float)c[0], (float)c[1], fraction.x),
               mix((float)c[PATCH_STRIDE], (float)c[PATCH_STRIDE + 1], fraction.x),
               fraction.y) > 0.5f;
}

KERNEL draw_mask(global const SAMPLE *image, scene s, global const uchar *clear, global uchar *mask)
{
    EACH_PLACE (x, y, s.columns, s.rows, 1)
        mask[y * s.picture_stride + x] = is_usable(s, clear, (float2)(x, y)) ? 255 : 0;
}

INLINE float3 colour_at(global const SAMPLE *image, scene s, int x, int y)
{
    global const SAMPLE *pixel = image + y * s.stride + (long)x * CHANNELS;
    const int next = CHANNELS >= 3;
    return s.scale * (float3)((float)pixel[0], (float)pixel[next], (float)pixel[2 * next]);
}

/* What lies between the circles but is not usable turns red. */
KERNEL draw_overlay(global const SAMPLE *image, scene s, global const uchar *clear,
                    global uchar *picture)
{
    const oval pupil = s.eye.pupil;
    const oval limbus = s.eye.limbus;
    EACH_PLACE (x, y, s.columns, s.rows, 1) {
        float3 colour = colour_at(image, s, x, y);
        const float2 at = (float2)(x, y);
        if (fabs(at.x - limbus.x) < 1.1f * limbus.r && fabs(at.y - limbus.y) < 1.1f * limbus.r) {
            if (distance(at, (float2)(limbus.x, limbus.y)) < limbus.r &&
                distance(at, (float2)(pupil.x, pupil.y)) > pupil.r && !is_usable(s, clear, at))
                colour = mix(colour, (float3)(1, 0, 0.1f), 0.3f);
            colour = with_circles(colour, at, pupil, limbus);
        }
        put_colour(picture, s.picture_stride, x, y, colour);
    }
}

/* As gi_ellipse. */
typedef struct {
    float x, y, a, b, angle;
} ellipse;

/* Axes of 0 leave the ellipse out. */
KERNEL draw_pupil(global const SAMPLE *image, scene s, ellipse e, int is_open,
                  global uchar *picture)
{
    const float2 axis = (float2)(cos(e.angle), sin(e.angle));
    const float2 axes = (float2)(e.a, e.b);
    const float line_width = 1 + e.a / 60;
    const float radius = e.a > 0 ? e.a + line_width + 1 : 0;
    EACH_PLACE (x, y, s.columns, s.rows, 1) {
        float3 colour = colour_at(image, s, x, y);
        const float2 from = (float2)(x - e.x, y - e.y);
        if (fabs(from.x) < radius && fabs(from.y) < radius) {
            const float2 unit = (float2)(dot(from, axis), from.y * axis.x - from.x * axis.y) / axes;
            const float size = length(unit);
            const float off_line = size > 0.1f ? (size - 1) * size / length(unit / axes) : e.b;
            colour =
                with_line(colour, off_line, line_width, is_open ? OPEN_COLOUR : PARTIAL_COLOUR);
        }
        put_colour(picture, s.picture_stride, x, y, colour);
    }
}

/* Daugman's rubber sheet. Its first row is the pupil's circle, and its last the limbus's. */
INLINE float2 sheet_point(scene s, float column, float row)
{
    const float turn = 2 * column / s.columns;
    const float2 ray = (float2)(cospi(turn), -sinpi(turn));
    const float2 inner = (float2)(s.eye.pupil.x, s.eye.pupil.y) + s.eye.pupil.r * ray;
    const float2 outer = (float2)(s.eye.limbus.x, s.eye.limbus.y) + s.eye.limbus.r * ray;
    return mix(inner, outer, row / max(s.rows - 1, 1));
}

KERNEL unwrap_mask(global const SAMPLE *image, scene s, global const uchar *clear,
                   global uchar *mask)
{
    /* The first and the last row lie on the circles, where rounding would decide. */
    const float inset = 0.01f * max(s.rows - 1, 1);
    EACH_PLACE (x, y, s.columns, s.rows, 1) {
        const float row = clamp((float)y, inset, 99 * inset);
        mask[y * s.picture_stride + x] = is_usable(s, clear, sheet_point(s, x, row)) ? 255 : 0;
    }
}

/* Black outside the image. */
INLINE float interpolate(global const SAMPLE *channel, scene s, float2 at)
{
    if (at.x < -0.5f || at.y < -0.5f || at.x > s.width - 0.5f || at.y > s.height - 0.5f)
        return 0;
    at = clamp(at, (float2)0, (float2)(s.width - 1, s.height - 1));
    const int2 first = convert_int2(at);
    const float2 fraction = at - convert_float2(first);
    global const SAMPLE *c = channel + first.y * s.stride + (long)first.x * CHANNELS;
    const long right = first.x < s.width - 1 ? CHANNELS : 0;
    const long down = first.y < s.height - 1 ? s.stride : 0;
    return mix(mix((float)c[0], (float)c[right], fraction.x),
               mix((float)c[down], (float)c[down + right], fraction.x), fraction.y);
}

/* A pixel that spans more than two of the image is the mean of several points, up to 8 each way. */
KERNEL unwrap(global const SAMPLE *image, scene s, global const uchar *clear, global SAMPLE *sheet)
{
    const float2 span = (float2)(2 * M_PI_F * s.eye.limbus.r / s.columns,
                                 (s.eye.limbus.r - s.eye.pupil.r) / max(s.rows - 1, 1));
    const int2 points = clamp(convert_int2(ceil(span / 2)), (int2)1, (int2)8);
    EACH_PLACE (x, y, s.columns, s.rows, 1) {
        float sums[CHANNELS] = {0};
        for (int i = 0; i < points.x * points.y && s.eye.limbus.r > 0; i++) {
            const float2 at = sheet_point(s, x + (i % points.x + 0.5f) / points.x - 0.5f,
                                          y + (i / points.x + 0.5f) / points.y - 0.5f);
            for (int c = 0; c < CHANNELS; c++)
                sums[c] += interpolate(image + c, s, at);
        }
        for (int c = 0; c < CHANNELS; c++)
            sheet[y * s.picture_stride + x * CHANNELS + c] =
                sums[c] / (points.x * points.y) + (sizeof(SAMPLE) < sizeof(float) ? 0.5f : 0);
    }
}
