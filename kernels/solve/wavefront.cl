/*
 * Several steps of Chebyshev's iteration in one pass over the memory, for links on a CPU.
 *
 * A work-item takes a band of rows. Each step follows one row behind the step before it, so the
 * rows in use stay in the cache. They are kept in ring buffers, with a vector of zeros between
 * rows. A step spoils one more row at each end of the band, so bands overlap by the steps' number.
 */
#include "device/prelude.cl"

typedef struct {
    int width, height, stride;
} grid;

/* The rows of the system that belong to one row of pixels. */
enum {
    EAST,
    SOUTH,
    SOUTH_EAST,
    SOUTH_WEST,
    RIGHT_SIDE,
    PARTS,
};

/* lib/solve/chebyshev.c gives each work-item as many rows as these take. */
typedef struct {
    global float16 *rows;
    int vectors; /* in a row, without the zeros */
    int steps;
} rings;

INLINE int ring_rows(rings r)
{
    return (PARTS + 3) * (r.steps + 2);
}

INLINE global float16 *ring_row(rings r, int index)
{
    return r.rows + (long)index * (r.vectors + 1) + 1;
}

/* The offsets keep the rows above the image positive. */
INLINE global float16 *system_row(rings r, int part, int y)
{
    return ring_row(r, (y + r.steps + 2) % (r.steps + 2) * PARTS + part);
}

/* Iterate 0 is the previous one, and 1 the current one. */
INLINE global float16 *iterate_row(rings r, int iterate, int y)
{
    return ring_row(r, PARTS * (r.steps + 2) + 3 * iterate + (y + 3 * r.steps + 3) % 3);
}

/* Zero outside the image, where nothing is linked. */
NOINLINE void read_row(global const float *plane, grid g, int y, float factor, global float16 *row)
{
    global const float16 *from = (global const float16 *)plane + (long)y * (g.stride / 16);
    const int whole = y >= 0 && y < g.height ? g.width / 16 : 0;
    for (int i = 0; i < whole; i++)
        row[i] = factor * from[i];
    for (int i = whole; i < g.stride / 16; i++)
        row[i] = y >= 0 && y < g.height ? (LANES + 16 * i < g.width ? factor * from[i] : 0) : 0;
}

/* A vector of a row, between its neighbours. Shuffles are faster than loads across cache lines. */
typedef struct {
    float16 last, own, next;
} cursor;

INLINE cursor cursor_at(global const float16 *row)
{
    return (cursor){0, 0, row[0]};
}

INLINE cursor advance(cursor c, global const float16 *row, int i)
{
    return (cursor){c.own, c.next, row[i + 1]};
}

#if CLANG_VECTORS
#define SHIFTED(a, b, n)                                                                     \
    __builtin_shufflevector(a, b, n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7, n + 8, \
                            n + 9, n + 10, n + 11, n + 12, n + 13, n + 14, n + 15)
#define PREFETCH(at) __builtin_prefetch((const void *)(size_t)(at), 0, 2)
#else
#define PREFETCH(at) ((void)0)
#define SHIFTED(a, b, n) shuffle2(a, b, as_uint16(LANES + n))
#endif
#define LEFT(c) SHIFTED((c).last, (c).own, 15)
#define RIGHT(c) SHIFTED((c).own, (c).next, 1)

/*
 * Makes a row of iterate `step` + 1. The system has been divided by the middle of its spectrum.
 * Meanwhile it prefetches the row `soon`, so that waiting for memory overlaps the arithmetic.
 */
INLINE void take_step(rings r, int step, int y, float weight, float mass, global const float *soon)
{
    global const float16 *east = system_row(r, EAST, y);
    global const float16 *south = system_row(r, SOUTH, y);
    global const float16 *south_east = system_row(r, SOUTH_EAST, y);
    global const float16 *south_west = system_row(r, SOUTH_WEST, y);
    global const float16 *north = system_row(r, SOUTH, y - 1);
    global const float16 *north_west = system_row(r, SOUTH_EAST, y - 1);
    global const float16 *north_east = system_row(r, SOUTH_WEST, y - 1);
    global const float16 *wanted = system_row(r, RIGHT_SIDE, y);
    global const float16 *above = iterate_row(r, step, y - 1);
    global const float16 *level = iterate_row(r, step, y);
    global const float16 *below = iterate_row(r, step, y + 1);
    global const float16 *before = iterate_row(r, step - 1, y);
    global float16 *next = iterate_row(r, step + 1, y);
    cursor a = cursor_at(above), l = cursor_at(level), b = cursor_at(below);
    cursor e = cursor_at(east), nw = cursor_at(north_west), ne = cursor_at(north_east);
    for (int i = 0; i < r.vectors; i++) {
        a = advance(a, above, i), l = advance(l, level, i), b = advance(b, below, i);
        e = advance(e, east, i), nw = advance(nw, north_west, i), ne = advance(ne, north_east, i);
        PREFETCH(soon + 16 * i);
        const float16 own = l.own;
        const float16 upper = LEFT(nw) * (own - LEFT(a)) + north[i] * (own - a.own) +
                              RIGHT(ne) * (own - RIGHT(a)) + LEFT(e) * (own - LEFT(l));
        const float16 lower = e.own * (own - RIGHT(l)) + south_west[i] * (own - LEFT(b)) +
                              south[i] * (own - b.own) + south_east[i] * (own - RIGHT(b));
        const float16 residual = wanted[i] - mass * own - (upper + lower);
        next[i] = before[i] + weight * (own - before[i] + residual);
    }
}

INLINE void write_row(global const float16 *row, grid g, int y, global float *plane)
{
    for (int i = 0; i < g.stride / 16; i++)
        ((global float16 *)plane)[(long)y * (g.stride / 16) + i] = row[i];
}

/* The arguments are those of kernels/solve/burst.cl, and the memory for the rings. */
KERNEL wavefront(global const float *restrict links, global const float *restrict b,
                 global const float *restrict current, global const float *restrict previous,
                 global float *restrict new_current, global float *restrict new_previous, grid g,
                 float16 weights, float8 k, int steps, global float16 *restrict memory)
{
    rings r = {memory, g.stride / 16, steps};
    r.rows += get_group_id(0) * (ring_rows(r) * (long)(r.vectors + 1) + 1);
    for (int index = 0; index <= ring_rows(r); index++)
        ring_row(r, index)[-1] = 0;
    float step_weights[16];
    vstore16(weights, 0, step_weights);

    const long plane = (long)g.stride * g.height;
    global const float *const streams[8] = {
        links, links + plane, links + 2 * plane, links + 3 * plane,
        b,     new_current,   current,           previous};

    const span band = group_range(g.height, 1);
    for (int front = band.begin - steps; front < band.end + steps; front++) {
        for (int part = EAST; part < RIGHT_SIDE; part++)
            read_row(streams[part], g, front, k.s0 * k.s2, system_row(r, part, front));
        read_row(b, g, front, k.s0, system_row(r, RIGHT_SIDE, front));
        read_row(previous, g, front, 1, iterate_row(r, 0, front));
        read_row(current, g, front, 1, iterate_row(r, 1, front));
        for (int step = 1; step <= steps && front - step >= band.begin - (steps - step); step++) {
            const int stream = (step - 1) % 8;
            const int ahead = clamp(stream == 5 ? front - steps : front + 1, 0, g.height - 1);
            take_step(r, step, front - step, step_weights[step - 1], k.s0 * k.s1,
                      streams[stream] + (long)ahead * g.stride);
        }
        const int y = front - steps;
        if (y >= band.begin)
            write_row(iterate_row(r, steps + 1, y), g, y, new_current);
        if (y >= band.begin && new_previous)
            write_row(iterate_row(r, steps, y), g, y, new_previous);
    }
}
