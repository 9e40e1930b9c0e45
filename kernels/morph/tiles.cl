/*
 * Dilation and erosion for GPUs.
 *
 * A work-item owns a column, one 32-bit word wide and ROWS high, and keeps its extremes over the
 * current span of rows in registers. The group shares these through local memory, where any
 * work-item can read them at any byte offset. The last work-items only supply the halo.
 */
#include "device/prelude.cl"
#include "morph/step.cl"

#define WORD_SAMPLES (4 / SAMPLE_BYTES)
#define QUADS (ROWS / 4)

/* The extremes of two pairs of 16-bit numbers: one instruction from NVIDIA's Hopper on. */
INLINE uint extreme_halves(uint a, uint b)
{
#if NVIDIA_GENERATION >= 9
    uint result;
#if ERODE
    __asm__("min.u16x2 %0, %1, %2;" : "=r"(result) : "r"(a), "r"(b));
#else
    __asm__("max.u16x2 %0, %1, %2;" : "=r"(result) : "r"(a), "r"(b));
#endif
    return result;
#else
    return as_uint(FARTHER(as_ushort2(a), as_ushort2(b)));
#endif
}

/* `lanes` is a word of samples in the form in which they are compared. */
#if SAMPLE_BYTES == 1
/*
 * GPUs cannot compare four bytes at once. But the high byte decides a comparison of 16 bits, so
 * x serves for the odd bytes as they stand, and y for the even ones, shifted up.
 */
typedef uint2 lanes;

INLINE lanes unpack(uint word)
{
    return (uint2)(word, word << 8);
}

INLINE uint pack(lanes v)
{
    return bitselect(v.y >> 8, v.x, 0xff00ff00U);
}

INLINE lanes extreme(lanes a, lanes b)
{
    return (uint2)(extreme_halves(a.x, b.x), extreme_halves(a.y, b.y));
}
#else
typedef uint lanes;
#define unpack(word) (word)
#define pack(v) (v)

INLINE lanes extreme(lanes a, lanes b)
{
    return SAMPLE_BYTES == 2 ? extreme_halves(a, b) : as_uint(EXTREME(as_float(a), as_float(b)));
}
#endif

/* A work-item's column of the source. */
typedef struct {
    global const uchar *top;
    int stride; /* bytes */
    uint height;
    uint neutral;
    uint inside; /* the bits of its word that lie within the row */
} column;

INLINE column column_at(global const uint *source, frame f, int word)
{
    const int samples = word < 0 ? 0 : clamp(f.length - word * WORD_SAMPLES, 0, WORD_SAMPLES);
    return (column){
        .top = (global const uchar *)(source + word),
        .stride = f.stride * SAMPLE_BYTES,
        .height = samples ? f.height : 0,
        .neutral = f.neutral,
        .inside = (uint)((1UL << samples * SAMPLE_BYTES * 8) - 1),
    };
}

INLINE lanes load(column c, int y)
{
    uint word = c.neutral;
    if ((uint)y < c.height)
        word = *(global const uint *)(c.top + (long)y * c.stride);
    return unpack(word);
}

/*
 * Sets `count` consecutive extremes, over `height` rows each, from row y on; count <= height.
 * All share a core of rows. Each adds to it a suffix of the rows above and a prefix of those below
 * (van Herk; Gil and Werman).
 */
INLINE void start_some(column c, int y, int height, const int count, lanes *extremes)
{
    lanes suffix = load(c, y + count - 1);
    extremes[count - 1] = suffix;
    UNROLL
    for (int i = count - 2; i >= 0; i--) {
        suffix = extreme(suffix, load(c, y + i));
        extremes[i] = suffix;
    }
    lanes prefix = unpack(c.neutral);
#ifdef ONLY
    UNROLL
#else
    _Pragma("unroll 8")
#endif
    for (int i = count; i < height; i++)
        prefix = extreme(prefix, load(c, y + i));
    UNROLL
    for (int i = 0; i < count; i++) {
        if (i > 0)
            prefix = extreme(prefix, load(c, y + height + i - 1));
        extremes[i] = extreme(extremes[i], prefix);
    }
}

INLINE void start_in_parts(column c, int y, int height, const int part, lanes *extremes)
{
    UNROLL
    for (int i = 0; i < ROWS; i += part)
        start_some(c, y + i, height, part, extremes + i);
}

/* Moves every span's top up by a row, its bottom down, or both. They begin at `top` and `bottom`. */
INLINE void grow(column c, int top, int bottom, const bool up, const bool down, lanes *extremes)
{
    lanes above = up ? extreme(extremes[0], load(c, top - 1)) : extremes[0];
    const lanes last = extremes[ROWS - 1];
    const lanes below = down ? extreme(last, load(c, bottom + ROWS)) : last;
    UNROLL
    for (int i = 0; i < ROWS; i++) {
        const lanes own = extremes[i];
        const lanes next = i + 1 < ROWS ? extremes[i + 1] : below;
        extremes[i] = extreme(up ? above : own, down ? next : own);
        above = own;
    }
}

/* Grows the spans from the rows top..bottom to those of the step. */
INLINE void grow_to(column c, int y, int top, int bottom, box_step step, lanes *extremes)
{
    while (top > step.top || bottom < step.bottom) {
        /* The spans of both neighbours cover a row's own, unless that is a single row. */
        if (top > step.top && bottom < step.bottom && top < bottom)
            grow(c, y + top--, y + bottom++, true, true, extremes);
        else if (top > step.top)
            grow(c, y + top--, y + bottom, true, false, extremes);
        else
            grow(c, y + top, y + bottom++, false, true, extremes);
    }
}

/* Starts afresh. Returns the bottom that the spans reach, from where they must grow. */
INLINE int start(column c, int y, box_step step, lanes *extremes)
{
    const int height = step.bottom - step.top + 1;
    if (height >= ROWS) {
        start_in_parts(c, y + step.top, height, ROWS, extremes);
    } else if (height >= ROWS / 2) {
        start_in_parts(c, y + step.top, height, ROWS / 2, extremes);
    } else if (height >= 3) {
        start_in_parts(c, y + step.top, 3, 2, extremes);
        return step.top + 2;
    } else {
        start_in_parts(c, y + step.top, 1, 1, extremes);
        return step.top;
    }
    return step.bottom;
}

/* A tile in local memory holds four rows of a column together, so that they move at once. */
INLINE uint4 pack_quad(const lanes *v)
{
    return (uint4)(pack(v[0]), pack(v[1]), pack(v[2]), pack(v[3]));
}

INLINE uint join_words(uint low, uint high, uint bits)
{
    return (uint)(upsample(high, low) >> bits);
}

/* Merges `quads` times four rows of the tile, from `offset` samples to the right, into `result`. */
INLINE void take(local const uint4 *rows, int offset, const int quads, const bool first, lanes *result)
{
    const int word = get_local_id(0) + offset / WORD_SAMPLES;
    const uint bits = (uint)offset % WORD_SAMPLES * SAMPLE_BYTES * 8;
    UNROLL
    for (int quad = 0; quad < quads; quad++, rows += GROUP, result += 4) {
        uint4 words = rows[min(word, GROUP - 1)];
        if (bits) {
            const uint4 next = rows[min(word + 1, GROUP - 1)];
            words = (uint4)(join_words(words.x, next.x, bits), join_words(words.y, next.y, bits),
                            join_words(words.z, next.z, bits), join_words(words.w, next.w, bits));
        }
        result[0] = first ? unpack(words.x) : extreme(result[0], unpack(words.x));
        result[1] = first ? unpack(words.y) : extreme(result[1], unpack(words.y));
        result[2] = first ? unpack(words.z) : extreme(result[2], unpack(words.z));
        result[3] = first ? unpack(words.w) : extreme(result[3], unpack(words.w));
    }
}

/* Makes runs TAPS times as long as those in `from`, which are `run` samples long. */
INLINE void lengthen(local const uint4 *from, int run, local uint4 *to)
{
    UNROLL
    for (int quad = 0; quad < QUADS; quad++) {
        lanes longer[4];
        UNROLL
        for (int tap = 0; tap < TAPS; tap++)
            take(from + quad * GROUP, tap * run, 1, tap == 0, longer);
        to[quad * GROUP + get_local_id(0)] = pack_quad(longer);
    }
}

INLINE void publish(column c, const lanes *extremes, local uint4 *to)
{
    UNROLL
    for (int quad = 0; quad < QUADS; quad++)
        to[quad * GROUP + get_local_id(0)] =
            bitselect((uint4)c.neutral, pack_quad(extremes + 4 * quad), (uint4)c.inside);
}

KERNEL morph_tiles(global const uint *restrict source, global uint *restrict result,
                   global const box_step *restrict steps, frame f, int first_row, int tiles_across)
{
    /* Written in turn, so that one barrier for each write is enough. */
    local uint4 tiles[2][QUADS * GROUP];
    int current = 0;

    const int item = get_local_id(0);
    const int word = (uint)get_group_id(0) % tiles_across * (f.tile / WORD_SAMPLES) + item;
    const int y = first_row + (uint)get_group_id(0) / tiles_across * ROWS;

    lanes extremes[ROWS];
    lanes output[ROWS];
    UNROLL
    for (int i = 0; i < ROWS; i++)
        extremes[i] = output[i] = unpack(f.neutral);

    int top = 0;
    int bottom = 0;
#ifdef ONLY
    f.channels = ONLY_CHANNELS;
    const box_step only[] = {ONLY};
    UNROLL
    for (int s = 0; s < sizeof only / sizeof *only; s++) {
        const box_step step = only[s];
#else
    for (int s = 0; s < f.steps; s++) {
        const box_step step = steps[s];
#endif
        current ^= step.action != KEEP;
        if (step.action == LENGTHEN) {
            lengthen(tiles[!current], step.run / TAPS * f.channels, tiles[current]);
        } else if (step.action != KEEP) {
            const column c = column_at(source, f, word + step.column / WORD_SAMPLES);
            if (step.action == RESTART) {
                top = step.top;
                bottom = start(c, y, step, extremes);
            }
            grow_to(c, y, top, bottom, step, extremes);
            publish(c, extremes, tiles[current]);
        }
        top = step.top;
        bottom = step.bottom;
        barrier(CLK_LOCAL_MEM_FENCE);
#ifdef ONLY
        UNROLL
#endif
        for (int x = 0; x < step.width; x += step.run)
            take(tiles[current], step.left + min(x, step.width - step.run) * f.channels, QUADS, false, output);
    }

    if (item * WORD_SAMPLES >= f.tile || word * WORD_SAMPLES >= f.length)
        return;
    global uint *out = result + (long)y * (f.stride / WORD_SAMPLES) + word;
    UNROLL
    for (int i = 0; i < ROWS; i++)
        if (y + i < f.height)
            out[(long)i * (f.stride / WORD_SAMPLES)] = pack(output[i]);
}
