/*
 * Histograms. Each group counts its range into 32-bit bins of its own, and a second launch adds
 * those up in 64 bits. The host defines SAMPLE, IS_FLOAT, and LOCAL_BINS: the bins to keep in local
 * memory, or 0 if there are too many.
 */
#include "device/prelude.cl"
#include "parallel/samples.cl"

typedef struct {
    uint bins;
    uint levels;     /* of integers: maxval + 1 */
    float low, high; /* of floats */
    float scale;     /* bins / ((high - low) / 2): halves cannot overflow */
    int counts_keys; /* of floats, instead: see gi_count_key_halves */
    int prefix;
} binning;

/* A bin for each lane, or -1. */
INLINE int16 bins_of(samples v, binning b)
{
#if IS_FLOAT
    if (b.counts_keys) {
        const uint16 key = as_uint16(v) ^ (-(as_uint16(v) >> 31) | 0x80000000u);
        const int16 high = v == v ? as_int16(key >> 16) : -1;
        return b.prefix < 0 ? high : high == b.prefix ? as_int16(key & 0xffff) : -1;
    }
    const int16 bin = convert_int16_sat((v * 0.5f - b.low * 0.5f) * b.scale);
    return (v >= b.low) & (v <= b.high) ? min(bin, (int16)((int)b.bins - 1)) : -1;
#else
    const uint16 level = min(convert_uint16(v), (uint16)(b.levels - 1));
    return as_int16(b.bins == b.levels ? level : level * b.bins / b.levels);
#endif
}

KERNEL count_partials(global const samples *image, extent e, binning b, global uint *parts)
{
    global uint *part = parts + get_group_id(0) * b.bins;
#if LOCAL_BINS
    local uint counts[LOCAL_BINS];
#else
    global uint *counts = part;
#endif
    for (uint bin = get_local_id(0); bin < b.bins; bin += GROUP)
        counts[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    for (walk w = start_walk(e); w.index < w.end; step_on(&w, e)) {
        union {
            int16 all;
            int at[16];
        } bins = {bins_of(image[w.index], b)};
        if (!is_whole(w, e))
            bins.all |= ~lanes_within(w, e);
        UNROLL
        for (int lane = 0; lane < 16; lane++) {
            if (bins.at[lane] < 0)
                continue;
            if (GROUP == 1)
                counts[bins.at[lane]]++;
            else
                atomic_inc(&counts[bins.at[lane]]);
        }
    }

    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = get_local_id(0); LOCAL_BINS && bin < b.bins; bin += GROUP)
        part[bin] = counts[bin];
}

KERNEL add_parts(global const uint *parts, int part_count, int bins, global ulong *counts)
{
    const span block = group_range(bins, GROUP);
    for (long bin = block.begin + get_local_id(0); bin < block.end; bin += GROUP) {
        ulong count = 0;
#if !CLANG_VECTORS
#pragma unroll 16
#endif
        for (long part = 0; part < part_count; part++)
            count += parts[part * bins + bin];
        counts[bin] = count;
    }
}
