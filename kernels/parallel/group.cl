/*
 * Reductions and scans within a work-group, in a fixed order. Every work-item must call them, and
 * `scratch` must hold GROUP values. It is free again when they return.
 */

/* Defines name(value, scratch), which gives every work-item the combination of all their values. */
#define DEFINE_GROUP_REDUCE(name, type, combine)                              \
    INLINE type name(type value, local type *scratch)                         \
    {                                                                         \
        const int item = get_local_id(0);                                     \
        scratch[item] = value;                                                \
        barrier(CLK_LOCAL_MEM_FENCE);                                         \
        for (int rest = GROUP / 2; rest > 0; rest /= 2) {                     \
            if (item < rest)                                                  \
                scratch[item] = combine(scratch[item], scratch[item + rest]); \
            barrier(CLK_LOCAL_MEM_FENCE);                                     \
        }                                                                     \
        const type all = scratch[0];                                          \
        barrier(CLK_LOCAL_MEM_FENCE);                                         \
        return all;                                                           \
    }

/* Defines name(value, &running, scratch): `running` plus the earlier work-items' values. */
#define DEFINE_GROUP_SCAN(name, type)                                   \
    INLINE type name(type value, type *running, local type *scratch)    \
    {                                                                   \
        const int item = get_local_id(0);                               \
        type sum = value;                                               \
        UNROLL                                                          \
        for (int back = 1; back < GROUP; back *= 4) {                   \
            scratch[item] = sum;                                        \
            barrier(CLK_LOCAL_MEM_FENCE);                               \
            UNROLL                                                      \
            for (int i = 1; i < 4; i++)                                 \
                sum += item >= i * back ? scratch[item - i * back] : 0; \
            barrier(CLK_LOCAL_MEM_FENCE);                               \
        }                                                               \
        const type before = *running + sum - value;                     \
        if (GROUP > 1) {                                                \
            if (item == GROUP - 1)                                      \
                scratch[0] = sum;                                       \
            barrier(CLK_LOCAL_MEM_FENCE);                               \
            sum = scratch[0];                                           \
            barrier(CLK_LOCAL_MEM_FENCE);                               \
        }                                                               \
        *running += sum;                                                \
        return before;                                                  \
    }

#define PLUS(a, b) ((a) + (b))

/* A long sum of floats, with Kahan's compensation. */
typedef struct {
    float total, lost;
} compensated;

INLINE void add_to(compensated *sum, float term)
{
    const float owed = term - sum->lost;
    const float total = sum->total + owed;
    sum->lost = (total - sum->total) - owed;
    sum->total = total;
}
