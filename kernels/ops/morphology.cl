/* The last step of the morphological operations. The host defines SAMPLE. */
#include "device/prelude.cl"

typedef PASTE(SAMPLE, 16) samples;

/*
 * result = term - less, stopping at 0; or just term if `less` is NULL. Alpha is the input's.
 * The arrays are taken as flat lists, padding and all, and `result` may be either operand.
 */
KERNEL subtract_and_keep_alpha(global const samples *term, global const samples *less,
                               global const samples *input, global samples *result, long count,
                               int alpha_channels)
{
    const samples is_alpha = PASTE(convert_, PASTE(SAMPLE, 16))(-alpha_lanes(alpha_channels));
    const span share = share_of(count, GROUP);
    for (long i = share.begin + get_local_id(0); i < share.end; i += GROUP) {
        samples value = term[i];
        if (less) /* a comparison with NaN is false, so that NaN stays */
            value = value <= less[i] ? (samples)0 : value - less[i];
        if (alpha_channels)
            value = is_alpha != (samples)0 ? input[i] : value;
        result[i] = value;
    }
}
