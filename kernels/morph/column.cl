/*
 * Column minima and maxima, for the GPU's kernels. A work-item owns a column of the output, one
 * 32-bit word wide and ROWS high, and keeps it in registers. The host defines ROWS, and SLICES: 0
 * for an image, or the most slices of a volume that one step merges.
 */

#define WORD_SAMPLES (4 / SAMPLE_BYTES)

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
#if NVIDIA_GENERATION
    uint word;
    __asm__("prmt.b32 %0, %1, %2, 0x3715;" : "=r"(word) : "r"(v.x), "r"(v.y));
    return word;
#else
    return bitselect(v.y >> 8, v.x, 0xff00ff00U);
#endif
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
    if (IS_FLOAT)
        return as_uint(EXTREME(as_float(a), as_float(b)));
    return SAMPLE_BYTES == 2 ? extreme_halves(a, b) : EXTREME(a, b);
}
#endif

/* A work-item's column of the source. */
typedef struct {
    global const uchar *top;
    long second; /* bytes to the same column of the step's second slice */
    int stride;  /* bytes */
    uint height;
    uint neutral;
    uint inside; /* the bits of its word that lie within the row */
} column;

/* Where a work-item's column of the output lies. Beyond f.tile, it only supplies the halo. */
typedef struct {
    int word, y, z;
} place;

INLINE place own_place(frame f, int first_block)
{
    const uint tiles_across = (uint)(f.length + f.tile - 1) / f.tile;
    const uint blocks_down = (uint)(f.height + ROWS - 1) / ROWS;
    const uint group = get_group_id(0);
    const uint block = first_block + group / tiles_across;
    return (place){group % tiles_across * (f.tile / WORD_SAMPLES) + get_local_id(0),
                   (SLICES ? block % blocks_down : block) * ROWS, SLICES ? block / blocks_down : 0};
}

/* The column that lies `offset` samples to the right of a place, in the slices of a step. */
INLINE column column_at(global const uint *source, frame f, place at, int offset, box_step step)
{
    const int word = at.word + offset / WORD_SAMPLES;
    const int samples = word < 0 ? 0 : clamp(f.length - word * WORD_SAMPLES, 0, WORD_SAMPLES);
    column c = {
        .top = (global const uchar *)(source + word),
        .stride = f.stride * SAMPLE_BYTES,
        .height = samples ? f.height : 0,
        .neutral = f.neutral,
        .inside = (uint)((1UL << samples * SAMPLE_BYTES * 8) - 1),
    };
    if (SLICES) {
        const slice_pair slices = slices_of(at.z + step.front, at.z + step.back, f.depth);
        const long slice_bytes = (long)f.height * c.stride;
        c.top += slices.first * slice_bytes;
        c.second = (slices.second - slices.first) * slice_bytes;
        c.height = slices.exist ? c.height : 0;
    }
    return c;
}

INLINE uint load_from(column c, long offset, int y)
{
    uint word = c.neutral;
    if ((uint)y < c.height)
        word = *(global const uint *)(c.top + offset + (long)y * c.stride);
    return word;
}

INLINE lanes load(column c, int y)
{
    const lanes first = unpack(load_from(c, 0, y));
    return SLICES == 2 ? extreme(first, unpack(load_from(c, c.second, y))) : first;
}

INLINE uint load_word(column c, int y)
{
    return SLICES == 2 ? pack(load(c, y)) : load_from(c, 0, y);
}

INLINE void store(global uint *result, frame f, place at, const lanes *output)
{
    if (get_local_id(0) * WORD_SAMPLES >= f.tile || at.word * WORD_SAMPLES >= f.length)
        return;
    const int stride = f.stride / WORD_SAMPLES;
    global uint *top = result + ((long)at.z * f.height + at.y) * stride + at.word;
    UNROLL
    for (int i = 0; i < ROWS; i++)
        if (at.y + i < f.height)
            top[(long)i * stride] = pack(output[i]);
}

INLINE void clear(frame f, lanes *output)
{
    UNROLL
    for (int i = 0; i < ROWS; i++)
        output[i] = unpack(f.neutral);
}

/*
 * Sets `count` consecutive extremes, over `height` rows each, from row y on; count <= height.
 * All share a core of rows, which the caller has merged. Each adds to it a suffix of the `count`
 * rows above and a prefix of those below (van Herk; Gil and Werman).
 */
INLINE void add_ends(column c, int y, int height, const int count, lanes core, lanes *extremes)
{
    lanes suffix = core;
    UNROLL
    for (int i = count - 1; i >= 0; i--) {
        suffix = extreme(suffix, load(c, y + i));
        extremes[i] = suffix;
    }
    lanes prefix = core;
    UNROLL
    for (int i = 1; i < count; i++) {
        prefix = extreme(prefix, load(c, y + height + i - 1));
        extremes[i] = extreme(extremes[i], prefix);
    }
}

/* The extreme of the ROWS rows from y on, but not from `end` on, loaded all at once. */
INLINE lanes merge_rows(column c, int y, int end, lanes all)
{
    c.height = min(c.height, (uint)max(end, 0));
    UNROLL
    for (int i = 0; i < ROWS; i++)
        all = extreme(all, load(c, y + i));
    return all;
}

/* Sets all ROWS extremes, for a height of at least ROWS. */
INLINE void start_tall(column c, int y, int height, lanes *extremes)
{
    lanes core = unpack(c.neutral);
    for (int i = 2 * ROWS; i < height; i += ROWS)
        core = merge_rows(c, y + i, y + height, core);
    add_ends(c, y, height, ROWS, merge_rows(c, y + ROWS, y + height, core), extremes);
}

/* The same for a lesser height, which the compiler must know. */
INLINE void start_short(column c, int y, const int height, lanes *extremes)
{
    UNROLL
    for (int first = 0; first < ROWS; first += height) {
        const int count = first + height < ROWS ? height : ROWS - first;
        lanes core = unpack(c.neutral);
        UNROLL
        for (int i = count; i < height; i++)
            core = extreme(core, load(c, y + first + i));
        add_ends(c, y + first, height, count, core, extremes + first);
    }
}
