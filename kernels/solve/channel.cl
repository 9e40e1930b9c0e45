/* Between one channel of an image and a plane. The host defines SAMPLE and IS_INTEGER. */
#include "device/prelude.cl"
#include "solve/plane.cl"

typedef PASTE(SAMPLE, WIDTH) samples;

typedef struct {
    grid plane;
    int stride, channels, channel; /* of the image */
} layout;

/* plane = sample / k.s0. Dividing makes white exactly 1. */
KERNEL unpack(global const SAMPLE *image, global real *plane, layout l, real8 k)
{
    FOR_EACH (column, y, l.plane.stride / WIDTH, l.plane.height) {
        const int x = column * WIDTH;
        global const SAMPLE *first = image + (long)y * l.stride + (long)x * l.channels + l.channel;
        vector value;
        if (l.channels == 1 && x + WIDTH <= l.plane.width) {
            value = to_vector(*(global const samples *)first);
        } else {
            real lanes[WIDTH];
            UNROLL
            for (int i = 0; i < WIDTH; i++)
                lanes[i] = x + i < l.plane.width ? first[i * l.channels] : 0;
            value = load_vector(0, lanes);
        }
        VECTOR_AT(plane, l.plane, x, y) = value / k.s0;
    }
}

/* sample = k.s0 plane, which for integers is rounded and kept from k.s1 to k.s2. */
KERNEL pack(global const real *plane, global SAMPLE *image, layout l, real8 k)
{
    FOR_EACH (column, y, (l.plane.width + WIDTH - 1) / WIDTH, l.plane.height) {
        const int x = column * WIDTH;
        vector value = k.s0 * VECTOR_AT(plane, l.plane, x, y);
        if (IS_INTEGER)
            value = rint(value > k.s1 ? value < k.s2 ? value : k.s2 : k.s1);
        const union {
            samples all;
            SAMPLE at[WIDTH];
        } lanes = {PASTE(convert_, PASTE(SAMPLE, WIDTH))(value)};
        global SAMPLE *first = image + (long)y * l.stride + (long)x * l.channels + l.channel;
        if (l.channels == 1) {
            *(global samples *)first = lanes.all;
        } else {
            UNROLL
            for (int i = 0; i < WIDTH; i++)
                if (x + i < l.plane.width)
                    first[i * l.channels] = lanes.at[i];
        }
    }
}
