/*
 * Normalised convolution of one channel: the weighted samples and the weights are blurred, and then
 * divided. A sample's weight is its alpha, or 0 if it is NaN. The host defines CHANNELS.
 */
#include "device/prelude.cl"

#define WIDTH 1
#include "blur/samples.cl"

#define HAS_ALPHA (CHANNELS % 2 == 0)

/* Below this blurred weight, a transparent pixel keeps its colour. */
#define FAINTEST 0x1p-10f

/*
 * A blurred weight this close to 1 is 1 but for rounding. Dividing by it would make a result depend
 * on whether there is a NaN anywhere else in the same tile.
 */
#define ROUNDING_ERROR 0x1p-15f

typedef struct {
    long height;
    int width, channel;
    int source_pitch, result_pitch, plane_pitch;
    float opaque; /* the source's full scale */
    rounding rounding;
} frame;

INLINE float alpha_of(global const SAMPLE *pixel, float opaque)
{
    if (!HAS_ALPHA)
        return 1;
    const float alpha = pixel[CHANNELS - 1];
    return alpha >= opaque ? 1 : larger(alpha * (1 / opaque), 0);
}

/* Writes the weights, or the samples times those. An infinite sample sets the flag. */
KERNEL weigh(global const SAMPLE *restrict source, global float *restrict plane, global uint *flag,
             frame f, int of_samples)
{
    int has_infinity = 0;
    const span rows = group_range(f.height, 1);
    for (long y = rows.begin; y < rows.end; y++) {
        for (long x = get_local_id(0); x < f.width; x += GROUP) {
            global const SAMPLE *pixel = source + y * f.source_pitch + x * CHANNELS;
            const float sample = pixel[f.channel];
            const float weight = alpha_of(pixel, f.opaque);
            has_infinity |= (sample > FLT_MAX) | (sample < -FLT_MAX);

            /* Mesa 25 miscompiles a choice between a converted byte and the constant 1. */
            const float value = of_samples ? weight * sample : weight;
            plane[y * f.plane_pitch + x] = sample != sample ? 0 : value;
        }
    }
    if (!READS_INTEGERS && has_infinity)
        atomic_or(flag, 1);
}

/* Writes the channel of the result, and copies alpha. */
KERNEL normalise(global const SAMPLE *restrict source, global const float *restrict sums,
                 global const float *restrict weights, global RESULT *restrict result, frame f)
{
    const span rows = group_range(f.height, 1);
    for (long y = rows.begin; y < rows.end; y++) {
        for (long x = get_local_id(0); x < f.width; x += GROUP) {
            global const SAMPLE *pixel = source + y * f.source_pitch + x * CHANNELS;
            global RESULT *out = result + y * f.result_pitch + x * CHANNELS;
            const float sample = pixel[f.channel];
            const float weight = weights[y * f.plane_pitch + x];
            const float mean =
                sums[y * f.plane_pitch + x] / (weight > 1 - ROUNDING_ERROR ? 1 : weight);
            const float min_weight = alpha_of(pixel, f.opaque) > 0 ? 0 : FAINTEST;
            const bool is_defined = (sample == sample) & (weight > min_weight);
            out[f.channel] = to_result(is_defined ? mean : sample, f.rounding);
            if (HAS_ALPHA)
                out[CHANNELS - 1] = to_result(pixel[CHANNELS - 1], f.rounding);
        }
    }
}
