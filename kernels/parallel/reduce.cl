/*
 * Totals over an image, all in one pass. Each group writes its own, and the host adds those up.
 *
 * The host defines SAMPLE and OTHER, the types of the two images; HAS_OTHER; WANTED, the bits of
 * the totals to form; and EXACT, which is 1 to work in integers. It gives a work-item at most 4096
 * vectors, which keeps counts within an int and the compensated sums accurate.
 */
#include "device/prelude.cl"
#include "parallel/group.cl"
#include "parallel/samples.cl"

/* As in lib/parallel/reduce.h. */
enum {
    SUM,
    MAGNITUDES,
    SQUARES,
    POWERS,
    PRODUCTS,
    SUM_COUNT,
    MIN_TERM = SUM_COUNT,
    MAX_TERM,
    COUNT,
};

#define WANTS(total) ((WANTED >> (total)) & 1)

/* A CPU keeps a vector of running totals; a GPU has too few registers, and no need. */
#define FOLD_TO_8(v, f) f((v).lo, (v).hi)
#define FOLD_4(v, f) f(f((v).s0, (v).s2), f((v).s1, (v).s3))
#define FOLD_8(v, f) FOLD_4(f((v).lo, (v).hi), f)
#if STRIPS
#define RUNNING(type) PASTE(type, 8)
#define NARROW(v, f) FOLD_TO_8(v, f)
#define FINISH(v, f) FOLD_8(v, f)
#else
#define RUNNING(type) type
#define NARROW(v, f) FOLD_8(FOLD_TO_8(v, f), f)
#define FINISH(v, f) (v)
#endif

#if EXACT
#define TERM int
#define NO_TERM INT_MAX
#define LESSER min
#define GREATER max
typedef long total;
typedef RUNNING(long) running;

/* A product of two bytes fits an int with room to spare; one of 16-bit samples does not. */
#define PRODUCT(a, b)                          \
    (sizeof(SAMPLE) == 1 ? WIDE_SUM((a) * (b)) \
                         : NARROW(convert_long16(a) * convert_long16(b), PLUS))
#define WIDE_SUM(v) PASTE(convert_, RUNNING(long))(NARROW(v, PLUS))
#define ADD(sum, v) ((sum) += WIDE_SUM(v))
#define ADD_PRODUCT(sum, a, b) ((sum) += PRODUCT(a, b))
#define add_totals PLUS

INLINE total finish(running sum)
{
    return FINISH(sum, PLUS);
}
#else
#define TERM float
#define NO_TERM NAN
#define LESSER fmin
#define GREATER fmax

/* A sum in two floats: its rounded value, and what the rounding lost (Knuth's two-sum). */
typedef float2 total;
typedef struct {
    RUNNING(float) x, y;
} running;

#define TWO_SUM(type, sum, term)                                   \
    do {                                                           \
        const type rounded = (sum).x + (term);                     \
        const type taken = rounded - (sum).x;                      \
        (sum).y += ((sum).x - (rounded - taken)) + ((term)-taken); \
        (sum).x = rounded;                                         \
    } while (0)

INLINE void add_terms(running *sum, float16 terms)
{
    const RUNNING(float) few = NARROW(terms, PLUS);
    TWO_SUM(RUNNING(float), *sum, few);
}

#define ADD(sum, v) add_terms(&(sum), v)
#define ADD_PRODUCT(sum, a, b) add_terms(&(sum), (a) * (b))

INLINE total add_totals(total a, total b)
{
    TWO_SUM(float, a, b.x);
    return (total)(a.x, a.y + b.y);
}

INLINE total finish(running sum)
{
    total all = 0;
    for (int i = 0; i < sizeof sum.x / sizeof(float); i++)
        all = add_totals(all, (total)(((float *)&sum.x)[i], ((float *)&sum.y)[i]));
    return all;
}
#endif

typedef PASTE(OTHER, 16) others;
typedef PASTE(TERM, 16) terms;
#define to_terms PASTE(convert_, PASTE(TERM, 16))

/* How a sample becomes a term: (sample - other) * scale - centre. Only floats are changed so. */
typedef struct {
    float scale, centre;
    float power, unit; /* POWERS adds up (|term| / unit)^power */
} term_params;

typedef struct {
    running sums[SUM_COUNT];
    RUNNING(TERM) minimum, maximum;
    RUNNING(int) count;
} tally;

INLINE void count_in(tally *t, terms a, terms b, int16 counts, term_params r)
{
    terms term = HAS_OTHER ? (a == b ? 0 : a - b) : a;
#if !EXACT
    term = term * r.scale - r.centre;
#endif
    if (WANTS(MIN_TERM))
        t->minimum = LESSER(t->minimum, NARROW(counts ? term : NO_TERM, LESSER));
    if (WANTS(MAX_TERM))
        t->maximum = GREATER(t->maximum, NARROW(counts ? term : -NO_TERM, GREATER));
    counts &= term == term;
    if (WANTS(COUNT))
        t->count -= NARROW(counts, PLUS);
    term = counts ? term : 0;
    const terms magnitude = term < 0 ? -term : term;
    if (WANTS(SUM))
        ADD(t->sums[SUM], term);
    if (WANTS(MAGNITUDES))
        ADD(t->sums[MAGNITUDES], magnitude);
    if (WANTS(SQUARES))
        ADD_PRODUCT(t->sums[SQUARES], term, term);
    if (WANTS(PRODUCTS))
        ADD_PRODUCT(t->sums[PRODUCTS], counts ? a : 0, counts ? b : 0);
#if !EXACT
    if (WANTS(POWERS))
        ADD(t->sums[POWERS], pow(min(magnitude / r.unit, 1.0f), r.power));
#endif
}

DEFINE_GROUP_REDUCE(group_total, total, add_totals)
DEFINE_GROUP_REDUCE(group_min, TERM, LESSER)
DEFINE_GROUP_REDUCE(group_max, TERM, GREATER)
DEFINE_GROUP_REDUCE(group_count, int, PLUS)

/* As in lib/parallel/reduce.c. */
typedef struct {
    total sums[SUM_COUNT];
    float minimum, maximum;
    long count;
} part;

/* `other` is a flat list laid out like `image`, whatever its type. */
KERNEL reduce(global const samples *image, global const others *other, extent e, term_params r,
              global part *parts)
{
    local total scratch[GROUP];
    tally t = {.minimum = NO_TERM, .maximum = -NO_TERM};
    walk w = start_walk(e);
    /* Small samples need several loads in flight, which only a loop without masks allows. */
    if (EXACT && is_solid(e)) {
        _Pragma("unroll 4") for (; w.index < w.end; w.index += GROUP)
            count_in(&t, to_terms(image[w.index]), HAS_OTHER ? to_terms(other[w.index]) : 0, -1, r);
    }
    for (; w.index < w.end; step_on(&w, e)) {
        const terms a = to_terms(image[w.index]);
        const terms b = HAS_OTHER ? to_terms(other[w.index]) : 0;
        if (is_whole(w, e))
            count_in(&t, a, b, -1, r);
        else
            count_in(&t, a, b, lanes_within(w, e), r);
    }

    part all = {0};
    UNROLL
    for (int i = 0; i < SUM_COUNT; i++)
        if (WANTS(i))
            all.sums[i] = group_total(finish(t.sums[i]), scratch);
    if (WANTS(MIN_TERM))
        all.minimum = group_min(FINISH(t.minimum, LESSER), (local TERM *)scratch);
    if (WANTS(MAX_TERM))
        all.maximum = group_max(FINISH(t.maximum, GREATER), (local TERM *)scratch);
    if (WANTS(COUNT))
        all.count = group_count(FINISH(t.count, PLUS), (local int *)scratch);
    if (get_local_id(0) == 0)
        parts[get_group_id(0)] = all;
}
