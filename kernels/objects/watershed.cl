/*
 * The watershed of a relief that has been flooded from its markers. Each pixel follows its lowest
 * neighbour. On a plateau it follows the shortest way to an exit, which is a marker or a pixel with
 * a lower neighbour. `steps` holds that way's length, or WALL while none is known. In `parents`
 * a pixel holds the index of one that lies further along its way, and a marker its own.
 */
#include "device/prelude.cl"
#include "objects/relief.cl"

KERNEL find_exits(global const uint *levels, global const uint *markers, relief r,
                  global uint *parents, global uint *steps)
{
    EACH_INDEX(i, r)
    {
        const uints level = LOAD(uint, levels + i);
        const uints own = AS(uint, i + OWN_LANES);
        uints parent = own;
        uints step = 0;
        if (bits_of_lanes(level != WALL)) {
            uints lowest = level;
            EACH_NEIGHBOUR(offset, r)
            {
                const uints other = LOAD(uint, levels + i + offset);
                parent = other < lowest ? own + offset : parent;
                lowest = min(other, lowest);
            }
            const place at = place_in(r, i);
            const ints is_root =
                level == WALL || LOAD(uint, markers + at.row * pitch_of(r.g) + at.x) != 0;
            parent = is_root ? own : parent;
            step = is_root || lowest < level ? step : (uints)WALL;
        }
        STORE(uint, parents + i, parent);
        STORE(uint, steps + i, step);
    }
}

/* The lines along one axis, in sets whose lines lie side by side. */
typedef struct {
    int length, step;
    int sets, set_step;
    int lines, line_step;
} lines;

/* Shortens a pixel's way if it can, by that of its neighbour at offset `back`. */
INLINE bool extend(global const uint *levels, global uint *parents, global uint *steps, int i,
                   int back)
{
    if (levels[i + back] != levels[i] || steps[i + back] >= steps[i] - 1)
        return false;
    steps[i] = steps[i + back] + 1;
    parents[i] = i + back;
    return true;
}

/* A strip takes so many lines together where they lie side by side, to read along rows. */
#define BUNDLE (STRIPS ? 512 : 1)

/*
 * Carries the ways along each line and back. Sets state[0] if one got shorter, and state[missing]
 * if a pixel still has none.
 */
KERNEL spread(global const uint *levels, relief r, lines l, global uint *parents,
              global uint *steps, global uint *state, int missing)
{
    const bool is_along_x = l.step == 1;
    const int bundle = is_along_x ? 1 : BUNDLE;
    const int bundles = (l.lines + bundle - 1) / bundle;
    const int stops = is_along_x ? (l.length + WIDTH - 1) / WIDTH : l.length;
    bool has_changed = false;
    bool is_missing = false;
    EACH_OWN (item, (long)l.sets * bundles) {
        const int first = item % bundles * bundle;
        const int count = min(bundle, l.lines - first);
        const int start = r.origin + item / bundles * l.set_step + first * l.line_step;
        for (int k = 0; k < 2 * stops; k++) {
            const bool returns = k >= stops;
            const int here =
                start + (returns ? 2 * stops - 1 - k : k) * (is_along_x ? WIDTH : l.step);
            for (int i = here; i < here + count; i += WIDTH) {
                for (uint rest = bits_of_lanes(LOAD(uint, steps + i) > 1); rest;) {
                    const int lane = returns ? 31 - clz(rest) : lowest_bit(rest);
                    has_changed |=
                        extend(levels, parents, steps, i + lane, returns ? l.step : -l.step);
                    is_missing |= returns && steps[i + lane] == WALL;
                    rest ^= 1u << lane;
                }
            }
        }
    }
    raise_to(state, has_changed);
    raise_to(state + missing, is_missing);
}

/* The marker at the end of a pixel's way. Halves the path as it goes. */
INLINE uint root_of(global uint *parents, uint pixel)
{
    for (;;) {
        const uint parent = READ(parents + pixel);
        const uint further = READ(parents + parent);
        if (further == parent)
            return parent;
        WRITE(parents + pixel, further);
        pixel = further;
    }
}

KERNEL paint_basins(global const uint *levels, global const uint *markers, relief r,
                    global uint *parents, global uint *labels)
{
    uint last = 0;
    uint label = 0;
    EACH_VECTOR(i, r.g)
    {
        const place at = place_of(i, r.g);
        const int index = index_of(r, at);
        uints painted = 0;
        for (uint rest = bits_of_lanes(LOAD(uint, levels + index) != WALL); rest;
             rest &= rest - 1) {
            const uint root = root_of(parents, index + lowest_bit(rest));
            if (root != last) {
                const place seed = place_in(r, root);
                label = markers[seed.row * pitch_of(r.g) + seed.x];
                last = root;
            }
            LANE(uint, painted, lowest_bit(rest)) = label;
        }
        STORE(uint, labels + at.row * pitch_of(r.g) + at.x, painted);
    }
}
