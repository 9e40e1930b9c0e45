/*
 * Rank filters. The input is first padded with its nearest samples, as keys, so that a window's
 * pixels lie at fixed offsets. The host defines KEY, a type of the samples' size, and one of:
 *
 * - SHARED, OWN and MERGE, for a small window: sorting networks, of which the compiler keeps what
 *   the result needs. With UNPADDED as well, a strip reads the input itself.
 * - HISTOGRAM, for bytes: Huang's histogram, which slides down each column.
 * - COUNT, a type that holds the window's size: bisection of the value, bit by bit.
 */
#include "device/prelude.cl"

/* As in lib/objects/rank.c. All are in samples or rows. */
typedef struct {
    long pitch, slice; /* of the padded input */
    long origin;       /* of its first true sample */
    long stride;       /* of the image and the result */
    int samples;       /* in a row */
    int height, depth;
    int channels;
    int left, top, front; /* the margins */
    int rank;
    int is_float;
    int column_count;
} plan;

/* A column of the window. */
typedef struct {
    long offset, length;
} column;

#if STRIPS && CLANG_VECTORS
#define WIDE 1
/* A vector fits one register. Counting is faster in halves, whose comparisons need no masks. */
#if defined(COUNT) || !defined(__AVX512F__)
#define COLUMNS (32 / (int)sizeof(KEY))
#else
#define COLUMNS (64 / (int)sizeof(KEY))
#endif
typedef KEY keys __attribute__((ext_vector_type(COLUMNS)));
#else
#define WIDE 0
#define COLUMNS 1
typedef KEY keys;
#endif

/* What moves at once: a vector, or on a GPU a word of several samples. */
#if WIDE || defined(UNPADDED)
typedef keys block;
#else
typedef uint block;
#endif
#define BLOCK ((int)(sizeof(block) / sizeof(KEY)))

/* NaN, whatever its sign, sorts above all numbers. */
#define KEY_OF(v, zero) \
    (((v)&0x7fffffffu) > 0x7f800000u ? (zero) | 0xffc00000u : (v) ^ (-((v) >> 31) | 0x80000000u))
#define BITS_OF(key) ((key) ^ ((((key) >> 31) - 1u) | 0x80000000u))

#if KEY_BITS == 32
#define ENCODE(v, type) (p.is_float ? KEY_OF(v, (type)0) : (v))
#define DECODE(key) (p.is_float ? BITS_OF(key) : (key))
#else
#define ENCODE(v, type) (v)
#define DECODE(key) (key)
#endif

/* A CPU compares signed vectors faster, so for counting its keys have their top bit flipped. */
#if WIDE && defined(COUNT)
#define BIAS ((KEY)((KEY)1 << (KEY_BITS - 1)))
#else
#define BIAS ((KEY)0)
#endif

/* A group takes whole rows. */
KERNEL pad(global const KEY *image, plan p, global KEY *padded)
{
    const int height = p.height + 2 * p.top;
    const int inner = p.samples / BLOCK * BLOCK;
    const span rows = group_range((long)height * (p.depth + 2 * p.front), 1);
    for (int row = rows.begin; row < rows.end; row++) {
        const long y = clamp(row % height - p.top, 0, p.height - 1);
        const long z = clamp(row / height - p.front, 0, p.depth - 1);
        global const KEY *in = image + (z * p.height + y) * p.stride;
        global KEY *out = padded + row * p.pitch + p.left;
        for (int x = get_local_id(0) * BLOCK; x < inner; x += GROUP * BLOCK)
            *(global block *)(out + x) = ENCODE(*(global const block *)(in + x), block) ^ BIAS;
        for (int i = get_local_id(0); i < p.pitch - inner; i += GROUP) {
            const int x = i < p.left ? i - p.left : i - p.left + inner;
            const int channel = p.channels > 1 ? (x + p.left * p.channels) % p.channels : 0;
            out[x] = ENCODE(in[clamp(x, channel, p.samples - p.channels + channel)], KEY) ^ BIAS;
        }
    }
}

INLINE global const KEY *row_of(global const KEY *padded, plan p, uint row)
{
    return padded + p.origin + row / p.height * p.slice + row % p.height * p.pitch;
}

INLINE keys load_keys(global const KEY *at)
{
    return ((global const struct __attribute__((packed, aligned(sizeof(KEY)))) { keys v; } *)at)->v;
}

#ifdef MERGE

#if WIDE || KEY_BITS == 32 || defined(UNPADDED)
#define LOWER(a, b) ((a) < (b) ? (a) : (b))
#define HIGHER(a, b) ((a) < (b) ? (b) : (a))
#define FETCH(row, x) load_keys((row) + (x))
#else
/* Pairs of 16-bit numbers, which take one instruction from NVIDIA's Hopper on. */
#if NVIDIA_GENERATION >= 9
#define DEFINE_EXTREME(name, which)                                           \
    INLINE uint name(uint a, uint b)                                          \
    {                                                                         \
        uint result;                                                          \
        __asm__(#which ".u16x2 %0, %1, %2;" : "=r"(result) : "r"(a), "r"(b)); \
        return result;                                                        \
    }
#else
#define DEFINE_EXTREME(name, which)                          \
    INLINE uint name(uint a, uint b)                         \
    {                                                        \
        return as_uint(which(as_ushort2(a), as_ushort2(b))); \
    }
#endif
DEFINE_EXTREME(LOWER, min)
DEFINE_EXTREME(HIGHER, max)

/* The word at any sample, from the aligned ones around it. The device is little-endian. */
INLINE uint FETCH(global const KEY *row, int x)
{
    global const uint *words = (global const uint *)(row + (x & -BLOCK));
    const int shift = (x & (BLOCK - 1)) * KEY_BITS;
    return shift ? words[0] >> shift | words[1] << (32 - shift) : words[0];
}
#endif

#define X(i, j)                                \
    {                                          \
        const block lower = LOWER(v##i, v##j); \
        v##j = HIGHER(v##i, v##j);             \
        v##i = lower;                          \
    }

#define M(i, j)                                  \
    {                                            \
        const block higher = HIGHER(v##i, v##j); \
        least = LOWER(least, higher);            \
    }

/*
 * Fills `found` for a row and the one `step` below it. The pixels that their windows share are
 * sorted once. Each window then sorts its own pixels, one for each column, which OWN finds by
 * `down`.
 */
#define SELECT_PAIR                 \
    SHARED                          \
    UNROLL                          \
    for (int i = 0; i < 2; i++) {   \
        const int down = i * step;  \
        block least = ~(block)0;    \
        OWN MERGE found[i] = least; \
    }

/* A row without a partner in its group and its slice pairs with itself. */
INLINE int step_to_partner(plan p, int row, int end)
{
    return row + 1 < end && (row + 1) % p.height != 0;
}

#ifdef UNPADDED

/* The keys at `x + offset`, where they reach beyond an end of the row. */
NOINLINE void load_clamped(global const KEY *row, int x, int offset, int samples, int channels,
                           keys *result)
{
    KEY *lanes = (KEY *)result;
    const int start = x + offset;
    const int count = min(COLUMNS, samples - x);
    const int begin = clamp(-start, 0, count);
    const int end = clamp(samples - start, begin, count);
    *result = 0;
    for (int i = begin; i < end; i++)
        lanes[i] = row[start + i];
    for (int i = 0; i < begin; i++)
        lanes[i] = row[(x + i) % channels];
    for (int i = end; i < count; i++)
        lanes[i] = row[samples - channels + (x + i) % channels];
}

INLINE keys load_tap(global const KEY *row, int x, int offset, plan p)
{
    if (offset == 0 || (offset < 0 ? x + offset >= 0 : x + offset + COLUMNS <= p.samples))
        return load_keys(row + x + offset);
    keys clamped;
    load_clamped(row, x, offset, p.samples, p.channels, &clamped);
    return clamped;
}

#define ROW_AT(y, z) \
    (image + ((long)clamp(z, 0, p.depth - 1) * p.height + clamp(y, 0, p.height - 1)) * p.stride)
#define T(i, dx, dy, dz) keys v##i = load_tap(ROW_AT(y + (dy), z + (dz)), x, dx, p);

/* For integers, which are their own keys. */
KERNEL by_network_unpadded(global const KEY *image, plan p, global const column *columns, int first,
                           int count, global KEY *result)
{
    const span rows = group_range(count, 2);
    for (int row = first + rows.begin, step; row < first + rows.end; row += 1 + step) {
        step = step_to_partner(p, row, first + rows.end);
        const int y = row % p.height;
        const int z = row / p.height;
        for (int x = 0; x < p.samples; x += COLUMNS) {
            keys found[2];
            SELECT_PAIR;
            *(global keys *)(result + row * p.stride + x) = found[0];
            *(global keys *)(result + (row + step) * p.stride + x) = found[1];
        }
    }
}

#else

#define T(i, x, y, z) block v##i = FETCH(at + (y)*p.pitch + (z)*p.slice, (x) + shift);

INLINE void select_pair(global const KEY *at, plan p, int shift, int step, block *found)
{
    SELECT_PAIR;
}

KERNEL by_network(global const KEY *padded, plan p, global const column *columns, int first,
                  int count, global KEY *result)
{
    const span rows = group_range(count, 2);
    for (int row = first + rows.begin, step; row < first + rows.end; row += 1 + step) {
        step = step_to_partner(p, row, first + rows.end);
        global const KEY *in = row_of(padded, p, row);
        for (int x = get_local_id(0) * BLOCK; x < p.samples; x += GROUP * BLOCK) {
            block found[2];
            select_pair(in + x, p, 0, step, found);
#if !WIDE && KEY_BITS == 8
            /* The upper byte of each half decides its order, so a second pass moves the lower
             * there. */
            block lower[2];
            select_pair(in + x, p, -1, step, lower);
            found[0] = (found[0] & 0xff00ff00) | (lower[0] >> 8 & 0x00ff00ff);
            found[1] = (found[1] & 0xff00ff00) | (lower[1] >> 8 & 0x00ff00ff);
#endif
            *(global block *)(result + row * p.stride + x) = DECODE(found[0]);
            *(global block *)(result + (row + step) * p.stride + x) = DECODE(found[1]);
        }
    }
}

#endif

#elif defined(HISTOGRAM)

#define BAND 64

/* The bins of one work-item lie in one bank of local memory. */
#define PER_WORD (4 / (int)sizeof(HISTOGRAM))
#define BIN(value) bins[(value) / PER_WORD * PER_WORD * GROUP + (value) % PER_WORD]

KERNEL by_histogram(global const KEY *padded, plan p, global const column *columns, int first,
                    int count, global KEY *result)
{
    local HISTOGRAM histograms[256 * GROUP];
    local HISTOGRAM *bins = histograms + get_local_id(0) * PER_WORD;
    const span own = group_range((long)p.samples * ((count + BAND - 1) / BAND), GROUP);
    for (long i = own.begin + get_local_id(0); i < own.end; i += GROUP) {
        const int x = i % p.samples;
        const int top = first + i / p.samples * BAND;
        uint level = 0;
        int below = 0; /* samples of the window that are less than the level */
        for (int row = top; row < min(top + BAND, first + count); row++) {
            global const KEY *at = row_of(padded, p, row) + x;
            if (row == top || row % p.height == 0) {
                for (uint value = 0; value < 256; value++)
                    BIN(value) = 0;
                level = below = 0;
                for (int c = 0; c < p.column_count; c++)
                    for (int k = 0; k < columns[c].length; k++) {
                        const uint value = at[columns[c].offset + k * p.pitch];
                        BIN(value)++;
                    }
            } else {
                for (int c = 0; c < p.column_count; c++) {
                    global const KEY *above = at + columns[c].offset - p.pitch;
                    const uint leaving = above[0];
                    const uint entering = above[columns[c].length * p.pitch];
                    BIN(leaving)--;
                    BIN(entering)++;
                    below += (entering < level) - (leaving < level);
                }
            }
            while (below > p.rank) {
                level--;
                below -= BIN(level);
            }
            for (; below + BIN(level) <= p.rank; level++)
                below += BIN(level);
            result[row * p.stride + x] = level;
        }
    }
}

#else

#if WIDE
typedef COUNT counts __attribute__((ext_vector_type(COLUMNS)));
#define LIKE(type, truth) __builtin_convertvector(truth, type)
#define IS_LESS(a, b) (LIKE(__typeof__(a < b), a) < LIKE(__typeof__(a < b), b))
#else
typedef int counts;
#define LIKE(type, truth) (-(truth))
#define IS_LESS(a, b) ((a) < (b))
#endif

KERNEL by_counting(global const KEY *padded, plan p, global const column *columns, int first,
                   int count, global KEY *result)
{
    const uint per_row = (p.samples + COLUMNS - 1) / COLUMNS;
    const span own = group_range((long)per_row * count, GROUP);
    for (long i = own.begin + get_local_id(0); i < own.end; i += GROUP) {
        const int row = first + i / per_row;
        const int x = i % per_row * COLUMNS;
        global const KEY *at = row_of(padded, p, row) + x;
        keys found = 0;
        for (KEY bit = (KEY)1 << (KEY_BITS - 1); bit; bit >>= 1) {
            const keys trial = (found | bit) ^ BIAS;
            counts below = 0;
            counts more = 0; /* a second sum, so that the additions need not wait for each other */
            for (int c = 0; c < p.column_count; c++) {
                global const KEY *next = at + columns[c].offset;
                int rest = columns[c].length;
                for (; rest > 1; rest -= 2, next += 2 * p.pitch) {
                    below -= LIKE(counts, IS_LESS(load_keys(next), trial));
                    more -= LIKE(counts, IS_LESS(load_keys(next + p.pitch), trial));
                }
                if (rest)
                    below -= LIKE(counts, IS_LESS(load_keys(next), trial));
            }
            found |= LIKE(keys, below + more <= (COUNT)p.rank) & bit;
        }
        *(global keys *)(result + row * p.stride + x) = DECODE(found);
    }
}

#endif
