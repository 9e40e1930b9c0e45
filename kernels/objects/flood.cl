/*
 * Flooding a relief from its sources, by Boruvka's algorithm, in a number of rounds that grows only
 * with the logarithm of its size, however its valleys wind.
 *
 * Each pixel has a level, and a cost at which it is a source. A region's pass is the lowest step to
 * another region, where a step is as high as the higher of its two pixels. In each round a region
 * rises to its pass and merges into the region beyond, unless it has a source that costs no more:
 * it then rises to that cost and is settled. The levels end as the reconstruction by erosion, and
 * the regions as a minimum spanning forest. A region's root is always among its lowest pixels, and
 * holds its cost.
 *
 * After the first round no two neighbours are both open roots. So the word beside a root's cost,
 * at the index with the lowest bit flipped, is free. This spare word holds WALL between rounds, and
 * within one the region's pass and then the name of its parent.
 */
#include "device/prelude.cl"
#include "objects/relief.cl"

/* As gi_flooding. */
enum {
    FROM_BORDER,
    FROM_MARKERS,
    FROM_PEAKS,
    UNDER_MARKER,
    UNDER_LOWERED,
};

/* The name of a region is its root's index, with this bit while it may still merge into another. */
#define OPEN 0x80000000u

#define SPARE(root) ((root) ^ 1)

/*
 * Follows parents from a region to the one that it merges into, and halves the path. The parent of
 * root i is `parents[i ^ flip]`; WALL or its own name stands for none. Of two regions that have
 * chosen each other, the first loses its parent.
 */
INLINE uint merged_name(global uint *parents, uint flip, uint name)
{
    while (name & OPEN) {
        global uint *link = parents + (name ^ OPEN ^ flip);
        const uint parent = READ(link);
        if (parent == name || parent == WALL)
            return name;
        if (!(parent & OPEN))
            return parent;
        const uint further = READ(parents + (parent ^ OPEN ^ flip));
        if (further == parent || further == WALL)
            return parent;
        if (further == name) {
            WRITE(parents + (min(name, parent) ^ OPEN ^ flip), WALL);
            return min(name, parent);
        }

        /* A plain store could undo the final name that the link's owner has just written. */
        atomic_cmpxchg(link, parent, further);
        name = further;
    }
    return name;
}

/* `height` has the bits of a sample. `mask` is packed, or NULL. */
KERNEL load_relief(global const uchar *image, int type, global const uchar *marker,
                   global const uint *mask, uint height, int flooding, relief r,
                   global uint *levels, global uint *costs)
{
    const grid g = r.g;
    EACH_INDEX(i, r)
    {
        const place at = place_in(r, i);
        uints level = WALL;
        uints cost = WALL;
        if (at.row >= 0 && at.x < g.width) {
            const ints x = at.x + OWN_LANES;
            const uints v = load_bits(image + offset_of(g, type, at), type);
            ints is_inside = x < g.width && (flooding == FROM_BORDER ? x >= 0 : !IS_NAN(v, type));
            level = KEY_OF(v, type);
            if (flooding == FROM_BORDER) {
                const int y = at.row % g.height;
                const int z = at.row / g.height;
                const bool is_outer =
                    y == 0 || y == g.height - 1 || (DEEP && (z == 0 || z == g.depth - 1));
                level = IS_NAN(v, type) ? (uints)0 : level;
                cost = x == 0 || x == g.width - 1 || IS_NAN(v, type) ? level : cost;
                cost = is_outer ? level : cost;
            } else if (flooding == FROM_MARKERS) {
                if (mask)
                    is_inside = is_inside && lanes_of_bits(mask[word_at(g, at)] >> at.x % 32);
                level = min(level, (uints)(WALL - 1));
                cost = load_bits(marker + offset_of(g, U32, at), U32) != 0 ? level : cost;
            } else {
                const uints seed = flooding == UNDER_MARKER
                                       ? load_bits(marker + offset_of(g, type, at), type)
                                   : type == F32 ? AS(uint, AS(float, v) - as_float(height))
                                                 : v - min(v, (uints)height);
                level = ~level;
                cost = IS_NAN(seed, type) ? cost : ~KEY_OF(seed, type) + (flooding == FROM_PEAKS);
                if (flooding == FROM_PEAKS)
                    is_inside = is_inside && v != 0;
            }
            level = is_inside ? level : (uints)WALL;
            cost = is_inside ? cost : (uints)WALL;
        }
        STORE(uint, levels + i, level);
        STORE(uint, costs + i, cost);
    }
}

/* For each set of axes that a step may move along, 1 / its length. All are 0 except for distances.
 */
typedef struct {
    float of[8];
} inverse_lengths;

#define DISTANCE_OF(level) AS(float, ~(level) ^ 0x80000000u)

/*
 * The first round: each pixel joins its lowest neighbour, or the first of equal ones. Any lower one
 * would do, so among distances it takes the steepest step, lest the parts lean along diagonals.
 * With `keeps_names`, each pixel that has a cost is a source, and has its name in `regions`
 * already.
 */
KERNEL descend(global const uint *levels, global const uint *costs, relief r, global uint *regions,
               inverse_lengths inverse, int keeps_names)
{
    EACH_INDEX(i, r)
    {
        const uints own = AS(uint, i + OWN_LANES);
        const uints level = LOAD(uint, levels + i);
        const uints cost = LOAD(uint, costs + i);
        const ints is_open = keeps_names ? cost == WALL && level != WALL : cost > level;
        uints parent = keeps_names ? LOAD(uint, regions + i) : own;
        if (bits_of_lanes(is_open)) {
            uints lowest = WALL;
            ints towards = 0;
            floats steepest = 0;
            EACH_NEIGHBOUR(offset, r)
            {
                const uints other = LOAD(uint, levels + i + offset);
                const floats slope =
                    (DISTANCE_OF(other) - DISTANCE_OF(level)) * inverse.of[NEIGHBOUR_AXES];
                towards =
                    slope > steepest || (steepest == 0 && other < lowest) ? (ints)offset : towards;
                steepest = larger(slope, steepest);
                lowest = min(other, lowest);
            }
            const ints descends = lowest < level || (lowest == level && towards < 0);
            parent = is_open ? (descends ? own + AS(uint, towards) : own) | OPEN : parent;
        }
        STORE(uint, regions + i, parent);
    }
}

/*
 * The region at the end of a descent. A strip meets the pixels in turn, so it pays to walk twice
 * and name them all, which needs no atomic exchange. A GPU's work-items would all walk the whole
 * way.
 */
INLINE uint end_of_descent(global uint *regions, uint first)
{
    if (!STRIPS)
        return merged_name(regions, 0, first);

    /* A root is its own parent, so a step too many does no harm, and two share a branch. */
    uint name = first, last = first;
    do {
        last = name & OPEN ? READ(regions + (name & ~OPEN)) : name;
        name = last & OPEN ? READ(regions + (last & ~OPEN)) : last;
    } while (name != last);
    for (uint step = first; step != name;) {
        global uint *link = regions + (step ^ OPEN);
        step = READ(link);
        if (step != name)
            WRITE(link, name);
    }
    return name;
}

/* Ends the first round: replaces each pixel's parent by its region, which takes its cost. */
KERNEL join_descents(global uint *costs, relief r, global uint *regions)
{
    EACH_OWN (pair, r.count / 2) {
        PREFETCH(regions + 2 * pair + 16 * r.pitch);
        uint spare = WALL;
        for (uint pixel = 2 * pair; pixel < 2 * pair + 2; pixel++) {
            const uint parent = READ(regions + pixel);
            if (!(parent & OPEN))
                continue;
            const uint name = end_of_descent(regions, parent);
            WRITE(regions + pixel, name);
            if (name == (pixel | OPEN))
                spare = SPARE(pixel);
            else if (name & OPEN)
                lower_to(costs + (name ^ OPEN), costs[pixel]);
        }
        if (spare != WALL)
            costs[spare] = WALL;
    }
}

/*
 * Gives each pixel of an open region the level of its old root, and the name of its new one. Sets
 * `goes_on` if a region stays open.
 */
KERNEL merge(global uint *levels, global uint *costs, relief r, global uint *regions,
             global uint *goes_on)
{
    uint last = 0;
    uint merged = 0;
    uint level = 0;
    EACH_INDEX(i, r)
    {
        uints names = LOAD(uint, regions + i);
        uint open = bits_of_lanes(names >= OPEN);
        if (!open)
            continue;
        const uint roots = bits_of_lanes(names == (AS(uint, i + OWN_LANES) | OPEN));
        for (uint rest = roots; rest; rest &= rest - 1) {
            const uint root = i + lowest_bit(rest);
            const uint name = merged_name(costs, 1, root | OPEN);
            if (name == (root | OPEN))
                raise_to(goes_on, 1);
            else if (name & OPEN)
                lower_to(costs + (name ^ OPEN), costs[root]);
            regions[root] = name;
        }
        open ^= roots;
        if (!open)
            continue;

        uints raised = 0;
        uints renamed = LOAD(uint, regions + i);
        while (open) {
            const uint name = regions[i + lowest_bit(open)];
            if (name != last) {
                last = name;
                merged = merged_name(costs, 1, name);
                level = levels[name ^ OPEN];
            }
            const uint members = bits_of_lanes(names == name) & open;
            renamed = lanes_of_bits(members) ? (uints)merged : renamed;
            raised = lanes_of_bits(members) ? (uints)level : raised;
            open ^= members;
        }
        STORE(uint, regions + i, renamed);

        /* Others read the level of a root meanwhile, so no whole vector is stored over one. */
        const uints old = LOAD(uint, levels + i);
        uint rising = bits_of_lanes(raised > old);
        if (rising && !roots)
            STORE(uint, levels + i, max(raised, old));
        for (; rising && roots; rising &= rising - 1)
            levels[i + lowest_bit(rising)] = LANE(uint, raised, lowest_bit(rising));
    }
}

/* The levels at index i, or WALL where the region is `own`. */
INLINE uints level_outside(global const uint *levels, global const uint *regions, int i, uints own)
{
    return LOAD(uint, regions + i) == own ? (uints)WALL : LOAD(uint, levels + i);
}

/*
 * Runs twice in a round: to find each open region's pass, and once its root has risen, to choose
 * the region beyond it. Of several it takes the first, so that the only cycles are pairs that
 * choose each other.
 */
KERNEL find_passes(global const uint *levels, global uint *costs, relief r,
                   global const uint *regions, int chooses)
{
    EACH_INDEX(i, r)
    {
        PREFETCH(regions + i + 2 * r.pitch);
        PREFETCH(levels + i + 2 * r.pitch);
        const uints own = LOAD(uint, regions + i);
        const uint open = bits_of_lanes(own >= OPEN);
        if (!open)
            continue;
        uints lowest = WALL;
        EACH_NEIGHBOUR(offset, r)
        {
            lowest = min(lowest, level_outside(levels, regions, i + offset, own));
        }
        lowest = max(lowest, LOAD(uint, levels + i));
        for (uint rest = open & bits_of_lanes(lowest != WALL); rest;) {
            const uint name = regions[i + lowest_bit(rest)], root = name ^ OPEN;
            ints counts = own == name;
            rest &= ~bits_of_lanes(counts);
            uints found = lowest;
            if (chooses) {
                counts = counts && lowest == levels[root];
                if (!bits_of_lanes(counts) || levels[root] >= costs[root])
                    continue;
                found = WALL;
                EACH_NEIGHBOUR(offset, r)
                {
                    const uints other = LOAD(uint, regions + i + offset);
                    found = level_outside(levels, regions, i + offset, own) <= lowest
                                ? min(found, other)
                                : found;
                }
            }
            lower_to(costs + SPARE(root), ~fold_max(counts ? ~found : (uints)0));
        }
    }
}

/* Raises each open root. One whose source costs no more than its pass gets a settled name. */
KERNEL raise_roots(global uint *levels, global uint *costs, relief r, global const uint *regions)
{
    EACH_INDEX(i, r)
    {
        uint roots = bits_of_lanes(LOAD(uint, regions + i) == (AS(uint, i + OWN_LANES) | OPEN));
        for (; roots; roots &= roots - 1) {
            const uint root = i + lowest_bit(roots);
            const uint pass = costs[SPARE(root)];
            levels[root] = min(pass, costs[root]);
            costs[SPARE(root)] = pass < costs[root] ? WALL : root;
        }
    }
}

/*
 * Writes the levels as samples; NaN stays where the image has it. For FROM_PEAKS it writes the
 * regions, whose names stay distinct when halved, since all were open after the first round.
 */
KERNEL store_relief(global const uint *levels, global const uint *regions,
                    global const uchar *image, int type, int flooding, relief r,
                    global uchar *result)
{
    EACH_VECTOR(i, r.g)
    {
        const place at = place_of(i, r.g);
        const long offset = offset_of(r.g, type, at);
        const uints level = LOAD(uint, levels + index_of(r, at));
        uints bits = BITS_OF(flooding == FROM_BORDER ? level : ~level, type);
        if (flooding == FROM_PEAKS) {
            bits = level == WALL ? (uints)0 : LOAD(uint, regions + index_of(r, at)) / 2;
        } else if (type == F32) {
            const uints v = load_bits(image + offset, F32);
            bits = IS_NAN(v, F32) ? v : bits;
        }
        store_bits(result + offset, type, bits);
    }
}
