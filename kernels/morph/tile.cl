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

/* Merges `quads` times four rows of the tile, from `offset` samples to the right, into `result`. */
INLINE void take(local const uint4 *rows, int offset, const int quads, const bool first,
                 lanes *result)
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

/* Merges the step's box into `output`. */
INLINE void take_box(local const uint4 *tile, box_step step, int channels, lanes *output)
{
    for (int x = 0; x < step.width; x += step.run)
        take(tile, step.left + min(x, step.width - step.run) * channels, QUADS, false, output);
}
