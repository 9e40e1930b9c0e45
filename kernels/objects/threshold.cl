/* Masks, from one level or from Sauvola's level at each pixel. NaN is black in both senses. */
#pragma OPENCL FP_CONTRACT OFF
#include "device/prelude.cl"
#include "objects/root.cl"

KERNEL compare(global const uchar *image, grid g, int type, float level, int takes_below,
               global uchar *mask)
{
    EACH_VECTOR(i, g)
    {
        const place at = place_of(i, g);
        const uints bits = load_bits(image + offset_of(g, type, at), type);
        const floats v = type == F32 ? AS(float, bits) : CONVERT(float, AS(int, bits));
        store_bits(mask + offset_of(g, U8, at), U8, AS(uint, takes_below ? v <= level : v > level));
    }
}

/* One axis of the window. Floats count as whole multiples of 1 / `gain`, so that sums are exact. */
typedef struct {
    int length, step; /* of the lines along it, in pixels */
    int radius;
    int segment; /* the part of a line that one work-item takes */
    int count;   /* the pixels in the whole window */
    float inverse_count;
    float gain;
    float base, slope; /* the level is mean * (base + slope * deviation) */
    int takes_below;
} window;

INLINE float sample_at(global const uchar *image, grid g, int type, window w, int pixel)
{
    const uint bits =
        load_one(image + pixel / g.width * stride_of(g.width, type), pixel % g.width, type);
    return type == F32 ? as_float(bits) * w.gain : bits;
}

/* The sum and the sum of squares at a position, which is mirrored about the ends of its line. */
NOINLINE long2 term_at(global const uchar *image, global const long2 *sums, grid g, int type,
                       window w, int start, int position)
{
    const int period = max(2 * (w.length - 1), 1);
    const int folded = abs(position) % period;
    const int pixel = start + min(folded, period - folded) * w.step;
    if (sums)
        return sums[pixel];
    const float v = sample_at(image, g, type, w, pixel);
    const long whole = isfinite(v) ? (long)rint(v) : 0;
    return (long2)(whole, whole * whole);
}

/* Slides along one axis: over the image or over `sums`, and into `wider` or, at last, `mask`. */
KERNEL sauvola(global const uchar *image, global const long2 *sums, grid g, int type, window w,
               global long2 *wider, global uchar *mask)
{
    const int segments = (w.length + w.segment - 1) / w.segment;
    EACH_OWN (i, (long)g.width * g.rows / w.length * segments) {
        const int start = i / w.step / segments * w.length * w.step + i % w.step;
        const int first = i / w.step % segments * w.segment;
        long2 sum = 0;
        for (int k = first - w.radius; k < first + w.radius; k++)
            sum += term_at(image, sums, g, type, w, start, k);
        for (int k = first; k < min(first + w.segment, w.length); k++) {
            const int pixel = start + k * w.step;
            sum += term_at(image, sums, g, type, w, start, k + w.radius);
            if (wider) {
                wider[pixel] = sum;
            } else {
                const long whole = sum.x / w.count;
                const long rest = sum.x - whole * w.count;
                const float fraction = rest * w.inverse_count;
                const float squares = (sum.y - whole * (sum.x + rest)) * w.inverse_count;
                floats deviation = exact_root((floats)fmax(squares - fraction * fraction, 0.0f));
                const float level =
                    (whole + fraction) * (w.base + w.slope * LANE(float, deviation, 0));
                const float v = sample_at(image, g, type, w, pixel);
                mask[pixel / g.width * stride_of(g.width, U8) + pixel % g.width] =
                    (w.takes_below ? v <= level : v > level) ? 255 : 0;
            }
            sum -= term_at(image, sums, g, type, w, start, k - w.radius);
        }
    }
}
