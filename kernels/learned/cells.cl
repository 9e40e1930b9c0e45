/*
 * The network's input and output. A cell is 2 by 2 pixels, in raster order. Its eight vectors of
 * channels hold the three components; three signs of clipping, scaled by the noise; and the noise's
 * deviations in luminance and in chrominance, at four scales.
 */
#define IS_DOUBLE 0
#include "device/prelude.cl"
#include "solve/plane.cl"

#include "diffuse/curve.cl"
#include "learned/tensor.cl"
#include "noise/channels.cl"

#define VECTORS(values, s, x, y) ((global float4 *)CELL(values, s, 0, x, y))

/* As in lib/learned/cells.c. */
typedef struct {
    int left, top;
    float rows[3][3]; /* from normalised samples to components */
    float centre, scale;
    float lowest, highest;
} conversion;

INLINE bool is_missing(float4 pixel)
{
    return any(isnan(pixel));
}

/* A missing pixel takes the mean of its neighbours, so that it does not look like a speck. */
NOINLINE float4 mean_around(global const void *image, channel_layout l, int x, int y, float centre)
{
    float4 mean = centre;
    int count = 0;
    for (int i = 0; i < 9; i++) {
        const float4 v =
            read_pixel(image, l, mirror(x + i % 3 - 1, l.width), mirror(y + i / 3 - 1, l.height));
        if (!is_missing(v)) {
            count++;
            mean += v / count - mean / count;
        }
    }
    return mean;
}

/* The image is reflected beyond its edges, and the tensor's border repeats the nearest cell. */
KERNEL load_cells(global const void *restrict image, channel_layout l, conversion c,
                  global float *restrict cells, shape s)
{
    FOR_EACH (column, row, s.width + 2, s.height + 2) {
        float4 vectors[6];
        float *cell = (float *)vectors;
        ROLLED_ON_CPU
        for (int i = 0; i < 4; i++) {
            const int x = mirror(c.left + 2 * clamp(column - 1, 0, s.width - 1) + i % 2, l.width);
            const int y = mirror(c.top + 2 * clamp(row - 1, 0, s.height - 1) + i / 2, l.height);
            float4 v = read_pixel(image, l, x, y);
            if (is_missing(v))
                v = mean_around(image, l, x, y, c.centre);
            const float samples[3] = {v.x, v.y, v.z};
            v = (v - c.centre) / c.scale;
            UNROLL
            for (int k = 0; k < 3; k++) {
                cell[4 * k + i] = c.rows[k][0] * v.x + c.rows[k][1] * v.y + c.rows[k][2] * v.z;
                cell[12 + 4 * k + i] =
                    k < l.count ? (samples[k] >= c.highest) - (samples[k] <= c.lowest) : 0;
            }
        }
        for (int k = 0; k < 6; k++)
            VECTORS(cells, s, column - 1, row - 1)[k] = vectors[k];
    }
}

/* The noise is that at the mean luminance of 3 by 3 cells. */
KERNEL add_deviations(global float *cells, shape s, float8 knots, float8 slopes, float8 spectrum)
{
    FOR_EACH (column, row, s.width + 2, s.height + 2) {
        const int x = clamp(column - 1, 0, s.width - 1);
        const int y = clamp(row - 1, 0, s.height - 1);
        float4 sum = 0;
        for (int i = 0; i < 9; i++)
            sum += *VECTORS(cells, s, x + i % 3 - 1, y + i / 3 - 1);
        const float variance = curve_at(knots, slopes, (sum.x + sum.y + sum.z + sum.w) / 36).s0;
        const float8 deviations = sqrt(max(variance, 0.0f)) * spectrum;
        global float4 *cell = VECTORS(cells, s, column - 1, row - 1);
        for (int k = 3; k < 6; k++)
            cell[k] *= deviations.s1;
        cell[6] = deviations.lo;
        cell[7] = deviations.hi;
    }
}

INLINE void store_cell(global float *plane, grid g, int x, int y, float4 v)
{
    *(global float2 *)AT(plane, g, 2 * x, 2 * y) = v.lo;
    *(global float2 *)AT(plane, g, 2 * x, 2 * y + 1) = v.hi;
}

/*
 * Sets the planes to the components minus the noise. Grey has only the first. The network errs by a
 * small fraction of the local contrast, so the noise is held to a limit, in case it is smaller
 * still.
 */
KERNEL subtract_noise(global float *restrict cells, global float *restrict noise, shape s,
                      float deviation, global float *restrict first, global float *restrict second,
                      global float *restrict third, grid g)
{
    FOR_EACH (x, y, s.width, s.height) {
        global const float4 *own = VECTORS(cells, s, x, y);
        global const float4 *found = VECTORS(noise, s, x, y);
        const float4 local_deviations = max(own[6], own[7]);
        const float2 larger = max(local_deviations.lo, local_deviations.hi);
        const float limit = 6 * max(max(larger.x, larger.y), deviation);
        store_cell(first, g, x, y, own[0] - clamp(found[0], -limit, limit));
        if (second) {
            store_cell(second, g, x, y, own[1] - clamp(found[1], -limit, limit));
            store_cell(third, g, x, y, own[2] - clamp(found[2], -limit, limit));
        }
    }
}
