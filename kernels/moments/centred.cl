/*
 * Moments of 16-bit and float windows. Nothing is subtracted from a running sum, so a sample has
 * no effect beyond the windows that hold it. The cost grows with the radius.
 *
 * A group takes one row of a tile at a time. It finds the central moments of every column that the
 * tile's windows reach, and then merges the columns of each window. Both steps make two passes,
 * first for the mean. They work on differences from the middle sample, which are exact where the
 * image is nearly flat, and in units of the largest difference, so that no power overflows.
 *
 * The host defines TILE, in pixels.
 */
#include "device/prelude.cl"
#include "moments/window.cl"

#define MIN_UNIT 1e-37f

/* Each is a list in the group's own part of the scratch memory. `offset` leads to the mean. */
typedef struct {
    global float *middle, *offset, *unit, *m2, *m3, *m4;
} columns;

INLINE void measure_columns(global const SAMPLE *image, frame f, int x, int y, columns c)
{
#define SAMPLES_AT(row) CONVERT(float, load_within(image + (row)*f.stride, x, 0, f.width, 0))
    const int top = max(y - f.radius, 0);
    const int bottom = min(y + f.radius + 1, f.height);
    const float inverse_count = 1.0f / (bottom - top);
    const floats middle = SAMPLES_AT(y);
    floats sum = 0;
    floats unit = MIN_UNIT;
    for (int row = top; row < bottom; row++) {
        const floats d = SAMPLES_AT(row) - middle;
        sum += d;
        unit = larger(fabs(d), unit);
    }

    const floats offset = sum * inverse_count;
    const floats scale = 1 / unit;
    floats m2 = 0;
    floats m3 = 0;
    floats m4 = 0;
    for (int row = top; row < bottom; row++) {
        const floats d = (SAMPLES_AT(row) - middle - offset) * scale;
        const floats square = d * d;
        m2 += square;
        m3 += square * d;
        m4 += square * square;
    }
    STORE(float, c.middle + x, middle);
    STORE(float, c.offset + x, offset);
    STORE(float, c.unit + x, unit);
    STORE(float, c.m2 + x, m2 * inverse_count);
    STORE(float, c.m3 + x, m3 * inverse_count);
    STORE(float, c.m4 + x, m4 * inverse_count);
}

INLINE moments merge_columns(columns c, frame f, int x)
{
#define IS_INSIDE(at) (OWN_LANES + (at) >= 0 && OWN_LANES + (at) < f.width)
#define MEAN_AT(at) (LOAD(float, c.middle + (at)) - middle + LOAD(float, c.offset + (at)))
    const int begin = max(x - f.radius, 1 - WIDTH);
    const int end = min(x + f.radius + 1, f.width);
    const floats inverse_count =
        1 / CONVERT(float, count_within_radius(x + OWN_LANES, f.radius, f.width));
    const floats middle = LOAD(float, c.middle + x);
    floats sum = 0;
    floats unit = MIN_UNIT;
    for (int at = begin; at < end; at++) {
        const floats d = IS_INSIDE(at) ? MEAN_AT(at) : 0;
        sum += d;
        unit = larger(larger(fabs(d), LOAD(float, c.unit + at)), unit);
    }

    /* A column outside the image is all zeros, and so adds nothing once its distance is zero. */
    const floats offset = sum * inverse_count;
    const floats scale = 1 / unit;
    floats m2 = 0;
    floats m3 = 0;
    floats m4 = 0;
    for (int at = begin; at < end; at++) {
        const floats d = IS_INSIDE(at) ? (MEAN_AT(at) - offset) * scale : 0;
        const floats ratio = LOAD(float, c.unit + at) * scale;
        const floats square = ratio * ratio;
        const floats a2 = LOAD(float, c.m2 + at) * square;
        const floats a3 = LOAD(float, c.m3 + at) * square * ratio;
        const floats a4 = LOAD(float, c.m4 + at) * square * square;
        m2 += a2 + d * d;
        m3 += a3 + d * (3 * a2 + d * d);
        m4 += a4 + d * (4 * a3 + d * (6 * a2 + d * d));
    }
    return (moments){middle + offset, unit, m2 * inverse_count, m3 * inverse_count,
                     m4 * inverse_count};
}

/* Makes f.band_rows rows from `top` on. Each group has six lists of `length` in `scratch`. */
KERNEL merge(global const SAMPLE *image, frame f, int top, global float *scratch, long length,
             global RESULT *result)
{
    const int colours = CHANNELS < 3 ? 1 : 3;
    const int rows = min(f.band_rows, f.height - top);
    const span inverse_count = group_range((long)f.tiles * rows * colours, 1);
    for (long i = inverse_count.begin; i < inverse_count.end; i++) {
        const int channel = i % colours;
        const int y = top + i / colours % rows;
        const int left = i / colours / rows * TILE;
        const int right = min(left + TILE, f.width);
        const int first = max(left - f.radius, -WIDTH) & -WIDTH;
        const int end = min(right + f.radius, f.width) + WIDTH - 1;

        global float *own = scratch + get_group_id(0) * 6 * length - first;
        const columns c = {own,
                           own + length,
                           own + 2 * length,
                           own + 3 * length,
                           own + 4 * length,
                           own + 5 * length};
        for (int x = first + get_local_id(0) * WIDTH; x < end; x += GROUP * WIDTH)
            measure_columns(image + channel, f, x, y, c);
        barrier(CLK_GLOBAL_MEM_FENCE);
        for (int x = left + get_local_id(0) * WIDTH; x < right; x += GROUP * WIDTH)
            put_statistic(image, result, f, x, y, channel, merge_columns(c, f, x));
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}
