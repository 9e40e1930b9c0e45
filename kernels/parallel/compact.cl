/*
 * Compaction: each group counts the samples that it keeps, the host scans the counts, and each
 * group writes its indices from there on. The host defines SAMPLE.
 */
#include "device/prelude.cl"
#include "parallel/group.cl"
#include "parallel/samples.cl"

DEFINE_GROUP_REDUCE(group_sum, ulong, PLUS)
DEFINE_GROUP_SCAN(group_scan, ulong)

/* A bit for each lane that is kept. */
INLINE uint kept_lanes(global const samples *image, walk w, extent e, float low, float high)
{
    const float16 v = convert_float16(image[w.index]);
    int16 kept = (v >= low) & (v <= high) & ((int16)1 << LANES);
    if (!is_whole(w, e))
        kept &= lanes_within(w, e);
    const int8 eight = kept.lo | kept.hi;
    const int4 four = eight.lo | eight.hi;
    return four.x | four.y | four.z | four.w;
}

KERNEL count_kept(global const samples *image, extent e, float low, float high,
                  global ulong *counts)
{
    local ulong scratch[GROUP];
    ulong count = 0;
    for (walk w = start_walk(e); w.index < w.end; step_on(&w, e))
        count += popcount(kept_lanes(image, w, e, low, high));
    count = group_sum(count, scratch);
    if (get_local_id(0) == 0)
        counts[get_group_id(0)] = count;
}

KERNEL write_kept(global const samples *image, extent e, float low, float high,
                  global const ulong *starts, global ulong *indices)
{
    local ulong scratch[GROUP];
    ulong running = starts[get_group_id(0)];
    const span block = group_range(e.vectors, GROUP);
    walk w = start_walk(e);
    /* The work-items scan together, so all go round as often as the first. */
    for (long first = block.begin; first < block.end; first += GROUP) {
        uint kept = w.index < w.end ? kept_lanes(image, w, e, low, high) : 0;
        ulong at = group_scan(popcount(kept), &running, scratch);
        const long start = kept ? w.index / e.row_vectors * e.row_samples + w.column * 16 : 0;
        for (; kept; kept &= kept - 1)
            indices[at++] = start + popcount(~kept & (kept - 1));
        step_on(&w, e);
    }
}
