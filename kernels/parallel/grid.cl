/*
 * Walking through an image or volume of one channel, WIDTH pixels at a time. The sample type is an
 * argument, so that one program serves all. Define TILE_WIDTH first for tiles of other than 4
 * lanes.
 */
#if STRIPS
#define WIDTH 16
#elif defined(TILE_WIDTH)
#define WIDTH TILE_WIDTH
#else
#define WIDTH 4
#endif
#include "parallel/lanes.cl"

typedef VECTOR(uint) uints;

#define AS(type, v) PASTE(as_, VECTOR(type))(v)

/* As gi_dims. The slices lie one below the other. */
typedef struct {
    int width, height, depth;
    int rows; /* of all slices together */
} grid;

/* As gpuimg_type. */
enum {
    U8 = 1,
    U16,
    F32,
    U32 = 5,
};

/* Visits this work-item's part of `count` items. */
#define EACH_OWN(i, count)                                           \
    for (long i = group_range(count, GROUP).begin + get_local_id(0), \
              end_ = group_range(count, GROUP).end;                  \
         i < end_; i += GROUP)

INLINE uint row_vectors(grid g)
{
    return (g.width + WIDTH - 1) / WIDTH;
}

#define EACH_VECTOR(i, g) EACH_OWN (i, (long)row_vectors(g) * (g).rows)

typedef struct {
    int x, row;
} place;

INLINE place place_of(uint vector, grid g)
{
    const uint row = vector / row_vectors(g);
    return (place){(vector - row * row_vectors(g)) * WIDTH, row};
}

INLINE int size_of(int type)
{
    return type < F32 ? type : 4;
}

/* The bytes from one row of so many samples to the next. */
INLINE long stride_of(long samples, int type)
{
    return (samples * size_of(type) + 63) & -64L;
}

/* The same in samples, for those of 32 bits. */
INLINE long pitch_of(grid g)
{
    return (g.width + 15L) & -16L;
}

INLINE long offset_of(grid g, int type, place at)
{
    return at.row * stride_of(g.width, type) + (long)at.x * size_of(type);
}

/* These four move the bits of samples: the values of integers, and the encoding of floats. */
INLINE uints load_bits(global const uchar *at, int type)
{
    if (type == U8)
        return CONVERT(uint, *(global const VECTOR(uchar) *)at);
    if (type == U16)
        return CONVERT(uint, *(global const VECTOR(ushort) *)at);
    return *(global const uints *)at;
}

INLINE void store_bits(global uchar *at, int type, uints bits)
{
    if (type == U8)
        STORE(uchar, at, CONVERT(uchar, bits));
    else if (type == U16)
        STORE(ushort, at, CONVERT(ushort, bits));
    else
        STORE(uint, at, bits);
}

INLINE uint load_one(global const uchar *row, long x, int type)
{
    return type == U8    ? row[x]
           : type == U16 ? ((global const ushort *)row)[x]
                         : ((global const uint *)row)[x];
}

INLINE void store_one(global uchar *row, long x, int type, uint bits)
{
    if (type == U8)
        row[x] = bits;
    else if (type == U16)
        ((global ushort *)row)[x] = bits;
    else
        ((global uint *)row)[x] = bits;
}

/* A key is an unsigned integer that sorts as its sample does. These take scalars and vectors. */
#define KEY_OF(bits, type) ((type) == F32 ? (bits) ^ (-((bits) >> 31) | 0x80000000u) : (bits))
#define BITS_OF(key, type) ((type) == F32 ? (key) ^ ((((key) >> 31) - 1u) | 0x80000000u) : (key))
#define IS_NAN(bits, type) (((bits)&0x7fffffffu) > ((type) == F32 ? 0x7f800000u : UINT_MAX))
#define IS_FINITE(bits, type) (((bits)&0x7fffffffu) < ((type) == F32 ? 0x7f800000u : UINT_MAX))
#define IS_POSITIVE(bits, type) ((bits)-1u < ((type) == F32 ? 0x7f800000u : UINT_MAX))

/* Defines name(v), which combines the lanes of a vector. */
#if WIDTH == 1
#define DEFINE_FOLD(name, combine) \
    INLINE uint name(uint v)       \
    {                              \
        return v;                  \
    }
#elif WIDTH == 4
#define DEFINE_FOLD(name, combine)             \
    INLINE uint name(uint4 v)                  \
    {                                          \
        const uint2 two = combine(v.lo, v.hi); \
        return combine(two.x, two.y);          \
    }
#else
#define DEFINE_FOLD(name, combine)                      \
    INLINE uint name(uint16 v)                          \
    {                                                   \
        const uint8 eight = combine(v.lo, v.hi);        \
        const uint4 four = combine(eight.lo, eight.hi); \
        const uint2 two = combine(four.lo, four.hi);    \
        return combine(two.x, two.y);                   \
    }
#endif

#define EITHER(a, b) ((a) | (b))
DEFINE_FOLD(fold_or, EITHER)
DEFINE_FOLD(fold_max, max)

/* A bit for each lane of a comparison's result. */
INLINE uint bits_of_lanes(ints truth)
{
#if WIDTH == 16 && CLANG_VECTORS && defined(__x86_64__)
    typedef char bytes __attribute__((vector_size(16)));
    return __builtin_ia32_pmovmskb128(__builtin_convertvector(truth, bytes));
#else
    return fold_or(truth ? AS(uint, (ints)1 << OWN_LANES) : (uints)0);
#endif
}

INLINE ints lanes_of_bits(uint bits)
{
    return ((ints)as_int(bits) & (ints)1 << OWN_LANES) != 0;
}

#define ALL_LANES ((1u << WIDTH) - 1)

INLINE int lowest_bit(uint bits)
{
    return 31 - clz(bits & -bits);
}

/* The lowest stretch of set bits. */
INLINE uint lowest_run(uint bits)
{
    return bits & ~(bits + (bits & -bits));
}

/* A packed mask has a bit for each pixel, and ends each row with at least one that is clear. */
INLINE uint row_words(grid g)
{
    return g.width / 32 + 1;
}

INLINE long word_at(grid g, place at)
{
    return (long)at.row * row_words(g) + at.x / 32;
}

/* The bits of the word that begins at x which stand for pixels. */
INLINE uint bits_within(grid g, int x)
{
    return g.width - x >= 32 ? UINT_MAX : (1u << (g.width - x)) - 1;
}
