/*
 * Connected components of a packed mask, by runs: stretches of foreground along a row.
 *
 * Runs are numbered from 1 in raster order, and `earlier` holds, for each word, how many begin
 * before it. Runs that touch are joined in a union-find forest, where each links to an earlier one.
 * An object's first run is thus its root, and a scan of the roots numbers the objects, alike on
 * every device. Run 0 stands for what lies outside the image.
 */
#include "device/prelude.cl"
#include "parallel/atomics.cl"
#include "parallel/grid.cl"

/* A word of the mask, and the same moved so that each bit shows the pixel to its left. */
typedef struct {
    uint bits, left;
} word;

INLINE word word_of(global const uint *words, long i)
{
    return (word){words[i], words[i] << 1 | (i > 0 ? words[i - 1] >> 31 : 0)};
}

/* How many runs begin in a word at or before a bit. */
INLINE uint begun(word w, int bit)
{
    return popcount((w.bits & ~w.left) << (31 - bit));
}

KERNEL count_runs(global const uint *words, long count, global uint *counts)
{
    EACH_OWN (i, count)
        counts[i] = begun(word_of(words, i), 31);
}

/* A link is how far back a run's parent lies, or 0 for a root. Halves the path as it goes. */
INLINE uint root_of(global uint *links, uint run)
{
    for (uint link; (link = READ(links + run));) {
        const uint further = READ(links + run - link);
        if (!further)
            return run - link;
        WRITE(links + run, link + further);
        run -= link + further;
    }
    return run;
}

NOINLINE void join(global uint *links, uint a, uint b)
{
    do {
        a = root_of(links, a);
        b = root_of(links, b);
    } while (a != b && atomic_cmpxchg(links + max(a, b), 0, abs_diff(a, b)) != 0);
}

/* Joins the runs of word i, at each bit where they first touch those of word j in an earlier row.
 */
INLINE void join_words(global const uint *words, global const uint *earlier, global uint *links,
                       word own, long i, long j, bool corners)
{
    const word other = word_of(words, j);
    uint behind = own.bits & other.bits & ~(own.left & other.left);
    uint ahead = 0;
    if (corners) {
        const uint right = other.bits >> 1 | words[j + 1] << 31;
        behind |= own.bits & ~own.left & other.left;
        ahead = own.bits & ~other.bits & right;
    }
    while (behind | ahead) {
        const int bit = lowest_bit(behind ? behind : ahead);
        join(links, earlier[i] + begun(own, bit), earlier[j] + begun(other, bit) + !behind);
        ahead &= ahead - !behind;
        behind &= behind - 1;
    }
}

/* `links` starts as zeros. If `joins_outside`, runs at the border join run 0. */
KERNEL join_runs(global const uint *words, global const uint *earlier, grid g, int corners,
                 int joins_outside, global uint *links)
{
    EACH_OWN (i, (long)row_words(g) * g.rows) {
        const word own = word_of(words, i);
        if (!own.bits)
            continue;
        const uint row = (uint)i / row_words(g);
        const int z = row / g.height;
        const int y = row - z * g.height;

        /* The row above, then the nearest one in the slice before, and those on either side. */
        for (int n = 0; n < (z == 0 ? 1 : corners ? 4 : 2); n++) {
            const int dy = n == 1 ? 0 : n == 3 ? 1 : -1;
            if (y + dy >= 0 && y + dy < g.height)
                join_words(words, earlier, links, own, i,
                           i + (long)(dy - (n ? g.height : 0)) * row_words(g), corners);
        }
        if (!joins_outside)
            continue;
        const int x = (i - (long)row * row_words(g)) * 32;
        uint border = (x == 0) | (g.width - x <= 32 ? 1u << (g.width - 1 - x) : 0);
        if (y == 0 || y == g.height - 1 || (g.depth > 1 && (z == 0 || z == g.depth - 1)))
            border = ~own.left;
        for (border &= own.bits; border; border &= border - 1)
            join(links, 0, earlier[i] + begun(own, lowest_bit(border)));
    }
}

KERNEL find_roots(global uint *links, long count, global uint *roots, global uint *is_root)
{
    EACH_OWN (i, count) {
        const uint root = root_of(links, i);
        roots[i] = root;
        is_root[i] = root == i;
    }
}

/*
 * Paints each run with the number of its root, and the other pixels with `ground`. Without
 * `numbers`, a run that is joined to the outside gets 0, and any other `ground` too.
 */
KERNEL paint(global const uint *words, global const uint *earlier, global const uint *roots,
             global const uint *numbers, uint ground, global uchar *image, grid g, int type)
{
    EACH_VECTOR(i, g)
    {
        const place at = place_of(i, g);
        const long index = word_at(g, at);
        uint bits = words[index] >> at.x % 32 & ALL_LANES;
        uints painted = ground;
        if (bits) {
            uint run = earlier[index] + begun(word_of(words, index), at.x % 32 + lowest_bit(bits));
            for (; bits; bits ^= lowest_run(bits), run++) {
                const uint value = numbers ? numbers[roots[run]] : roots[run] ? ground : 0;
                painted = lanes_of_bits(lowest_run(bits)) ? (uints)value : painted;
            }
        }
        store_bits(image + offset_of(g, type, at), type, painted);
    }
}

/* As gpuimg_object. While objects grow from zeros, `left` and `top` hold their complements. */
typedef struct {
    ulong area;
    ulong left, top, right, bottom;
    ulong x, y, xx, xy, yy;
} object;

NOINLINE void add_part(global object *whole, const object *part)
{
    add_wide(&whole->area, part->area);
    raise_to(LOW(&whole->left), part->left);
    raise_to(LOW(&whole->top), part->top);
    raise_to(LOW(&whole->right), part->right);
    raise_to(LOW(&whole->bottom), part->bottom);
    add_wide(&whole->x, part->x);
    add_wide(&whole->y, part->y);
    add_wide(&whole->xx, part->xx);
    add_wide(&whole->xy, part->xy);
    add_wide(&whole->yy, part->yy);
}

/* A work-item gathers runs while they belong to one object, or all would queue for a large one. */
KERNEL grow_objects(global const uint *words, global const uint *earlier, global const uint *roots,
                    global const uint *numbers, grid g, global object *objects)
{
    object part = {0};
    uint root = 0;
    EACH_OWN (i, (long)row_words(g) * g.rows) {
        const word own = word_of(words, i);
        for (uint bits = own.bits; bits; bits ^= lowest_run(bits)) {
            const uint next = roots[earlier[i] + begun(own, lowest_bit(bits))];
            if (root && next != root) {
                add_part(objects + numbers[root] - 1, &part);
                part = (object){0};
            }
            root = next;
            const ulong y = (uint)i / row_words(g);
            const ulong left = (i - y * row_words(g)) * 32 + lowest_bit(bits);
            const ulong area = popcount(lowest_run(bits));
            const ulong x = (2 * left + area - 1) * area / 2;
            part.area += area;
            part.left = max((uint)part.left, ~(uint)left);
            part.top = max((uint)part.top, ~(uint)y);
            part.right = max(part.right, left + area - 1);
            part.bottom = y;
            part.x += x;
            part.y += y * area;
            part.xx += left * (2 * x - left * area) + (area - 1) * area * (2 * area - 1) / 6;
            part.xy += x * y;
            part.yy += y * y * area;
        }
    }
    if (root)
        add_part(objects + numbers[root] - 1, &part);
}

KERNEL finish_objects(global object *objects, long count)
{
    EACH_OWN (i, count) {
        objects[i].left ^= UINT_MAX;
        objects[i].top ^= UINT_MAX;
    }
}
