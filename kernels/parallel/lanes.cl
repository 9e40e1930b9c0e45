/* One text for vectors of WIDTH lanes, where WIDTH is 1, 4, 8 or 16. Define it first. */

#if WIDTH == 1
#define VECTOR(type) type
#define OWN_LANES 0
#elif WIDTH == 4
#define VECTOR(type) PASTE(type, 4)
#define OWN_LANES (LANES.s0123)
#elif WIDTH == 8
#define VECTOR(type) PASTE(type, 8)
#define OWN_LANES (LANES.lo)
#else
#define VECTOR(type) PASTE(type, 16)
#define OWN_LANES LANES
#endif

typedef VECTOR(float) floats;
typedef VECTOR(int) ints;

#define CONVERT(type, v) PASTE(convert_, VECTOR(type))(v)
#define LANE(type, v, i) (((type *)&(v))[i])

/* At any address. PoCL makes vload of single loads, which is far slower. */
#if CLANG_VECTORS
#define LOAD_LANES(type, count, at) \
    (((global const struct __attribute__((packed)) { PASTE(type, count) v; } *)(at))->v)
#else
#define LOAD_LANES(type, count, at) PASTE(vload, count)(0, at)
#endif

#if WIDTH == 1
#define LOAD(type, at) (*(at))
#else
#define LOAD(type, at) LOAD_LANES(type, WIDTH, at)
#endif

/* At a multiple of the vector's size. */
#define STORE(type, at, v) (*(global VECTOR(type) *)(at) = (v))

/* These give `b` if either is NaN, and so are one instruction where fmax and fmin are three. */
INLINE floats larger(floats a, floats b)
{
    return a > b ? a : b;
}

INLINE floats smaller(floats a, floats b)
{
    return a < b ? a : b;
}

/* The nearest whole numbers, for magnitudes below 2^22. */
INLINE floats nearest(floats v)
{
    return v + 0x1.8p23f - 0x1.8p23f;
}

/* Defines scan_lanes(v), the inclusive sums within a vector. */
#if WIDTH == 8 && CLANG_VECTORS
#define DEFINE_SCAN_LANES(type)                                               \
    INLINE VECTOR(type) scan_lanes(VECTOR(type) v)                            \
    {                                                                         \
        const VECTOR(type) zeros = 0;                                         \
        v += __builtin_shufflevector(v, zeros, 8, 0, 1, 2, 8, 4, 5, 6);       \
        v += __builtin_shufflevector(v, zeros, 8, 8, 0, 1, 8, 8, 4, 5);       \
        return v + __builtin_shufflevector(v, zeros, 8, 8, 8, 8, 3, 3, 3, 3); \
    }
#else
#define DEFINE_SCAN_LANES(type)                       \
    INLINE VECTOR(type) scan_lanes(VECTOR(type) v)    \
    {                                                 \
        UNROLL                                        \
        for (int i = 1; i < WIDTH; i++)               \
            LANE(type, v, i) += LANE(type, v, i - 1); \
        return v;                                     \
    }
#endif
