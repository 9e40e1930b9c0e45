/* The last step of the morphological operations. The host defines SAMPLE. */
#include "device/prelude.cl"

typedef PASTE(SAMPLE, 16) samples;

/*
 * result = term - subtrahend, stopping at 0; or just term if `subtrahend` is NULL. Alpha is the
 * input's. The arrays are taken as flat lists, padding and all, and `result` may be either operand.
 */
KERNEL subtract_and_keep_alpha(global const samples *term, global const samples *subtrahend,
                               global const samples *input, global samples *result, long count,
                               int alpha_channels)
{
    const samples is_alpha = PASTE(convert_, PASTE(SAMPLE, 16))(-alpha_lanes(alpha_channels));
    const span block = group_range(count, GROUP);
    for (long i = block.begin + get_local_id(0); i < block.end; i += GROUP) {
        samples value = term[i];
        if (subtrahend) /* a comparison with NaN is false, so that NaN stays */
            value = value <= subtrahend[i] ? (samples)0 : value - subtrahend[i];
        if (alpha_channels)
            value = is_alpha != (samples)0 ? input[i] : value;
        result[i] = value;
    }
}
