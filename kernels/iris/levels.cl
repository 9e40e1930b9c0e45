/*
 * Reading the pyramid: the grey image at full size, at half of it, and so on, one after the other
 * in a list of floats, which ends with a spare one. Coordinates are those of the first level.
 */

#define MAX_LEVELS 12

typedef struct {
    int start, stride, width, height;
} level;

typedef struct {
    level levels[MAX_LEVELS];
    int count;
} pyramid;

/* Two neighbours for each lane. */
#if WIDTH == 8
typedef float16 lane_pairs;
#else
typedef float2 lane_pairs;
#endif

/* Interpolates towards the next value, which is read, but not used where `is_last`. */
INLINE floats along_row(global const float *values, ints at, ints is_last, floats fraction)
{
    lane_pairs pairs;
    UNROLL
    for (int i = 0; i < WIDTH; i++)
        LANE(float2, pairs, i) = LOAD_LANES(float, 2, values + LANE(int, at, i));
    return mix(pairs.even, is_last ? pairs.even : pairs.odd, fraction);
}

/* NaN in the lanes whose point lies outside the image. */
INLINE floats on_image(floats v, global const pyramid *p, floats x, floats y)
{
    const level first = p->levels[0];
    return x >= -0.5f && x <= first.width - 0.5f && y >= -0.5f && y <= first.height - 0.5f ? v
                                                                                           : NAN;
}

/* The image at some points, from the coarsest level whose pixels fit `spacing`. Its border repeats.
 */
INLINE floats sample_pyramid(global const float *values, global const pyramid *p, floats x,
                             floats y, floats spacing)
{
    const level first = p->levels[0];
    const ints index =
        clamp((PASTE(as_, VECTOR(int))(spacing) >> 23) - 127, (ints)0, (ints)(p->count - 1));
    const floats scale = PASTE(as_, VECTOR(float))((127 - index) << 23);
    const ints last_column = ((ints)first.width >> index) - 1;
    const ints last_row = ((ints)first.height >> index) - 1;
    const ints stride = (last_column + 16) & -16;
    ints start;
    UNROLL
    for (int i = 0; i < WIDTH; i++)
        LANE(int, start, i) = p->levels[LANE(int, index, i)].start;

    const floats u = smaller(larger((x + 0.5f) * scale - 0.5f, 0), CONVERT(float, last_column));
    const floats v = smaller(larger((y + 0.5f) * scale - 0.5f, 0), CONVERT(float, last_row));
    const ints column = CONVERT(int, u);
    const ints row = CONVERT(int, v);
    const ints at = start + row * stride + column;
    const ints down = row < last_row ? stride : 0;
    const floats across = u - CONVERT(float, column);
    const floats upper = along_row(values, at, column == last_column, across);
    const floats lower = along_row(values, at + down, column == last_column, across);
    return mix(upper, lower, v - CONVERT(float, row));
}
