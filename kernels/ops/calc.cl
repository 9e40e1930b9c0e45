/*
 * A real expression for every pixel of some images. A group takes one row.
 *
 * The host defines the expression; TYPE and CHANNELS of the result; IMAGE_COUNT; and EACH_IMAGE(X),
 * which gives X the number, type and channels of every image. Alpha comes from image 0, unless
 * DATA_BAND says that the last channel is worked out like the others, as channel 3.
 */
#include "device/prelude.cl"
#include "expr/language.cl"
#include "expr/pixels.cl"

INLINE real of_channel(int channel, real r, real g, real b)
{
    return channel == 0 ? r : channel == 1 ? g : b;
}

INLINE real own(int channel, pixels p)
{
    return channel == 3 ? p.band : of_channel(channel, p.r, p.g, p.b);
}

/* ITU-R BT.601, in a form that gives a grey pixel its own value. */
INLINE real luma(pixels p)
{
    return p.g + 0.299f * (p.r - p.g) + 0.114f * (p.b - p.g);
}

ARITHMETIC real evaluate(const pixels *images, int channel, real x, real y, real z, real width,
                         real height, constant float4 *numbers)
{
    EXPRESSION
}

#define DECLARE(n, type, channels) , global const uchar *image##n, form form##n
#define FETCH(n, type, channels)                                                               \
    images[n] =                                                                                \
        load_pixels(image##n + (top + row) * form##n.stride, vector, type, channels, form##n); \
    images[n].band = channels % 2 ? luma(images[n]) : images[n].alpha;
#define IN_CHANNEL(channel) \
    ((evaluate(images, channel, x, y, z, width, height, numbers) - low) * gain)

/*
 * Row `top` of the images gives row 0 of the result, which is `columns` wide. The launch begins at
 * row `first`. The images lie at (x0, y0) within slices of `width` by `height`, one below the
 * other.
 */
KERNEL calculate(long first, constant float4 *numbers, global uchar *result, form result_form,
                 float low, float gain, long top, long columns, long x0, long y0, long width,
                 long height EACH_IMAGE(DECLARE))
{
    const long row = first + get_group_id(0);
    const long z = (y0 + top + row) / height;
    const long y = y0 + top + row - z * height;
    for (long vector = get_local_id(0); vector * WIDTH < columns; vector += GROUP) {
        pixels images[IMAGE_COUNT];
        EACH_IMAGE(FETCH)
        const real x = (float)(x0 + vector * WIDTH) + to_real(OWN_LANES);
        const real r = IN_CHANNEL(0);
        const real g = CHANNELS > 2 ? IN_CHANNEL(1) : r;
        const real b = CHANNELS > 2 ? IN_CHANNEL(2) : r;
        store_pixels(result + row * result_form.stride, vector, TYPE, CHANNELS, result_form,
                     pixels_of(r, g, b, DATA_BAND ? IN_CHANNEL(3) : images[0].alpha));
    }
}
