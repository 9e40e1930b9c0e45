/*
 * Several steps of Chebyshev's iteration in one pass over the memory, for links on a CPU.
 *
 * A work-item takes a band of rows. Each step follows one row behind the step before it, so the
 * rows in use stay in the cache. The iterates are kept in ring buffers, with a vector of zeros
 * after each row. A step spoils one more row at each end of the band, so bands overlap by the
 * steps' number.
 */
#include "device/prelude.cl"

/* A step's values just fill the registers, so a vector must be no wider than one. */
#ifdef __AVX512F__
#define WIDTH 16
#else
#define WIDTH 8
#endif
#include "parallel/lanes.cl"

typedef struct {
    int width, height, stride;
} grid;

/* lib/solve/chebyshev.c gives each work-item as many rows as these take. */
typedef struct {
    global floats *rows;
    int vectors; /* in a row, without the zeros */
    int steps;
} rings;

INLINE int ring_rows(rings r)
{
    return 4 * (r.steps + 2);
}

INLINE global floats *ring_row(rings r, int index)
{
    return r.rows + (long)index * (r.vectors + 1);
}

/* Iterate 0 is the previous one, and 1 the current one. The offset keeps y positive. */
INLINE global floats *iterate_row(rings r, int iterate, int y)
{
    return ring_row(r, 4 * iterate + (y + 3 * r.steps + 3) % 3);
}

/* What flows into a step's next row from above. Step 0 has a row of zeros. */
INLINE global floats *inflow_row(rings r, int step)
{
    return ring_row(r, 4 * step + 3);
}

/* Zero outside the image, where nothing is linked. */
INLINE global const floats *plane_row(global const float *plane, grid g, int y, rings r)
{
    return y >= 0 && y < g.height ? (global const floats *)(plane + (long)y * g.stride)
                                  : inflow_row(r, 0);
}

NOINLINE void copy_row(global const floats *from, int vectors, global floats *to)
{
    for (int i = 0; i < vectors; i++)
        to[i] = from[i];
}

/* AVX-512 shuffles integers in one instruction. */
#define EIGHT_FROM(n) n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7
#if !CLANG_VECTORS
#define SHIFTED(a, b, n) shuffle2(a, b, PASTE(as_uint, WIDTH)(OWN_LANES + n))
#elif WIDTH == 8
#define SHIFTED(a, b, n) as_float8(__builtin_shufflevector(as_int8(a), as_int8(b), EIGHT_FROM(n)))
#else
#define SHIFTED(a, b, n) \
    as_float16(__builtin_shufflevector(as_int16(a), as_int16(b), EIGHT_FROM(n), EIGHT_FROM(n + 8)))
#endif

/* The left neighbours of a vector's pixels, given the vector before it. */
INLINE floats left_of(floats last, floats own)
{
    return SHIFTED(last, own, WIDTH - 1);
}

INLINE floats right_of(floats own, floats next)
{
    return SHIFTED(own, next, 1);
}

/* The same for a vector in memory. A load beats AVX2's shuffles, but not AVX-512's. */
#if WIDTH == 8
#define LEFT_OF(at, last, own) LOAD(float, (global const float *)(at)-1)
#define RIGHT_OF(at, own, next) LOAD(float, (global const float *)(at) + 1)
#define UNROLL_STEP _Pragma("nounroll")
#else
#define LEFT_OF(at, last, own) left_of(last, own)
#define RIGHT_OF(at, own, next) right_of(own, next)
#define UNROLL_STEP _Pragma("unroll 2")
#endif

/* The rows of the system that belong to one row of pixels. */
typedef struct {
    global const floats *east, *south, *south_east, *south_west, *wanted;
} system_row;

/*
 * Makes a row of iterate `step` + 1. The flux through each link is found once, and what goes down
 * waits for the next row, a vector to the right of its place. So a step's first row comes out
 * wrong. Meanwhile it prefetches the row `soon`, so that waiting for memory overlaps the
 * arithmetic.
 */
INLINE void take_step(rings r, system_row s, int step, int y, float weight, float8 k,
                      global const float *soon)
{
    global const floats *level = iterate_row(r, step, y);
    global const floats *below = iterate_row(r, step, y + 1);
    global const floats *before = iterate_row(r, step - 1, y);
    global floats *next = iterate_row(r, step + 1, y);
    global floats *inflow = inflow_row(r, step);
    floats own = level[0], under = below[0], last_under = 0;
    floats last_east = 0, last_south_east = 0, last_south_west = 0, last_down = 0;
    UNROLL_STEP
    for (int i = 0; i < r.vectors; i++) {
        PREFETCH(soon + WIDTH * i);
        const floats next_own = level[i + 1], next_under = below[i + 1];
        const floats east = s.east[i] * (own - RIGHT_OF(level + i, own, next_own));
        const floats south = s.south[i] * (own - under);
        const floats south_east = s.south_east[i] * (own - RIGHT_OF(below + i, under, next_under));
        const floats south_west = s.south_west[i] * (own - LEFT_OF(below + i, last_under, under));
        const floats outflow =
            (east - left_of(last_east, east)) + (south - inflow[i + 1]) + (south_east + south_west);
        const floats change = own - before[i] + k.s0 * (s.wanted[i] - k.s1 * own);
        next[i] = before[i] + weight * change - weight * k.s0 * k.s2 * outflow;

        inflow[i] = last_down + right_of(last_south_west, south_west);
        last_down = south + left_of(last_south_east, south_east);
        last_east = east, last_south_east = south_east, last_south_west = south_west;
        last_under = under, under = next_under, own = next_own;
    }
    inflow[r.vectors] = last_down + right_of(last_south_west, 0);
}

/* The arguments are those of kernels/solve/burst.cl, and the memory for the rings. */
KERNEL wavefront(global const float *restrict links, global const float *restrict b,
                 global const float *restrict current, global const float *restrict previous,
                 global float *restrict new_current, global float *restrict new_previous, grid g,
                 float16 weights, float8 k, int steps, global floats *restrict memory)
{
    rings r = {memory, g.stride / WIDTH, steps};
    r.rows += get_group_id(0) * ring_rows(r) * (long)(r.vectors + 1);
    for (int index = 0; index < ring_rows(r); index++)
        ring_row(r, index)[r.vectors] = 0;
    for (int i = 0; i < r.vectors; i++)
        inflow_row(r, 0)[i] = 0;
    float step_weights[16];
    vstore16(weights, 0, step_weights);

    const long plane = (long)g.stride * g.height;
    global const float *const streams[8] = {
        links, links + plane, links + 2 * plane, links + 3 * plane,
        b,     new_current,   current,           previous};

    const span band = group_range(g.height, 1);
    for (int front = band.begin - steps; front < band.end + steps; front++) {
        copy_row(plane_row(previous, g, front, r), r.vectors, iterate_row(r, 0, front));
        copy_row(plane_row(current, g, front, r), r.vectors, iterate_row(r, 1, front));
        for (int step = 1; step <= steps && front - step >= band.begin - (steps - step) - 1;
             step++) {
            const int y = front - step, stream = (step - 1) % 8;
            const int ahead =
                clamp(stream == 5 ? front - steps : front + (stream > 5), 0, g.height - 1);
            const system_row s = {plane_row(streams[0], g, y, r), plane_row(streams[1], g, y, r),
                                  plane_row(streams[2], g, y, r), plane_row(streams[3], g, y, r),
                                  plane_row(b, g, y, r)};
            take_step(r, s, step, y, step_weights[step - 1], k,
                      streams[stream] + (long)ahead * g.stride);
        }
        const long y = front - steps;
        if (y >= band.begin)
            copy_row(iterate_row(r, steps + 1, y), r.vectors,
                     (global floats *)(new_current + y * g.stride));
        if (y >= band.begin && new_previous)
            copy_row(iterate_row(r, steps, y), r.vectors,
                     (global floats *)(new_previous + y * g.stride));
    }
}
