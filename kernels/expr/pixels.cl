/*
 * Loading and storing WIDTH pixels, one vector for each channel. They lie in as many vectors of
 * samples as there are channels, and the last of those may be missing at the end of a row.
 * `type` and `channels` are constants, so only one case of each choice is compiled.
 */

/* As gpuimg_type. */
#define U8 1
#define U16 2
#define F32 3

/* As gi_form in lib/expr/launch.h. */
typedef struct {
    long stride;            /* in bytes */
    long samples;           /* in a row */
    float white;            /* 1 for floats */
    float unit, unit_error; /* 1 / white, and what rounding that lost */
    float unused;
} form;

/* Grey has all three colours alike. */
typedef struct {
    real r, g, b, alpha;
    real band; /* what stands for the pixel in a data band; only calc sets it */
} pixels;

INLINE pixels pixels_of(real r, real g, real b, real alpha)
{
    return (pixels){r, g, b, alpha};
}

/* Three vectors from interleaved samples to planes, and back. */
#if WIDTH == 4
#define FIRSTS(type, p, q, r) (type)(p.s03, q.s2, r.s1)
#define SECONDS(type, p, q, r) (type)(p.s1, q.s03, r.s2)
#define THIRDS(type, p, q, r) (type)(p.s2, q.s1, r.s03)
#define FRONT(type, r, g, b) (type)(r.s0, g.s0, b.s0, r.s1)
#define MIDDLE(type, r, g, b) (type)(g.s1, b.s1, r.s2, g.s2)
#define BACK(type, r, g, b) (type)(b.s2, r.s3, g.s3, b.s3)
#else
#define FIRSTS(type, p, q, r) (type)(p.s0369, p.scf, q.s258b, q.se, r.s147a, r.sd)
#define SECONDS(type, p, q, r) (type)(p.s147a, p.sd, q.s0369, q.scf, r.s258b, r.se)
#define THIRDS(type, p, q, r) (type)(p.s258b, p.se, q.s147a, q.sd, r.s0369, r.scf)
#define FRONT(type, r, g, b)                                                                   \
    (type)(r.s0, g.s0, b.s0, r.s1, g.s1, b.s1, r.s2, g.s2, b.s2, r.s3, g.s3, b.s3, r.s4, g.s4, \
           b.s4, r.s5)
#define MIDDLE(type, r, g, b)                                                                  \
    (type)(g.s5, b.s5, r.s6, g.s6, b.s6, r.s7, g.s7, b.s7, r.s8, g.s8, b.s8, r.s9, g.s9, b.s9, \
           r.sa, g.sa)
#define BACK(type, r, g, b)                                                                    \
    (type)(b.sa, r.sb, g.sb, b.sb, r.sc, g.sc, b.sc, r.sd, g.sd, b.sd, r.se, g.se, b.se, r.sf, \
           g.sf, b.sf)
#endif

/* A vector's place in a row. Past the end it is that of the last, and holds only padding. */
INLINE long kept_within(long index, form f)
{
    return min(index, (f.samples - 1) / WIDTH);
}

/* Defines name(row, vector, channels, form). Samples are shuffled before they widen. */
#define DEFINE_LOAD(name, type)                                                                 \
    INLINE pixels name(global const type *row, long vector, int channels, form f)               \
    {                                                                                           \
        const type p = row[vector * channels];                                                  \
        if (channels == 1)                                                                      \
            return PIXELS(p, p, p, p);                                                          \
        const type q = row[kept_within(vector * channels + 1, f)];                              \
        const type evens = (type)(p.even, q.even);                                              \
        const type odds = (type)(p.odd, q.odd);                                                 \
        if (channels == 2)                                                                      \
            return PIXELS(evens, evens, evens, odds);                                           \
        const type r = row[kept_within(vector * channels + 2, f)];                              \
        if (channels == 3)                                                                      \
            return PIXELS(FIRSTS(type, p, q, r), SECONDS(type, p, q, r), THIRDS(type, p, q, r), \
                          p);                                                                   \
        const type s = row[kept_within(vector * channels + 3, f)];                              \
        const type more_evens = (type)(r.even, s.even);                                         \
        const type more_odds = (type)(r.odd, s.odd);                                            \
        return PIXELS((type)(evens.even, more_evens.even), (type)(odds.even, more_odds.even),   \
                      (type)(evens.odd, more_evens.odd), (type)(odds.odd, more_odds.odd));      \
    }

#define PIXELS(r, g, b, alpha) pixels_of(to_real((r)), to_real((g)), to_real((b)), to_real((alpha)))

DEFINE_LOAD(load_bytes, VECTOR(uchar))
DEFINE_LOAD(load_words, VECTOR(ushort))
DEFINE_LOAD(load_floats, floats)

/* The float nearest to level / white. */
INLINE real fraction_of_white(real level, form f)
{
    return fused(level, f.unit, level * f.unit_error);
}

INLINE pixels load_pixels(global const void *row, long vector, int type, int channels, form f)
{
    pixels p = type == U8    ? load_bytes(row, vector, channels, f)
               : type == U16 ? load_words(row, vector, channels, f)
                             : load_floats(row, vector, channels, f);
    if (type != F32)
        p = pixels_of(fraction_of_white(p.r, f), fraction_of_white(p.g, f),
                      fraction_of_white(p.b, f), fraction_of_white(p.alpha, f));
    return pixels_of(p.r, p.g, p.b, channels % 2 ? 1 : p.alpha);
}

/* Defines name(row, vector, channels, form, r, g, b, alpha). Grey is `r`. */
#define DEFINE_STORE(name, type)                                                                   \
    INLINE void name##_one(global type *row, long index, form f, type samples)                     \
    {                                                                                              \
        if (index * WIDTH < f.samples)                                                             \
            row[index] = samples;                                                                  \
    }                                                                                              \
    INLINE type name##_zip(type a, type b, bool is_back)                                           \
    {                                                                                              \
        type both = a;                                                                             \
        both.even = is_back ? a.hi : a.lo;                                                         \
        both.odd = is_back ? b.hi : b.lo;                                                          \
        return both;                                                                               \
    }                                                                                              \
    INLINE void name(global type *row, long vector, int channels, form f, type r, type g, type b,  \
                     type alpha)                                                                   \
    {                                                                                              \
        _Pragma("unroll") for (int i = 0; i < channels; i++)                                       \
        {                                                                                          \
            type samples = r;                                                                      \
            if (channels == 2)                                                                     \
                samples = name##_zip(r, alpha, i);                                                 \
            else if (channels == 3)                                                                \
                samples = i == 0   ? FRONT(type, r, g, b)                                          \
                          : i == 1 ? MIDDLE(type, r, g, b)                                         \
                                   : BACK(type, r, g, b);                                          \
            else if (channels == 4)                                                                \
                samples = name##_zip(name##_zip(r, b, i / 2), name##_zip(g, alpha, i / 2), i % 2); \
            name##_one(row, i + vector * channels, f, samples);                                    \
        }                                                                                          \
    }

DEFINE_STORE(store_bytes, VECTOR(uchar))
DEFINE_STORE(store_words, VECTOR(ushort))
DEFINE_STORE(store_floats, floats)

/* Clamped and rounded, with NaN as 0. */
#define LEVEL(type, value) \
    VECTOR(convert_##type)(low_bits(within(value, 0, 1) * f.white) & (type)-1)
#define LEVELS(type, p) LEVEL(type, p.r), LEVEL(type, p.g), LEVEL(type, p.b), LEVEL(type, p.alpha)

INLINE void store_pixels(global void *row, long vector, int type, int channels, form f, pixels p)
{
    if (type == U8)
        store_bytes(row, vector, channels, f, LEVELS(uchar, p));
    else if (type == U16)
        store_words(row, vector, channels, f, LEVELS(ushort, p));
    else
        store_floats(row, vector, channels, f, CONVERT(float, p.r), CONVERT(float, p.g),
                     CONVERT(float, p.b), CONVERT(float, p.alpha));
}
