/*
 * Between an image and the planes of one tile of one level of the pyramid. A plane holds a
 * component: the luminance or a chrominance, or a lone channel. Lane c of a vector is channel or
 * component c.
 */
#include "device/prelude.cl"
#include "solve/plane.cl"

#include "noise/channels.cl"

/* As gi_window in lib/diffuse/exchange.h. */
typedef struct {
    int left, top;
    int binning;
    int phase_x, phase_y;
} window;

/* Multiplies by a matrix, whose columns are the low and the high half of `a`, and the low half of
 * `b`. */
INLINE real4 multiply(real8 a, real8 b, real4 v)
{
    return a.lo * v.x + a.hi * v.y + b.lo * v.z;
}

/* The components of the tile's pixel (x, y), or NaN. b.s4 and b.s5 are the range's centre and
 * scale. */
INLINE real4 read_components(global const void *image, channel_layout l, window w, real8 a, real8 b,
                             int x, int y)
{
    real4 mean = 0;
    if (w.binning == 1) {
        mean = read_pixel(image, l, w.left + x, w.top + y) - b.s4;
    } else {
        const real weight = (real)1 / (w.binning * w.binning);
        for (int dy = 0; dy < w.binning; dy++) {
            const int row = mirror((w.top + y) * w.binning + dy - w.phase_y, l.height);
            for (int dx = 0; dx < w.binning; dx++) {
                const int column = mirror((w.left + x) * w.binning + dx - w.phase_x, l.width);
                mean += weight * (read_pixel(image, l, column, row) - b.s4);
            }
        }
    }
    return multiply(a, b, mean / b.s5);
}

/* Bilinear interpolation, at a pixel of a grid that is twice as fine. */
INLINE real4 interpolate(global const real4 *coarse, grid g, int x, int y)
{
    const int other_x = clamp((x >> 1) + (x & 1) * 2 - 1, 0, g.width - 1);
    const int other_y = clamp((y >> 1) + (y & 1) * 2 - 1, 0, g.height - 1);
    global const real4 *near = coarse + (long)(y >> 1) * (g.stride / 4);
    global const real4 *far = coarse + (long)other_y * (g.stride / 4);
    return (9 * near[x >> 1] + 3 * (near[other_x] + far[x >> 1]) + far[other_x]) * 0.0625f;
}

/* Adds the coarser level's correction, if there is one. A missing pixel is 0, in the mask too. */
KERNEL load(global const void *restrict image, channel_layout l, window w, real8 a, real8 b,
            global const real4 *restrict correction, grid coarse, global real *restrict first,
            global real *restrict second, global real *restrict third, global real *restrict mask,
            grid g)
{
    FOR_EACH (x, y, g.stride, g.height) {
        real4 v = x < g.width ? read_components(image, l, w, a, b, x, y) : (real4)NAN;
        const bool is_present = v.x == v.x;
        if (!is_present)
            v = 0;
        else if (correction)
            v += interpolate(correction, coarse, w.left + x + (w.binning == 1 ? w.phase_x : 0),
                             w.top + y + (w.binning == 1 ? w.phase_y : 0));
        *AT(first, g, x, y) = v.x;
        if (second) {
            *AT(second, g, x, y) = v.y;
            *AT(third, g, x, y) = v.z;
        }
        if (mask)
            *AT(mask, g, x, y) = is_present;
    }
}

INLINE real4 read_planes(global const real *first, global const real *second,
                         global const real *third, grid g, int x, int y)
{
    return second ? (real4)(*AT(first, g, x, y), *AT(second, g, x, y), *AT(third, g, x, y), 0)
                  : (real4)(*AT(first, g, x, y), 0, 0, 0);
}

/* Keeps what diffusion has changed in `area` of the level: left, top, right, bottom. */
KERNEL store_correction(global const void *restrict image, channel_layout l, window w, real8 a,
                        real8 b, global const real *restrict first,
                        global const real *restrict second, global const real *restrict third,
                        grid g, int4 area, global real4 *restrict correction, grid whole)
{
    FOR_EACH (column, row, area.z - area.x, area.w - area.y) {
        const int x = area.x + column - w.left;
        const int y = area.y + row - w.top;
        const real4 change =
            read_planes(first, second, third, g, x, y) - read_components(image, l, w, a, b, x, y);
        correction[(long)(area.y + row) * (whole.stride / 4) + area.x + column] =
            change.x == change.x ? change : 0;
    }
}

INLINE void write_sample(global void *image, channel_layout l, long index, real value, real white)
{
    if (l.type == U8 || l.type == U16) {
        const real bounded = value > 0 ? (value < white ? value : white) : 0;
        if (l.type == U8)
            ((global uchar *)image)[index] = (int)(bounded + 0.5f);
        else
            ((global ushort *)image)[index] = (int)(bounded + 0.5f);
    } else if (IS_DOUBLE && l.type == F64) {
        ((global real *)image)[index] = value;
    } else {
        ((global float *)image)[index] = value;
    }
}

/*
 * Writes `area` of the result, with the inverse of load's matrix. b.s6 and b.s7 are the full scales
 * of the image and of the result. Alpha and missing pixels are copied, and so is all if there is no
 * plane.
 */
KERNEL store(global const void *restrict image, channel_layout l, window w, real8 a, real8 b,
             global const real *restrict first, global const real *restrict second,
             global const real *restrict third, grid g, int4 area, global void *restrict result,
             channel_layout out)
{
    const real factor = b.s6 == b.s7 ? 1 : b.s7 / b.s6;
    FOR_EACH (column, row, area.z - area.x, area.w - area.y) {
        const int x = area.x + column;
        const int y = area.y + row;
        const long from = sample_index(l, x, y);
        const long to = sample_index(out, x, y);
        real4 v = read_channels(image, l, from);
        if (first && !is_transparent(image, l, from) && v.x == v.x && v.y == v.y && v.z == v.z) {
            const real4 components = read_planes(first, second, third, g, x - w.left, y - w.top);
            v = multiply(a, b, components) * b.s5 + b.s4;
        }
        v *= factor;
        write_sample(result, out, to + l.first, v.x, b.s7);
        if (l.count > 1) {
            write_sample(result, out, to + 1, v.y, b.s7);
            write_sample(result, out, to + 2, v.z, b.s7);
        }
        if (l.has_alpha)
            write_sample(result, out, to + l.channels - 1,
                         read_sample(image, l, from + l.channels - 1) * factor, b.s7);
    }
}
