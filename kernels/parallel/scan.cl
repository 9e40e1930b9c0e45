/*
 * Exclusive prefix sums, in two launches so that no group waits for another: each group adds up its
 * block, then scans it, starting from the sum of the earlier blocks. The host defines VALUE.
 */
#include "device/prelude.cl"
#include "parallel/group.cl"

/* Sixteen bytes are what a GPU's work-item loads and stores at once. */
#if STRIPS
#define WIDTH 8
#else
#define WIDTH 4
#endif
#include "parallel/lanes.cl"

typedef VECTOR(VALUE) vector;

typedef union {
    vector all;
    VALUE at[WIDTH];
} values;

DEFINE_GROUP_REDUCE(group_sum, ulong, PLUS)
DEFINE_GROUP_SCAN(group_scan, VALUE)
DEFINE_SCAN_LANES(VALUE)

/* Vector i of a list, with zeros beyond its end. */
INLINE values load(global const vector *list, long i, long length)
{
    values v = {(vector)0};
    if ((i + 1) * WIDTH <= length) {
        v.all = list[i];
    } else {
        UNROLL
        for (int lane = 0; lane < WIDTH; lane++)
            v.at[lane] = i * WIDTH + lane < length ? ((global const VALUE *)(list + i))[lane] : 0;
    }
    return v;
}

INLINE span own_vectors(long length)
{
    return group_range((length + WIDTH - 1) / WIDTH, GROUP);
}

KERNEL sum_blocks(global const vector *list, long length, global ulong *totals)
{
    local ulong scratch[GROUP];
    const span block = own_vectors(length);
    ulong sum = 0;
    for (long i = block.begin + get_local_id(0); i < block.end; i += GROUP) {
        const values v = load(list, i, length);
        UNROLL
        for (int lane = 0; lane < WIDTH; lane++)
            sum += v.at[lane];
    }
    sum = group_sum(sum, scratch);
    if (get_local_id(0) == 0)
        totals[get_group_id(0)] = sum;
}

KERNEL scan_blocks(global const vector *list, long length, global const ulong *totals,
                   global vector *sums)
{
    local ulong scratch[GROUP];
    ulong earlier = 0;
    for (int group = get_local_id(0); group < get_group_id(0); group += GROUP)
        earlier += totals[group];
    VALUE running = group_sum(earlier, scratch);

    const span block = own_vectors(length);
    for (long first = block.begin; first < block.end; first += GROUP) {
        const long i = first + get_local_id(0);
        const vector own = load(list, i, length).all;
        const values inclusive = {scan_lanes(own)};
        const VALUE before = group_scan(inclusive.at[WIDTH - 1], &running, (local VALUE *)scratch);
        if (i < block.end)
            sums[i] = before + inclusive.all - own;
    }
}
