/*
 * What every program starts with. The device layer has defined:
 *   GROUP              work-items in a group: a power of two up to 256
 *   STRIPS             1 where a group is one work-item that streams through memory, as suits a CPU
 *   NVIDIA_GENERATION  the major compute capability, or 0 on other devices
 *   MESA               1 on Mesa's Rusticl
 *
 * Launches are one-dimensional. Rows of an array start at multiples of 64 bytes, and the padding
 * after a row, which holds anything, may be read and written.
 */

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void

/* Mesa inlines by itself, and version 25 can miscompile structs that Clang has inlined first. */
#if MESA
#define INLINE static inline
#else
#define INLINE static inline __attribute__((always_inline))
#endif

/* For a function that is seldom run, or too large to compile at each use. */
#define NOINLINE static __attribute__((noinline))

#define PASTE_NOW(a, b) a##b
#define PASTE(a, b) PASTE_NOW(a, b)

/* Clang compiling for a CPU offers vectors of any width and alignment. */
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define CLANG_VECTORS 1
#else
#define CLANG_VECTORS 0
#endif

/* Asks a CPU to bring an address, which need not be valid, into its second cache. */
#if CLANG_VECTORS
#define PREFETCH(at) __builtin_prefetch((const void *)(size_t)(at), 0, 2)
#else
#define PREFETCH(at) ((void)0)
#endif

/* Tiles run on a CPU only to be tested, and unrolled they take it minutes to compile. */
#if CLANG_VECTORS && !STRIPS
#define UNROLL _Pragma("nounroll")
#else
#define UNROLL _Pragma("unroll")
#endif

/* For a loop that a CPU gains nothing from unrolling, but time to compile. */
#if CLANG_VECTORS
#define ROLLED_ON_CPU _Pragma("nounroll")
#else
#define ROLLED_ON_CPU _Pragma("unroll")
#endif

typedef struct {
    long begin, end;
} span;

/* This group's part of `count` items: consecutive ones, from a multiple of `grain`. */
INLINE span group_range(long count, long grain)
{
    const long grains = (count + grain - 1) / grain;
    const long each = (grains + get_num_groups(0) - 1) / get_num_groups(0) * grain;
    const long begin = min((long)get_group_id(0) * each, count);
    return (span){begin, min(begin + each, count)};
}

/* The number of each lane of a vector of 16. */
#define LANES ((int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))

/* True in the lanes that hold alpha, given a pixel's 2 or 4 channels. Given 0, true in none. */
INLINE int16 alpha_lanes(int channels)
{
    return (LANES & (channels - 1)) == channels - 1;
}

/* A lone work-item waits for nobody, yet a barrier would make PoCL cut its kernel in pieces. */
#if GROUP == 1
#undef barrier
#define barrier(fence) ((void)0)
#endif
