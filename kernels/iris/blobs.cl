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

/* The masks of all thresholds, one below the other, each followed by an empty row. */
KERNEL stack_masks(global const uchar *depths, int stride, int height, global uchar *masks)
{
    EACH_PLACE (i, row, stride / 16, THRESHOLDS * (height + 1), 1) {
        const uchar passed = row / (height + 1);
        const int y = row % (height + 1);
        char16 is_set = 0;
        if (y < height)
            is_set = ((global const uchar16 *)(depths + y * stride))[i] > passed;
        ((global char16 *)(masks + (long)row * stride))[i] = is_set;
    }
}
