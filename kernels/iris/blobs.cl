/*
 * Dark regions, at several thresholds at once. An image of depths says how many thresholds each
 * pixel passes. Dilating or eroding it does the same to the mask of every one of them.
 */
#include "device/prelude.cl"
#include "iris/grid.cl"
#include "iris/levels.cl"

#define THRESHOLDS 12

typedef struct {
    float white, scale; /* (white - grey) * scale is 1 for the darkest pixel */
    float thresholds[THRESHOLDS];
} threshold_ladder;

/* `inverted` may be NULL. */
KERNEL threshold(global const float *values, level from, threshold_ladder l, global uchar *inverted,
                 global uchar *depths, int stride)
{
    EACH_PLACE (x, y, from.width, from.height, WIDTH) {
        const floats grey = LOAD(float, values + from.start + y * from.stride + x);
        const floats darkness = smaller(larger((l.white - grey) * l.scale, 0), 1);
        const floats square = darkness * darkness;
        ints depth = 0;
        UNROLL
        for (int i = 0; i < THRESHOLDS; i++)
            depth += square > l.thresholds[i] ? (ints)1 : 0;
        if (inverted)
            STORE(uchar, inverted + y * stride + x, to_bytes(square));
        STORE(uchar, depths + y * stride + x, CONVERT(uchar, depth));
    }
}

/* A bit for each of 16 depths that is above `passed`. */
INLINE uint bits_above(uchar16 depths, uchar passed)
{
    const ulong2 flags = as_ulong2(depths > passed) & 0x8040201008040201;
    const ulong2 sums = flags * 0x0101010101010101 >> 56;
    return sums.x | sums.y << 8;
}

/*
 * The masks of all thresholds, one below the other, each followed by an empty row. They are packed
 * as parallel/grid.cl describes.
 */
KERNEL stack_masks(global const uchar *depths, int stride, int width, int height,
                   global uint *masks)
{
    const int words = width / 32 + 1;
    EACH_PLACE (i, y, words, height + 1, 1) {
        const int count = y < height ? min(width - 32 * i, 32) : 0;
        global const uchar16 *own = (global const uchar16 *)(depths + y * stride) + 2 * i;
        const uchar16 first = count ? own[0] : (uchar16)0;
        const uchar16 second = count ? own[1] : (uchar16)0;
        const uint within = (1UL << count) - 1;
        for (int k = 0; k < THRESHOLDS; k++)
            masks[((long)k * (height + 1) + y) * words + i] =
                (bits_above(first, k) | bits_above(second, k) << 16) & within;
    }
}
