/*
 * The exact Euclidean distance transform, one axis after another, in squared pixels along x.
 *
 * Along x the distances come from a packed mask. Along y and z each pixel searches outwards until
 * no farther row can be nearer. A line on which that takes too long is marked, and done again as a
 * lower envelope of parabolas, in linear time. If the host sets CARRIES, the label of the nearest
 * site goes along with each distance.
 */
#pragma OPENCL FP_CONTRACT OFF
#include "device/prelude.cl"
#include "objects/root.cl"

#define SEARCH_RADIUS 40

/* For each word, the x of the last site before it and of the first after it; -1 for none. */
KERNEL find_gaps(global const uint *sites, grid g, global int *before, global int *after)
{
    const int words = row_words(g);
    EACH_OWN (row, g.rows) {
        int last = -1;
        int first = -1;
        for (int k = 0, back = words - 1; k < words; k++, back--) {
            const uint left = sites[row * words + k];
            const uint right = sites[row * words + back];
            before[row * words + k] = last;
            after[row * words + back] = first;
            last = left ? 32 * k + 31 - (int)clz(left) : last;
            first = right ? 32 * back + lowest_bit(right) : first;
        }
    }
}

KERNEL along_rows(global const uint *sites, global const int *before, global const int *after,
                  grid g, global float *squares, global const uint *labels, global uint *nearest)
{
    EACH_VECTOR(i, g)
    {
        const place at = place_of(i, g);
        const long word = word_at(g, at);
        const long row = at.row * pitch_of(g);
        const uint bits = sites[word];
        const ints x = at.x + OWN_LANES;
        ints site = x;
        if (~bits >> at.x % 32 & ALL_LANES) {
            const uints behind = (uints)bits << AS(uint, 31 - (x & 31));
            const uints ahead = (uints)bits >> AS(uint, x & 31);
            const ints left = behind != 0 ? x - AS(int, clz(behind)) : (ints)before[word];
            const ints right =
                ahead != 0 ? x + 31 - AS(int, clz(ahead & -ahead)) : (ints)after[word];
            site = right < 0 || (left >= 0 && x - left <= right - x) ? left : right;
        }
        const floats step = CONVERT(float, x - site);
        STORE(float, squares + row + at.x, site < 0 ? (floats)INFINITY : step * step);
        for (int lane = 0; CARRIES && lane < WIDTH; lane++)
            nearest[row + at.x + lane] =
                LANE(int, site, lane) < 0 ? 0 : labels[row + LANE(int, site, lane)];
    }
}

typedef struct {
    int length;   /* of each line */
    int row_step; /* rows from one of its pixels to the next */
    float weight; /* the square of that step's length */
    float limit;  /* squares above this need not be exact */
    float scale;  /* of the distances that the last pass gives; 0 in other passes */
    int is_whole; /* all squares are integers, which longs can weigh exactly */
} pass;

/* The marks have a row for each set of lines that lie side by side along x. */
INLINE long mark_of(grid g, pass p, place at)
{
    const int set = (uint)at.row / (p.row_step * p.length) * p.row_step + (uint)at.row % p.row_step;
    return set * pitch_of(g) + at.x;
}

KERNEL search(global const float *squares, global const uint *labels, grid g, pass p,
              global float *result, global uint *nearest, global uchar *marks)
{
    const long step = p.row_step * pitch_of(g);
    EACH_VECTOR(i, g)
    {
        const place at = place_of(i, g);
        const long own = at.row * pitch_of(g) + at.x;
        floats best = OWN_LANES < g.width - at.x ? LOAD(float, squares + own) : (floats)0;
        uints label = CARRIES ? LOAD(uint, labels + own) : (uints)0;
        if (bits_of_lanes(best > 0)) {
#if STRIPS && CLANG_VECTORS
            /* The envelope overwrites marked lines, so it is harmless to see a mark late. */
            const ints is_marked = CONVERT(int, LOAD(uchar, marks + mark_of(g, p, at))) != 0;
            best = is_marked ? (floats)0 : best;
#endif
            const int position = at.row / p.row_step % p.length;
            const int behind = position;
            const int ahead = p.length - 1 - position;
            for (int k = 1; k <= max(behind, ahead); k++) {
                const float rise = p.weight * (float)(k * k);
                const uint open = bits_of_lanes(best > rise);
                if (!open || rise > p.limit)
                    break;
                if (k > SEARCH_RADIUS) {
                    for (uint rest = open; rest; rest &= rest - 1)
                        marks[mark_of(g, p, at) + lowest_bit(rest)] = 1;
                    break;
                }

                /* Beyond an end, the last pixel stands in, and is farther than it was before. */
                const long a = own - min(k, behind) * step;
                const long b = own + min(k, ahead) * step;
                const floats from_a = *(global const floats *)(squares + a);
                const floats from_b = *(global const floats *)(squares + b);
                const floats found = smaller(from_b, from_a) + rise;
                if (CARRIES) {
                    const uints its =
                        from_b < from_a ? LOAD(uint, labels + b) : LOAD(uint, labels + a);
                    label = found < best ? its : label;
                }
                best = smaller(found, best);
            }
        }
        if (CARRIES)
            STORE(uint, nearest + own, best <= p.limit ? label : (uints)0);
        STORE(float, result + own, p.scale > 0 ? exact_root(best) * p.scale : best);
    }
}

/* Whether the parabola at b lies nowhere below both of those at a and c. */
INLINE bool is_hidden(pass p, int a, float at_a, int b, float at_b, int c, float at_c)
{
    if (p.is_whole)
        return ((long)at_c - (long)at_b) * (b - a) + (long)p.weight * (c - a) * (b - a) * (c - b) <=
               ((long)at_b - (long)at_a) * (c - b);
    return (at_c - at_b) * (b - a) + p.weight * (c - a) * (b - a) * (c - b) <=
           (at_b - at_a) * (c - b);
}

INLINE float parabola(pass p, int site, float at_site, int position)
{
    const float step = position - site;
    return at_site + p.weight * (step * step);
}

/* A strip takes the lines of one cache line together. */
#define BUNDLE (STRIPS ? WIDTH : 1)

/* Each site of an envelope has in `links` the position of the one before it, or -1. */
KERNEL envelope(global const float *squares, global const uint *labels, grid g, pass p,
                global float *result, global uint *nearest, global const uchar *marks,
                global int *links)
{
    const long step = p.row_step * pitch_of(g);
    EACH_OWN (bundle, g.rows / p.length * pitch_of(g) / BUNDLE) {
        const long line = bundle * BUNDLE;
        const long start = line / step * step * p.length + line % step;
        uint marked = 0;
        int top[BUNDLE], under[BUNDLE];
        float at_top[BUNDLE], at_under[BUNDLE];
        for (int n = 0; n < BUNDLE; n++) {
            marked |= marks[line + n] << n;
            top[n] = under[n] = -1;
            at_top[n] = at_under[n] = INFINITY;
        }
        if (!marked)
            continue;

#define POP()                                                                                 \
    (top[n] = under[n], at_top[n] = at_under[n], under[n] = links[start + top[n] * step + n], \
     at_under[n] = squares[start + max(under[n], 0) * step + n])

        for (int q = 0; q < p.length; q++) {
            for (uint rest = marked; rest; rest &= rest - 1) {
                const int n = BUNDLE == 1 ? 0 : lowest_bit(rest);
                const float own = squares[start + q * step + n];
                if (own == INFINITY)
                    continue;
                while (under[n] >= 0 &&
                       is_hidden(p, under[n], at_under[n], top[n], at_top[n], q, own))
                    POP();
                links[start + q * step + n] = under[n] = top[n];
                at_under[n] = at_top[n];
                top[n] = q;
                at_top[n] = own;
            }
        }
        for (int q = p.length - 1; q >= 0; q--) {
            floats values = 0;
            for (uint rest = marked; rest; rest &= rest - 1) {
                const int n = BUNDLE == 1 ? 0 : lowest_bit(rest);
                while (under[n] >= 0 &&
                       parabola(p, under[n], at_under[n], q) <= parabola(p, top[n], at_top[n], q))
                    POP();
                const float best = parabola(p, top[n], at_top[n], q);
                LANE(float, values, n) = best;
                if (CARRIES)
                    nearest[start + q * step + n] =
                        best <= p.limit ? labels[start + top[n] * step + n] : 0;
            }
            values = p.scale > 0 ? exact_root(values) * p.scale : values;
            for (int n = 0; n < BUNDLE; n++)
                if (marked >> n & 1)
                    result[start + q * step + n] = LANE(float, values, n);
        }
    }
}
