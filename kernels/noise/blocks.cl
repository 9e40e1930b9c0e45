/* Statistics of an image and of blocks of 8x8 samples in it. Lane c of a vector is channel c. */
#include "device/prelude.cl"
#include "solve/plane.cl"

#include "noise/channels.cl"

#define SIDE 8

/* As in lib/noise/totals.c. */
typedef struct {
    real4 lowest, highest, missing, sum, squares;
} totals;

INLINE totals merge(totals a, totals b)
{
    return (totals){min(a.lowest, b.lowest), max(a.highest, b.highest), a.missing + b.missing,
                    a.sum + b.sum, a.squares + b.squares};
}

/* Each group totals some rows of `area`: left, top, right, bottom. Sums are of (v - k.s0) / k.s1.
 */
KERNEL summarise(global const void *restrict image, channel_layout l, int4 area, real8 k,
                 global totals *restrict parts)
{
    local totals shared[GROUP];
    const totals none = {(real4)INFINITY, (real4)(-INFINITY)};
    const span rows = group_range(area.w - area.y, 1);
    const int own = get_local_id(0);
    const real inverse = 1 / k.s1;
    totals total = none;
    for (int y = area.y + rows.begin; y < area.y + rows.end; y++) {
        totals row = none;
        for (int x = area.x + own; x < area.z; x += GROUP) {
            const real4 v = read_pixel(image, l, x, y);
            const real4 term = v == v ? (v - k.s0) * inverse : 0;
            row.lowest = v < row.lowest ? v : row.lowest;
            row.highest = v > row.highest ? v : row.highest;
            row.missing += v == v ? (real4)0 : (real4)1;
            row.sum += term;
            row.squares += term * term;
        }
        total = merge(total, row);
    }
    shared[own] = total;
    for (int others = GROUP / 2; others > 0; others /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < others)
            shared[own] = merge(shared[own], shared[own + others]);
    }
    if (own == 0)
        parts[get_group_id(0)] = shared[0];
}

/* As gi_block. */
typedef struct {
    float4 mean, variance, unclipped, has_flat_patch;
    struct {
        float4 squares, products;
    } bands[3];
} block;

/* The blocks of one level. Each sample is the mean of `binning` by `binning` pixels. */
typedef struct {
    int first; /* the index of its first block among all */
    int across, down;
    int binning;
    int width, height; /* of the whole image */
} lattice;

/* Spreads blocks evenly from border to border, and symmetrically. */
INLINE int block_start(int index, int count, int room)
{
    const int from_end = count - 1 - index;
    const int offset = (long)min(index, from_end) * room / max(count - 1, 1);
    return index <= from_end ? offset : room - offset;
}

/* Fills the samples that lie wholly in `image`, a part of the whole that begins at `corner`. */
KERNEL gather(global const void *restrict image, channel_layout l, int2 corner,
              global real4 *restrict samples, lattice t)
{
    FOR_EACH (sample, index, SIDE * SIDE, t.across * t.down) {
        const int size = SIDE * t.binning;
        const int left = block_start(index % t.across, t.across, max(t.width - size, 0));
        const int top = block_start(index / t.across, t.down, max(t.height - size, 0));
        const int x = mirror(left + sample % SIDE * t.binning, t.width) - corner.x;
        const int y = mirror(top + sample / SIDE * t.binning, t.height) - corner.y;
        if (x >= 0 && y >= 0 && x + t.binning <= l.width && y + t.binning <= l.height) {
            const real weight = (real)1 / (t.binning * t.binning);
            real4 mean = 0;
            for (int dy = 0; dy < t.binning; dy++)
                for (int dx = 0; dx < t.binning; dx++)
                    mean += weight * read_pixel(image, l, x + dx, y + dy);
            samples[(t.first + index) * SIDE * SIDE + sample] = mean;
        }
    }
}

/* The orthonormal DCT-II of eight values that lie `step` apart, in place. */
INLINE void transform(float4 *v, const int step)
{
    /* cos(k pi / 16) / 2 */
    const float c1 = 0.49039264f, c2 = 0.46193977f, c3 = 0.41573481f, c4 = 0.35355339f,
                c5 = 0.27778512f, c6 = 0.19134172f, c7 = 0.09754516f;
    float4 even[4], odd[4];
    UNROLL
    for (int i = 0; i < 4; i++) {
        even[i] = v[i * step] + v[(7 - i) * step];
        odd[i] = v[i * step] - v[(7 - i) * step];
    }
    v[0 * step] = c4 * ((even[0] + even[3]) + (even[1] + even[2]));
    v[4 * step] = c4 * ((even[0] + even[3]) - (even[1] + even[2]));
    v[2 * step] = c2 * (even[0] - even[3]) + c6 * (even[1] - even[2]);
    v[6 * step] = c6 * (even[0] - even[3]) - c2 * (even[1] - even[2]);
    v[1 * step] = c1 * odd[0] + c3 * odd[1] + c5 * odd[2] + c7 * odd[3];
    v[3 * step] = c3 * odd[0] - c7 * odd[1] - c1 * odd[2] - c5 * odd[3];
    v[5 * step] = c5 * odd[0] - c1 * odd[1] + c7 * odd[2] + c3 * odd[3];
    v[7 * step] = c7 * odd[0] - c5 * odd[1] + c3 * odd[2] - c1 * odd[3];
}

/* The gi_band of each coefficient. The mean and the two ramps belong to none. */
static constant char band_of[SIDE][SIDE] = {
    {-1, -1, 0, 0, 1, 1, 1, 1}, {-1, 0, 0, 0, 1, 1, 1, 1}, {0, 0, 0, 0, 1, 1, 1, 2},
    {0, 0, 0, 0, 1, 1, 2, 2},   {1, 1, 1, 1, 2, 2, 2, 2},  {1, 1, 1, 1, 2, 2, 2, 2},
    {1, 1, 1, 2, 2, 2, 2, 2},   {1, 1, 2, 2, 2, 2, 2, 2},
};
static constant float band_sizes[3] = {13, 26, 22};

/* Whether any 3x3 samples are all equal. */
INLINE int4 find_flat_patch(const float4 *v)
{
    int4 found = 0;
    for (int x = 0; x + 2 < SIDE; x++) {
        int4 rows = 0; /* how many flat ones, of one value, end at the row in hand */
        for (int y = 0; y < SIDE; y++) {
            const float4 *row = v + y * SIDE + x;
            const int4 is_flat = (row[0] == row[1]) & (row[1] == row[2]);
            rows = is_flat & (1 + (rows & (row[0] == row[y > 0 ? -SIDE : 0])));
            found |= rows >= 3;
        }
    }
    return found;
}

/* Samples are clipped unless they lie between k.lo and k.hi. Statistics are of (v - k.s3) / k.s7.
 */
KERNEL describe(global const real4 *restrict samples, global block *restrict blocks, int count,
                real8 k)
{
    const span share = group_range(count, 1);
    for (int index = share.begin + get_local_id(0); index < share.end; index += GROUP) {
        float4 v[SIDE * SIDE];
        block b = {0};
        for (int i = 0; i < SIDE * SIDE; i++) {
            const real4 sample = samples[index * SIDE * SIDE + i];
            b.unclipped -= convert_float4((sample > k.lo) & (sample < k.hi)) / (SIDE * SIDE);
            v[i] = convert_float4((sample - k.s3) / k.s7);
        }
        b.has_flat_patch = -convert_float4(find_flat_patch(v));
        for (int i = 0; i < SIDE; i++)
            transform(v + i * SIDE, 1);
        for (int i = 0; i < SIDE; i++)
            transform(v + i, SIDE);

        b.mean = v[0] / SIDE;
        for (int i = 1; i < SIDE * SIDE; i++) {
            const int band = band_of[i / SIDE][i % SIDE];
            b.variance += v[i] * v[i] / (SIDE * SIDE);
            if (band >= 0) {
                const float4 weighted = v[i] / band_sizes[band];
                b.bands[band].squares += weighted * v[i];
                b.bands[band].products += weighted * v[i].yzxw;
            }
        }
        blocks[index] = b;
    }
}
