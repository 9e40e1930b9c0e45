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
    long stride;       /* in bytes */
    long samples;      /* in a row */
    float white;       /* 1 for floats */
    float unit, trace; /* 1 / white, and what rounding that lost */
    float unused;
} form;

/* Grey has all three colours alike. */
typedef struct {
    real r, g, b, alpha;
} pixels;

INLINE pixels pixels_of(real r, real g, real b, real alpha)
{
    return (pixels){r, g, b, alpha};
}

/* Three vectors from interleaved samples to planes, and back. */
#if WIDTH == 4
#define FIRSTS(p, q, r) (real)(p.s03, q.s2, r.s1)
#define SECONDS(p, q, r) (real)(p.s1, q.s03, r.s2)
#define THIRDS(p, q, r) (real)(p.s2, q.s1, r.s03)
#define FRONT(r, g, b) (mask)(r.s0, g.s0, b.s0, r.s1)
#define MIDDLE(r, g, b) (mask)(g.s1, b.s1, r.s2, g.s2)
#define BACK(r, g, b) (mask)(b.s2, r.s3, g.s3, b.s3)
#else
#define FIRSTS(p, q, r) (real)(p.s0369, p.scf, q.s258b, q.se, r.s147a, r.sd)
#define SECONDS(p, q, r) (real)(p.s147a, p.sd, q.s0369, q.scf, r.s258b, r.se)
#define THIRDS(p, q, r) (real)(p.s258b, p.se, q.s147a, q.sd, r.s0369, r.scf)
#define FRONT(r, g, b) (mask)(r.s0, g.s0, b.s0, r.s1, g.s1, b.s1, r.s2, g.s2, b.s2, r.s3, g.s3, b.s3, r.s4, g.s4, b.s4, r.s5)
#define MIDDLE(r, g, b) (mask)(g.s5, b.s5, r.s6, g.s6, b.s6, r.s7, g.s7, b.s7, r.s8, g.s8, b.s8, r.s9, g.s9, b.s9, r.sa, g.sa)
#define BACK(r, g, b) (mask)(b.sa, r.sb, g.sb, b.sb, r.sc, g.sc, b.sc, r.sd, g.sd, b.sd, r.se, g.se, b.se, r.sf, g.sf, b.sf)
#endif

INLINE real evens(real p, real q)
{
    return (real)(p.even, q.even);
}

INLINE real odds(real p, real q)
{
    return (real)(p.odd, q.odd);
}

/* Integers become the float nearest to their share of white. */
INLINE real load_samples(global const uchar *row, long index, int type, form f)
{
    index = min(index, (f.samples - 1) / WIDTH);
    if (type == F32)
        return ((global const real *)row)[index];
    const real level = type == U8 ? to_real(((global const VECTOR(uchar) *)row)[index])
                                  : to_real(((global const VECTOR(ushort) *)row)[index]);
    return fused(level, f.unit, level * f.trace);
}

INLINE pixels load_pixels(global const uchar *row, long vector, int type, int channels, form f)
{
    const long first = vector * channels;
    const real p = load_samples(row, first, type, f);
    if (channels == 1)
        return pixels_of(p, p, p, 1);
    const real q = load_samples(row, first + 1, type, f);
    if (channels == 2)
        return pixels_of(evens(p, q), evens(p, q), evens(p, q), odds(p, q));
    const real r = load_samples(row, first + 2, type, f);
    if (channels == 3)
        return pixels_of(FIRSTS(p, q, r), SECONDS(p, q, r), THIRDS(p, q, r), 1);
    const real s = load_samples(row, first + 3, type, f);
    return pixels_of(evens(evens(p, q), evens(r, s)), evens(odds(p, q), odds(r, s)),
                     odds(evens(p, q), evens(r, s)), odds(odds(p, q), odds(r, s)));
}

/* The bits to store. Integers are clamped and rounded, and NaN becomes 0. */
INLINE mask encoded(real value, int type, form f)
{
    return type == F32 ? as_mask(value) : low_bits(within(value, 0, 1) * f.white);
}

INLINE void store_samples(global uchar *row, long index, int type, form f, mask bits)
{
    if (index * WIDTH >= f.samples)
        return;
    if (type == U8)
        ((global VECTOR(uchar) *)row)[index] = VECTOR(convert_uchar)(bits & 0xff);
    else if (type == U16)
        ((global VECTOR(ushort) *)row)[index] = VECTOR(convert_ushort)(bits & 0xffff);
    else
        ((global mask *)row)[index] = bits;
}

typedef struct {
    mask front, back;
} zip;

INLINE zip zipped(mask a, mask b)
{
    zip z = {a, a};
    z.front.even = a.lo;
    z.front.odd = b.lo;
    z.back.even = a.hi;
    z.back.odd = b.hi;
    return z;
}

INLINE void store_zip(global uchar *row, long index, int type, form f, zip z)
{
    store_samples(row, index, type, f, z.front);
    store_samples(row, index + 1, type, f, z.back);
}

/* One or two channels take `r`, and then `alpha`. */
INLINE void store_pixels(global uchar *row, long vector, int type, int channels, form f, pixels p)
{
    const long first = vector * channels;
    const mask r = encoded(p.r, type, f);
    const mask g = encoded(p.g, type, f);
    const mask b = encoded(p.b, type, f);
    const mask alpha = encoded(p.alpha, type, f);
    if (channels == 1) {
        store_samples(row, first, type, f, r);
    } else if (channels == 2) {
        store_zip(row, first, type, f, zipped(r, alpha));
    } else if (channels == 3) {
        store_samples(row, first, type, f, FRONT(r, g, b));
        store_samples(row, first + 1, type, f, MIDDLE(r, g, b));
        store_samples(row, first + 2, type, f, BACK(r, g, b));
    } else {
        const zip outer = zipped(r, b);
        const zip inner = zipped(g, alpha);
        store_zip(row, first, type, f, zipped(outer.front, inner.front));
        store_zip(row, first + 2, type, f, zipped(outer.back, inner.back));
    }
}
