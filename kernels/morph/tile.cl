/*
 * A tile: the columns of a whole work-group in local memory, where any work-item can read them at
 * any byte offset. Four rows of a column lie together, so that they move at once.
 */

#define QUADS (ROWS / 4)
#define TILE (QUADS * GROUP)

INLINE uint4 pack_quad(const lanes *v)
{
    return (uint4)(pack(v[0]), pack(v[1]), pack(v[2]), pack(v[3]));
}

INLINE uint join_words(uint low, uint high, uint bits)
{
    return (uint)(upsample(high, low) >> bits);
}

/* Four rows of the tile, from `offset` samples to the right. */
INLINE uint4 read_quad(local const uint4 *rows, int offset)
{
    const int word = get_local_id(0) + (uint)offset / WORD_SAMPLES;
    const uint bits = (uint)offset % WORD_SAMPLES * SAMPLE_BYTES * 8;
    const uint4 words = rows[min(word, GROUP - 1)];
    if (!bits)
        return words;
    const uint4 next = rows[min(word + 1, GROUP - 1)];
    return (uint4)(join_words(words.x, next.x, bits), join_words(words.y, next.y, bits),
                   join_words(words.z, next.z, bits), join_words(words.w, next.w, bits));
}

INLINE void merge_quad(uint4 words, const bool first, lanes *result)
{
    result[0] = first ? unpack(words.x) : extreme(result[0], unpack(words.x));
    result[1] = first ? unpack(words.y) : extreme(result[1], unpack(words.y));
    result[2] = first ? unpack(words.z) : extreme(result[2], unpack(words.z));
    result[3] = first ? unpack(words.w) : extreme(result[3], unpack(words.w));
}

/* Merges the tile at one offset into `output`. */
INLINE void take(local const uint4 *tile, int offset, lanes *output)
{
    UNROLL
    for (int quad = 0; quad < QUADS; quad++)
        merge_quad(read_quad(tile + quad * GROUP, offset), false, output + 4 * quad);
}

/* Two offsets cost less together, where one instruction finds the extreme of three values. */
INLINE void take_two(local const uint4 *tile, int first, int second, lanes *output)
{
    UNROLL
    for (int quad = 0; quad < QUADS; quad++) {
        const uint4 a = read_quad(tile + quad * GROUP, first);
        const uint4 b = read_quad(tile + quad * GROUP, second);
        merge_quad(a, false, output + 4 * quad);
        merge_quad(b, false, output + 4 * quad);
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
            merge_quad(read_quad(from + quad * GROUP, tap * run), tap == 0, longer);
        to[quad * GROUP + get_local_id(0)] = pack_quad(longer);
    }
}

INLINE void publish(column c, const lanes *extremes, local uint4 *to)
{
    to += get_local_id(0);
    UNROLL
    for (int quad = 0; quad < QUADS; quad++)
        to[quad * GROUP] = pack_quad(extremes + 4 * quad);
    /* Only the word at the end of a row has read padding. */
    if (c.inside != UINT_MAX) {
#pragma unroll 1
        for (int quad = 0; quad < QUADS; quad++)
            to[quad * GROUP] = bitselect((uint4)c.neutral, to[quad * GROUP], (uint4)c.inside);
    }
}

/* The offset of the run that covers a step's box from its pixel x on. */
INLINE int run_offset(box_step step, int x, int channels)
{
    return step.left + min(x, step.width - step.run) * channels;
}
