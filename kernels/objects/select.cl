/*
 * Keeps some of the labels, and numbers them from 1 in the order of their first pixels. Those
 * pixels are set in a packed mask, where the rank of a bit is the new number.
 */
#include "device/prelude.cl"
#include "parallel/atomics.cl"
#include "parallel/grid.cl"

/* What is known of a label. It starts as zeros. */
typedef struct {
    uint size;  /* its pixels, plus AT_BORDER if one lies there */
    uint first; /* the complement of its first pixel's bit in the mask */
} tally;

#define AT_BORDER 0x80000000u

NOINLINE void add_tally(global tally *whole, tally part)
{
    atomic_add(&whole->size, part.size & ~AT_BORDER);
    if (part.size & AT_BORDER)
        atomic_or(&whole->size, AT_BORDER);
    raise_to(&whole->first, part.first);
}

KERNEL tally_labels(global const uint *labels, grid g, global tally *tallies)
{
    uint current = 0;
    tally part = {0};
    EACH_VECTOR(i, g)
    {
        const place at = place_of(i, g);
        global const uint *own = labels + at.row * pitch_of(g) + at.x;
        const ints x = at.x + OWN_LANES;
        const uints v = *(global const uints *)own;
        uint rest = bits_of_lanes(v != 0 && x < g.width);
        if (!rest)
            continue;
        const int y = at.row % g.height;
        const int z = at.row / g.height;
        const bool is_outer =
            y == 0 || y == g.height - 1 || (g.depth > 1 && (z == 0 || z == g.depth - 1));
        const uint border = is_outer ? ALL_LANES : bits_of_lanes(x == 0 || x == g.width - 1);
        while (rest) {
            const uint label = own[lowest_bit(rest)];
            const uint members = bits_of_lanes(v == label) & rest;
            if (label != current) {
                if (current)
                    add_tally(tallies + current, part);
                current = label;
                part = (tally){0, ~(at.row * row_words(g) * 32 + at.x + lowest_bit(rest))};
            }
            part.size = (part.size + popcount(members)) | (members & border ? AT_BORDER : 0);
            rest ^= members;
        }
    }
    if (current)
        add_tally(tallies + current, part);
}

/* `firsts` and `counts` start as zeros. A label that is dropped loses its size. */
KERNEL mark_firsts(global tally *tallies, long count, uint least, uint largest, int keeps_border,
                   global uint *firsts, global uint *counts)
{
    EACH_OWN (i, count) {
        const tally t = tallies[i];
        const uint size = t.size & ~AT_BORDER;
        if (!size)
            continue;
        if (size < least || size > largest || (t.size != size && !keeps_border)) {
            tallies[i].size = 0;
        } else {
            atomic_or(firsts + ~t.first / 32, 1u << ~t.first % 32);
            atomic_inc(counts + ~t.first / 32);
        }
    }
}

KERNEL renumber(global uint *labels, grid g, global const tally *tallies, global const uint *firsts,
                global const uint *earlier)
{
    EACH_VECTOR(i, g)
    {
        const place at = place_of(i, g);
        global uint *own = labels + at.row * pitch_of(g) + at.x;
        const uints v = *(global const uints *)own;
        uint rest = bits_of_lanes(v != 0 && OWN_LANES < g.width - at.x);
        if (!rest)
            continue;
        uints numbered = 0;
        while (rest) {
            const uint label = own[lowest_bit(rest)];
            const tally t = tallies[label];
            const uint bit = ~t.first;
            if (t.size) {
                const uint rank = earlier[bit / 32] + popcount(firsts[bit / 32] << (31 - bit % 32));
                numbered = v == label ? (uints)rank : numbered;
            }
            rest &= ~bits_of_lanes(v == label);
        }
        STORE(uint, own, numbered);
    }
}
