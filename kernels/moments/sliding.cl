/*
 * Moments of 8-bit windows, from exact sums of v, v^2, v^3 and v^4, where v is a sample minus 128.
 *
 * From one pixel to the next along a row, a window's sums change by the column that enters minus
 * the one that leaves. A work-item keeps those changes for its pixels, and moves them down a band
 * of rows by one row in and one row out. A scan along the row then gives the sums themselves, so
 * the cost does not depend on the radius. A team of work-items scans one tile of the row, starting
 * from the sums just left of it: the tile's margin.
 *
 * The sums are moved, still exactly, to the integer nearest the mean, and only then become floats.
 * In 32 bits the last two may wrap around. A further sum of its terms' high bits tells how often.
 *
 * The host defines CHUNKS, the vectors for each work-item, and WRAPS, the sums that may wrap: 1
 * serves windows of up to 31^2 pixels, and 2 up to 255^2. With 0, the sums have 64 bits.
 */
#include "device/prelude.cl"
#include "moments/window.cl"

#if WRAPS
#define WORD uint
#define SIGNED_WORD int
#else
#define WORD ulong
#define SIGNED_WORD long
#endif

#define SUMS (4 + WRAPS)
#define TEAM (GROUP < 32 ? GROUP : 32)
#define TILE (TEAM * CHUNKS * WIDTH)
#define EACH_SUM(k) \
    UNROLL          \
    for (int k = 0; k < SUMS; k++)

typedef VECTOR(WORD) words;

/* A pixel outside counts as 128, which adds nothing. */
INLINE ints centred(global const uchar *row, int x, int begin, int end)
{
    return CONVERT(int, load_within(row, x, begin, end, 128)) - 128;
}

/* The same for a multiple of WIDTH within the image, where a GPU can load all lanes at once. */
INLINE ints centred_aligned(global const uchar *row, int x, int begin, int end)
{
    if (CHANNELS > 1)
        return centred(row, x, begin, end);
    const ints v = CONVERT(int, *(global const VECTOR(uchar) *)(row + x)) - 128;
    return OWN_LANES + x >= begin && OWN_LANES + x < end ? v : 0;
}

INLINE void add_terms(words *sums, WORD sign, ints v)
{
    const ints square = v * v;
    const ints cube = square * v;
    const ints fourth = square * square;
    const ints terms[] = {v,           square, cube, fourth, WRAPS == 2 ? cube >> 7 : fourth >> 14,
                          fourth >> 14};
    EACH_SUM (k)
        sums[k] += sign * CONVERT(WORD, terms[k]);
}

DEFINE_SCAN_LANES(WORD)

/* For each channel, tile and row: the sums over that row of the window just left of the tile. */
KERNEL sum_margins(global const uchar *image, frame f, global WORD *margins, long count)
{
    const span inverse_count = group_range(count, GROUP);
    for (long i = inverse_count.begin + get_local_id(0); i < inverse_count.end; i += GROUP) {
        const int column = i / f.height;
        const int centre = column % f.tiles * TILE - 1;
        const int begin = max(centre - f.radius, 0);
        const int end = min(centre + f.radius + 1, f.width);
        global const uchar *row =
            image + (i - (long)column * f.height) * f.stride + column / f.tiles;
        words sums[SUMS] = {0};
        for (int x = begin & -WIDTH; x < end; x += WIDTH)
            add_terms(sums, 1, centred_aligned(row, x, begin, end));
        EACH_SUM (k) {
            const words all = scan_lanes(sums[k]);
            margins[i * SUMS + k] = LANE(WORD, all, WIDTH - 1);
        }
    }
}

/* What a work-item works on. */
typedef struct {
    global const uchar *image;  /* its channel */
    global const WORD *margins; /* its tile's, or NULL unless it is the first of the team */
    int x, chunks;
} place;

INLINE void add_row(words changes[CHUNKS][SUMS], WORD sign, place p, frame f, int y)
{
    if (y < 0 || y >= f.height)
        return;
    global const uchar *row = p.image + y * f.stride;
    for (int chunk = 0; chunk < p.chunks; chunk++) {
        const int x = p.x + chunk * WIDTH;
        add_terms(changes[chunk], sign, centred(row, x + f.radius, 0, f.width));
        add_terms(changes[chunk], -sign, centred(row, x - f.radius - 1, 0, f.width));
    }
    if (p.margins) {
        EACH_SUM (k)
            LANE(WORD, changes[0][k], 0) += sign * p.margins[(long)y * SUMS + k];
    }
}

/* Adds to each work-item's sums the last ones of those before it in the team: 6 by 6 at a time. */
INLINE void scan_team(words *sums, local WORD scratch[2][SUMS][GROUP])
{
    const int item = get_local_id(0);
    UNROLL
    for (int round = 0; round < 2; round++) {
        const int back = round == 0 ? 1 : 6;
        EACH_SUM (k)
            scratch[round][k][item] = LANE(WORD, sums[k], WIDTH - 1);
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH_SUM (k) {
            WORD before = 0;
            UNROLL
            for (int i = 1; i < 6; i++)
                before += item % TEAM >= i * back ? scratch[round][k][item - i * back] : 0;
            sums[k] += before;
        }
    }
}

INLINE floats to_floats(words v)
{
    return CONVERT(float, PASTE(as_, VECTOR(SIGNED_WORD))(v));
}

/* The value that wrapped around to `v`, given an estimate that is within 2^31 of it. */
INLINE floats unwrapped(words v, floats estimate, bool wraps)
{
    const floats rest = to_floats(v);
    return wraps ? rest + nearest((estimate - rest) * 0x1p-32f) * 0x1p32f : rest;
}

/* The sums of (v + u)^3 and (v + u)^4, from those of the powers of v over n pixels. */
#define MOVED_CUBES(u, n, s1, s2, s3) (s3 + u * (3 * s2 + u * (3 * s1 + u * n)))
#define MOVED_FOURTHS(u, n, s1, s2, s3, s4) \
    (s4 + u * (4 * s3 + u * (6 * s2 + u * (4 * s1 + u * n))))

INLINE moments moments_of(const words *s, words n)
{
    const floats count = to_floats(n);
    const floats inverse_count = 1 / count;
    const floats s1 = to_floats(s[0]);
    const floats s2 = to_floats(s[1]);
    const floats s3 = unwrapped(s[2], to_floats(s[SUMS - 2]) * 0x1p7f, WRAPS == 2);
    const floats s4 = to_floats(s[SUMS - 1]) * 0x1p14f;
    const floats shift = -nearest(s1 * inverse_count);
    const words u = CONVERT(WORD, CONVERT(int, shift));

    const floats a1 = inverse_count * to_floats(s[0] + u * n);
    const floats a2 = inverse_count * to_floats(s[1] + u * (2 * s[0] + u * n));
    const floats a3 = inverse_count * unwrapped(MOVED_CUBES(u, n, s[0], s[1], s[2]),
                                                MOVED_CUBES(shift, count, s1, s2, s3), WRAPS == 2);
    const floats a4 = inverse_count * unwrapped(MOVED_FOURTHS(u, n, s[0], s[1], s[2], s[3]),
                                                MOVED_FOURTHS(shift, count, s1, s2, s3, s4), WRAPS);

    /* What is left to move is at most a half, and cancels nothing. */
    return (moments){
        .mean = 128 - shift + a1,
        .unit = 1,
        .m2 = a2 - a1 * a1,
        .m3 = a3 - a1 * (3 * a2 - 2 * a1 * a1),
        .m4 = a4 - a1 * (4 * a3 - a1 * (6 * a2 - 3 * a1 * a1)),
    };
}

/* A group takes GROUP / TEAM tiles of one band of one channel. */
KERNEL slide(global const uchar *image, frame f, global const WORD *margins, global RESULT *result)
{
    local WORD scratch[2][SUMS][GROUP];
    const int groups_across = (f.tiles + GROUP / TEAM - 1) / (GROUP / TEAM);
    const int colours = CHANNELS < 3 ? 1 : 3;
    const int group = get_group_id(0);
    const int channel = group % colours;
    const int tile = group / colours % groups_across * (GROUP / TEAM) + (int)get_local_id(0) / TEAM;
    const int top = group / colours / groups_across * f.band_rows;
    const int member = get_local_id(0) % TEAM;

    place p = {image + channel, 0, tile * TILE + member * CHUNKS * WIDTH, CHUNKS};
    if (member == 0 && tile < f.tiles)
        p.margins = margins + ((long)channel * f.tiles + tile) * f.height * SUMS;
    if (STRIPS)
        p.chunks = min(CHUNKS, (f.width - p.x + WIDTH - 1) / WIDTH);

    words changes[CHUNKS][SUMS] = {0};
    for (int y = max(top - f.radius, 0); y < min(top + f.radius, f.height); y++)
        add_row(changes, 1, p, f, y);
    for (int y = top; y < min(top + f.band_rows, f.height); y++) {
        add_row(changes, 1, p, f, y + f.radius);
        const words rows = CONVERT(WORD, count_within_radius(y, f.radius, f.height));
        words sums[SUMS] = {0};
        for (int chunk = 0; chunk < p.chunks; chunk++) {
            const int x = p.x + chunk * WIDTH;
            EACH_SUM (k)
                sums[k] = LANE(WORD, sums[k], WIDTH - 1) + scan_lanes(changes[chunk][k]);
            if (TEAM > 1)
                scan_team(sums, scratch);
            const words n =
                rows * CONVERT(WORD, count_within_radius(x + OWN_LANES, f.radius, f.width));
            if (x < f.width)
                put_statistic(image, result, f, x, y, channel, moments_of(sums, n));
        }
        add_row(changes, -1, p, f, y - f.radius);
    }
}
