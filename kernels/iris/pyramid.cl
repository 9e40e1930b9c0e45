/* Making the pyramid. The host defines SAMPLE and CHANNELS. */
#include "device/prelude.cl"
#include "iris/grid.cl"
#include "iris/levels.cl"

/* Red counts most: melanin absorbs it least, so a brown iris stands out from its pupil there. */
INLINE float grey_of(global const SAMPLE *pixel)
{
    return CHANNELS < 3 ? pixel[0] : 0.6f * pixel[0] + 0.3f * pixel[1] + 0.1f * pixel[2];
}

/* `first` is the sample at which the region begins. What is not finite becomes black. */
KERNEL take_grey(global const SAMPLE *image, long first, long stride, float sign, level to,
                 global float *values)
{
    EACH_PLACE (x, y, to.width, to.height, WIDTH) {
        global const SAMPLE *pixels = image + first + y * stride + (long)x * CHANNELS;
        floats grey = 0;
        if (CHANNELS == 1 && x + WIDTH <= to.width) {
            grey = CONVERT(float, LOAD(SAMPLE, pixels));
        } else {
            for (int i = 0; i < WIDTH && x + i < to.width; i++)
                LANE(float, grey, i) = grey_of(pixels + i * CHANNELS);
        }
        if (sizeof(SAMPLE) == sizeof(float))
            grey = fabs(grey) < INFINITY ? grey : 0;
        STORE(float, values + y * to.stride + x, sign * grey);
    }
}

/* The means of 2 by 2 pixels. An odd last row or column is left out. */
KERNEL halve(global float *values, level from, level to)
{
    EACH_PLACE (x, y, to.width, to.height, WIDTH) {
        global const float *above = values + from.start + 2 * y * from.stride + 2 * x;
        global const float *below = above + from.stride;
#if WIDTH == 8
        const float16 pairs = *(global const float16 *)above + *(global const float16 *)below;
#else
        const float2 pairs = *(global const float2 *)above + *(global const float2 *)below;
#endif
        STORE(float, values + to.start + y * to.stride + x, (pairs.even + pairs.odd) / 4);
    }
}

/* An image has the stride of a level. */
KERNEL copy_level(global const float *values, level from, global float *image)
{
    EACH_PLACE (x, y, from.width, from.height, WIDTH)
        STORE(float, image + y * from.stride + x,
              LOAD(float, values + from.start + y * from.stride + x));
}
