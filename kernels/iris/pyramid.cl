/* Making the pyramid. The host defines SAMPLE, CHANNELS and HALVINGS. */
#include "device/prelude.cl"
#include "iris/grid.cl"
#include "iris/levels.cl"

/* Red counts most: melanin absorbs it least, so a brown iris stands out from its pupil there. */
INLINE float grey_of(global const SAMPLE *pixel)
{
    return CHANNELS < 3 ? pixel[0] : 0.6f * pixel[0] + 0.3f * pixel[1] + 0.1f * pixel[2];
}

/* The greys of WIDTH pixels, of which `count` exist. What is not finite becomes black. */
INLINE floats greys_of(global const SAMPLE *pixels, int count)
{
    floats grey = 0;
    if (CHANNELS == 1 && count >= WIDTH) {
        grey = CONVERT(float, LOAD(SAMPLE, pixels));
    } else {
        for (int i = 0; i < WIDTH && i < count; i++)
            LANE(float, grey, i) = grey_of(pixels + i * CHANNELS);
    }
    return sizeof(SAMPLE) < sizeof(float) ? grey : fabs(grey) < INFINITY ? grey : 0;
}

/* The means of 2 by 2 pixels. */
INLINE floats halved(global const float *above, int stride)
{
    const lane_pairs pairs =
        *(global const lane_pairs *)above + *(global const lane_pairs *)(above + stride);
    return (pairs.even + pairs.odd) / 4;
}

/* A tile is halved so many times. That of a strip has whole rows. */
#define TILE_ROWS (1 << HALVINGS)
#define TILE_COLUMNS (STRIPS ? 1 << 30 : 128)

/* The work-items that share a row. */
#define LINE (GROUP < 32 ? GROUP : 32)

/*
 * Fills in the HALVINGS levels after level `base`, each without the odd last row or column of the
 * one before. If `base` is 0 it is filled in too, from the image, whose region begins at sample
 * `first`. The level `overview` also goes to `copy`, which has its stride.
 */
KERNEL fill_levels(global const SAMPLE *image, long first, long stride, float sign,
                   global const pyramid *p, int base, int overview, global float *values,
                   global float *copy)
{
    const int across = (p->levels[base].width - 1) / TILE_COLUMNS + 1;
    const span tiles = group_range(across * ((p->levels[base].height - 1) / TILE_ROWS + 1), 1);
    const int last = min(HALVINGS, p->count - 1 - base);
    const int item = get_local_id(0);
    for (int tile = tiles.begin; tile < tiles.end; tile++) {
        for (int k = base > 0; k <= last; k++) {
            const level from = p->levels[max(base + k - 1, 0)];
            const level to = p->levels[base + k];
            const int left = tile % across * (TILE_COLUMNS >> k);
            const int top = tile / across * (TILE_ROWS >> k);
            const int right = min(left + (TILE_COLUMNS >> k), to.width);
            const int bottom = min(top + (TILE_ROWS >> k), to.height);
            for (int y = top + item / LINE; y < bottom; y += GROUP / LINE) {
                for (int x = left + item % LINE * WIDTH; x < right; x += LINE * WIDTH) {
                    const floats grey =
                        k ? halved(values + from.start + 2 * (y * from.stride + x), from.stride)
                          : sign * greys_of(image + first + y * stride + (long)x * CHANNELS,
                                            right - x);
                    STORE(float, values + to.start + y * to.stride + x, grey);
                    if (base + k == overview)
                        STORE(float, copy + y * to.stride + x, grey);
                }
            }
            barrier(CLK_GLOBAL_MEM_FENCE);
        }
    }
}
