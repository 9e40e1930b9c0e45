/*
 * Reading one channel and writing its statistic, for sliding.cl and centred.cl.
 * The host defines SAMPLE, CHANNELS, RESULT, and WIDTH: the pixels that a work-item takes at once.
 */
#include "parallel/lanes.cl"

enum {
    KURTOSIS,
    EXCESS,
    MOMENT4,
    SKEWNESS,
    VARIANCE,
    MEAN,
};

typedef struct {
    long stride, result_stride; /* in samples */
    int width, height;
    int radius;
    int tiles; /* across the image */
    int statistic;
    float low, gain; /* a result is (statistic - low) * gain */
    float white;     /* of an integer result; 0 for floats */
    float alpha_gain;
    int band_rows;
} frame;

/* The central moments of a window are m2 unit^2, m3 unit^3 and m4 unit^4. */
typedef struct {
    floats mean, unit, m2, m3, m4;
} moments;

/* The pixels from x on, with `outside` for those that do not lie from `begin` up to `end`. */
INLINE VECTOR(SAMPLE)
    load_within(global const SAMPLE *row, int x, int begin, int end, SAMPLE outside)
{
    if (STRIPS && CHANNELS == 1 && x >= begin && x + WIDTH <= end)
        return LOAD(SAMPLE, row + x);
    VECTOR(SAMPLE) pixels;
    UNROLL
    for (int i = 0; i < WIDTH; i++)
        LANE(SAMPLE, pixels, i) = x + i >= begin && x + i < end ? row[(x + i) * CHANNELS] : outside;
    return pixels;
}

/* How many of `size` places lie within the radius of place i. */
INLINE ints count_within_radius(ints i, int radius, int size)
{
    return min(i + radius, (ints)(size - 1)) - max(i - radius, (ints)0) + 1;
}

/* In a flat window the three ratios are 0 / 0. */
INLINE floats statistic_of(moments m, int statistic)
{
    switch (statistic) {
    case KURTOSIS:
        return m.m4 / (m.m2 * m.m2);
    case EXCESS:
        return m.m4 / (m.m2 * m.m2) - 3;
    case MOMENT4:
        return m.m4 * m.unit * m.unit * m.unit * m.unit;
    case SKEWNESS:
        return m.m3 / (m.m2 * sqrt(m.m2));
    case VARIANCE:
        return m.m2 * m.unit * m.unit;
    default:
        return m.mean;
    }
}

INLINE VECTOR(RESULT) to_result(floats v, frame f)
{
    if (sizeof(RESULT) == sizeof(float))
        return CONVERT(RESULT, v);
    return CONVERT(RESULT, CONVERT(int, smaller(larger(v, 0), f.white) + 0.5f));
}

INLINE void store_lanes(global RESULT *row, int x, int width, VECTOR(RESULT) v)
{
    if (CHANNELS == 1) {
        STORE(RESULT, row + x, v);
        return;
    }
    UNROLL
    for (int i = 0; i < WIDTH; i++)
        if (x + i < width)
            row[(x + i) * CHANNELS] = LANE(RESULT, v, i);
}

/* Writes one channel of the pixels from (x, y) on. The first channel takes alpha along. */
INLINE void put_statistic(global const SAMPLE *image, global RESULT *result, frame f, int x, int y,
                          int channel, moments m)
{
    global RESULT *row = result + y * f.result_stride;
    const floats value = (statistic_of(m, f.statistic) - f.low) * f.gain;
    store_lanes(row + channel, x, f.width, to_result(value, f));
    if (CHANNELS % 2 == 0 && channel == 0) {
        global const SAMPLE *alphas = image + y * f.stride + CHANNELS - 1;
        const floats alpha = CONVERT(float, load_within(alphas, x, 0, f.width, 0));
        store_lanes(row + CHANNELS - 1, x, f.width, to_result(alpha * f.alpha_gain, f));
    }
}
