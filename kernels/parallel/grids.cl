/* Passes over an image or volume of any type: packing it into a mask, its range, its channels. */
#include "device/prelude.cl"
#include "parallel/atomics.cl"
#include "parallel/grid.cl"
#include "parallel/group.cl"

DEFINE_GROUP_REDUCE(group_max, uint, max)

/* Raises two words, if given, to the largest that any lane of the group has for each. */
INLINE void report(global uint *words, uints first, uints second, local uint *scratch)
{
    const uint a = group_max(fold_max(first), scratch);
    const uint b = group_max(fold_max(second), scratch);
    if (words && get_local_id(0) == 0) {
        raise_to(words, a);
        raise_to(words + 1, b);
    }
}

/*
 * Sets the bit of each pixel that has a colour above zero; `flip` is all ones for the opposite.
 * `values`, if given, gets the largest bits of a sample, and the negated least that are not 0.
 */
KERNEL pack(global const uchar *image, grid g, int type, int channels, int colours, uint flip,
            global uint *words, global uint *values)
{
    local uint scratch[GROUP];
    uints largest = 0;
    uints negated = 0;
    EACH_OWN (i, (long)row_words(g) * g.rows) {
        const uint y = (uint)i / row_words(g);
        const int x = (i - (long)y * row_words(g)) * 32;
        const int count = min(g.width - x, 32);
        global const uchar *row = image + y * stride_of((long)g.width * channels, type);
        uint word = 0;
        for (int k = 0; k < count && channels == 1; k += WIDTH) {
            uints v = load_bits(row + (long)(x + k) * size_of(type), type);
            v = OWN_LANES < count - k ? v : (uints)0;
            word |= bits_of_lanes(IS_POSITIVE(v, type)) << k;
            largest = max(largest, v);
            negated = max(negated, -v);
        }
        for (int k = 0; k < count && channels > 1; k++)
            for (int c = 0; c < colours; c++)
                word |= (uint)IS_POSITIVE(load_one(row, (long)(x + k) * channels + c, type), type)
                        << k;
        words[i] = (word ^ flip) & bits_within(g, x);
    }
    report(values, largest, negated, scratch);
}

/* `range` gets the largest key of a finite sample, and the complement of the least. */
KERNEL find_range(global const uchar *image, grid g, int type, global uint *range)
{
    local uint scratch[GROUP];
    uints largest = 0;
    uints complement = 0;
    EACH_VECTOR(i, g)
    {
        const place at = place_of(i, g);
        const uints v = load_bits(image + offset_of(g, type, at), type);
        const ints counts = OWN_LANES < g.width - at.x && IS_FINITE(v, type);
        largest = counts ? max(largest, KEY_OF(v, type)) : largest;
        complement = counts ? max(complement, ~KEY_OF(v, type)) : complement;
    }
    report(range, largest, complement, scratch);
}

/* One channel of an image of interleaved samples. */
typedef struct {
    int type, channels, channel;
} channel;

KERNEL copy_channel(global const uchar *source, channel from, global uchar *target, channel to,
                    grid g)
{
    EACH_VECTOR(i, g)
    {
        const place at = place_of(i, g);
        global const uchar *in =
            source + at.row * stride_of((long)g.width * from.channels, from.type);
        global uchar *out = target + at.row * stride_of((long)g.width * to.channels, to.type);
        for (long x = at.x; x < min(at.x + WIDTH, g.width); x++)
            store_one(out, x * to.channels + to.channel, to.type,
                      load_one(in, x * from.channels + from.channel, from.type));
    }
}
