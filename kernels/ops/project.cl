/*
 * Projects a volume along one axis. The host defines SAMPLE, RESULT, IS_FLOAT and STATISTIC. A
 * work-item takes RUN neighbours in a row of the result, so that a CPU reads whole cache lines.
 */
#include "device/prelude.cl"

enum {
    MAXIMUM,
    MINIMUM,
    MEAN,
    SUM,
};

#define RUN (STRIPS ? 256 : 1)

#if IS_FLOAT
typedef float total;
#elif STATISTIC < 2
typedef SAMPLE total;
#else
typedef ulong total;
#endif

/* Floats are summed with Kahan's compensation, and NaN is left out. */
typedef struct {
    total value[RUN];
    float lost[RUN];
    uint count[RUN];
} totals;

/* One pixel's totals, between the slabs of a volume. The host allows 16 bytes for them. */
typedef struct {
    total value;
    float lost;
    uint count;
} carry;

INLINE void add(totals *t, int i, SAMPLE sample)
{
#if IS_FLOAT
    const bool counts = !isnan(sample);
    t->count[i] += counts;
    if (STATISTIC == MAXIMUM || STATISTIC == MINIMUM) {
        t->value[i] = STATISTIC == MAXIMUM ? fmax(t->value[i], sample) : fmin(t->value[i], sample);
        return;
    }
    const float term = (counts ? sample : 0) - t->lost[i];
    const float sum = t->value[i] + term;
    t->lost[i] = isfinite(sum) ? (sum - t->value[i]) - term : 0;
    t->value[i] = sum;
#else
    t->value[i] = STATISTIC == MAXIMUM   ? max(t->value[i], (total)sample)
                  : STATISTIC == MINIMUM ? min(t->value[i], (total)sample)
                                         : t->value[i] + sample;
#endif
}

/* A mean of integers is a fraction of `white`, or if that is 0, is rounded. */
INLINE RESULT finish(const totals *t, int i, long length, float white)
{
#if IS_FLOAT
    return t->count[i] == 0 ? NAN : STATISTIC == MEAN ? t->value[i] / t->count[i] : t->value[i];
#else
    if (STATISTIC != MEAN)
        return t->value[i];
    return white > 0 ? (RESULT)((float)t->value[i] / length / white)
                     : (RESULT)((t->value[i] + length / 2) / length);
#endif
}

/*
 * The steps are in samples: to the next column and row of the result, and along the axis. This
 * launch takes `length` of the axis's `whole` samples, of which `done` came in earlier slabs, and
 * makes `height` rows from `top` on.
 */
KERNEL project(global const SAMPLE *volume, long start, long column_step, long row_step, long step,
               long length, long done, long whole, global carry *carried, global RESULT *result,
               long pitch, long width, long top, long height, float white)
{
    const long runs = (width + RUN - 1) / RUN;
    const span block = group_range(runs * height, GROUP);
    for (long index = block.begin + get_local_id(0); index < block.end; index += GROUP) {
        const long y = index / runs;
        const long x = (index - y * runs) * RUN;
        const int count = min((long)RUN, width - x);
        global const SAMPLE *line = volume + start + y * row_step + x * column_step;
        totals t;
        for (int i = 0; i < count; i++) {
            t.value[i] = STATISTIC == MAXIMUM || STATISTIC == MINIMUM ? line[i * column_step] : 0;
            t.lost[i] = t.count[i] = 0;
        }
        for (int i = 0; done > 0 && i < count; i++) {
            const carry before = carried[y * width + x + i];
            t.value[i] = before.value;
            t.lost[i] = before.lost;
            t.count[i] = before.count;
        }
        for (long k = 0; STRIPS && column_step == 1 && k < length; k++)
            for (int i = 0; i < count; i++)
                add(&t, i, line[k * step + i]);
        for (int i = 0; !(STRIPS && column_step == 1) && i < count; i++)
            for (long k = 0; k < length; k++)
                add(&t, i, line[k * step + i * column_step]);
        for (int i = 0; done + length < whole && i < count; i++)
            carried[y * width + x + i] = (carry){t.value[i], t.lost[i], t.count[i]};
        for (int i = 0; done + length == whole && i < count; i++)
            result[(top + y) * pitch + x + i] = finish(&t, i, whole, white);
    }
}
