/*
 * Connected components, by runs: stretches of foreground along a row.
 *
 * The mask's edges are marked in an image one pixel wider, and compaction lists them. Each pair in
 * that list is a run, as indices y * pitch + x of its first pixel and of the one after its last.
 * Runs that touch are joined in a union-find forest, where each links to an earlier one. An
 * object's first run is thus its root, and a scan of the roots numbers the objects, alike on every
 * device.
 */
#include "device/prelude.cl"

#define WIDTH 8
#include "parallel/lanes.cl"

/* As gpuimg_object. */
typedef struct {
    ulong area;
    ulong left, top, right, bottom;
    ulong x, y, xx, xy, yy;
} object;

#define EACH_OWN(i, count)                                           \
    for (long i = group_range(count, GROUP).begin + get_local_id(0), \
              end_ = group_range(count, GROUP).end;                  \
         i < end_; i += GROUP)

INLINE char8 foreground(global const uchar *row, long x, long width)
{
    if (x >= 0 && x + WIDTH <= width)
        return LOAD(uchar, row + x) != (uchar8)0;
    char8 is_set;
    for (int i = 0; i < WIDTH; i++)
        LANE(char, is_set, i) = x + i >= 0 && x + i < width && row[x + i] ? -1 : 0;
    return is_set;
}

KERNEL mark_edges(global const uchar *mask, long stride, long width, long height,
                  global char *edges, long edges_stride)
{
    const span rows = group_range(height, 1);
    for (long y = rows.begin; y < rows.end; y++) {
        global const uchar *row = mask + y * stride;
        for (long x = get_local_id(0) * WIDTH; x <= width; x += GROUP * WIDTH)
            STORE(char, edges + y * edges_stride + x,
                  foreground(row, x, width) ^ foreground(row, x - 1, width));
    }
}

/* The first of the runs from `low` up to `high` that holds `index` or lies beyond it. */
INLINE long first_run_from(global const long2 *runs, long low, long high, long index)
{
    while (low < high) {
        const long middle = (low + high) / 2;
        const bool is_before = runs[middle].y <= index;
        low = is_before ? middle + 1 : low;
        high = is_before ? high : middle;
    }
    return low;
}

/* OpenCL 1.2 has no atomic load, and on a CPU its stand-in costs a fence. */
#if CLANG_VECTORS
#define READ(at) __atomic_load_n(at, __ATOMIC_RELAXED)
#else
#define READ(at) atomic_or(at, 0)
#endif

/* A link is how far back a run's parent lies, or 0 for a root. Halves the path as it goes. */
INLINE uint root_of(volatile global uint *links, uint run)
{
    for (uint link; (link = READ(links + run));) {
        const uint further = READ(links + run - link);
        if (!further)
            return run - link;
        atomic_max(links + run, link + further);
        run -= link + further;
    }
    return run;
}

INLINE void join(volatile global uint *links, uint a, uint b)
{
    do {
        a = root_of(links, a);
        b = root_of(links, b);
    } while (a != b && atomic_cmpxchg(links + max(a, b), 0, abs_diff(a, b)) != 0);
}

/* `links` starts as zeros. `slack` is 1 if corners touch. */
KERNEL join_runs(global const long2 *runs, long count, long pitch, int slack, global uint *links)
{
    long first = -1;
    EACH_OWN (i, count) {
        const long2 above = runs[i] - pitch + (long2)(-slack, slack);
        /* A strip's runs follow each other, and so do those above them. */
        if (!STRIPS || first < 0)
            first = first_run_from(runs, max(i - pitch, 0L), i, above.x);
        while (runs[first].y <= above.x)
            first++;
        for (long j = first; j < i && runs[j].x < above.y; j++)
            join(links, i, j);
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

/* The sum of the squares below n. */
INLINE ulong squares_below(ulong n)
{
    const ulong pairs = n * (n - 1) / 2;
    return pairs % 3 == 0 ? pairs / 3 * (2 * n - 1) : (2 * n - 1) / 3 * pairs;
}

INLINE object object_of(long2 run, long pitch)
{
    const ulong y = run.x / pitch;
    const ulong left = run.x - y * pitch;
    const ulong area = run.y - run.x;
    const ulong x = (2 * left + area - 1) * area / 2;
    const ulong xx = squares_below(left + area) - squares_below(left);
    return (object){area, left, y, left + area - 1, y, x, y * area, xx, x * y, y * y * area};
}

/* Each object starts as its root. */
KERNEL start_objects(global const long2 *runs, long count, long pitch, global const uint *roots,
                     global const uint *numbers, global object *objects)
{
    EACH_OWN (i, count)
        if (roots[i] == i)
            objects[numbers[i]] = object_of(runs[i], pitch);
}

#ifdef __ENDIAN_LITTLE__
#define LOW(at) ((volatile global uint *)(at))
#define HIGH(at) ((volatile global uint *)(at) + 1)
#else
#define LOW(at) ((volatile global uint *)(at) + 1)
#define HIGH(at) ((volatile global uint *)(at))
#endif

/* Atomics of 64 bits are optional. */
INLINE void add_wide(global ulong *sum, ulong term)
{
    const uint low = term;
    const uint high = (term >> 32) + (atomic_add(LOW(sum), low) > ~low);
    if (high)
        atomic_add(HIGH(sum), high);
}

INLINE void add_part(global object *whole, object part)
{
    add_wide(&whole->area, part.area);
    atomic_min(LOW(&whole->left), (uint)part.left);
    atomic_max(LOW(&whole->right), (uint)part.right);
    atomic_max(LOW(&whole->bottom), (uint)part.bottom);
    add_wide(&whole->x, part.x);
    add_wide(&whole->y, part.y);
    add_wide(&whole->xx, part.xx);
    add_wide(&whole->xy, part.xy);
    add_wide(&whole->yy, part.yy);
}

/* `b` comes later in the image. */
INLINE object combined(object a, object b)
{
    return (object){a.area + b.area, min(a.left, b.left), a.top,     max(a.right, b.right),
                    b.bottom,        a.x + b.x,           a.y + b.y, a.xx + b.xx,
                    a.xy + b.xy,     a.yy + b.yy};
}

/* A work-item gathers runs while they belong to one object, or all would queue for a large one. */
KERNEL grow_objects(global const long2 *runs, long count, long pitch, global const uint *roots,
                    global const uint *numbers, global object *objects)
{
    object part = {0};
    uint root = 0;
    EACH_OWN (i, count) {
        if (roots[i] == i)
            continue;
        const bool goes_on = part.area && roots[i] == root;
        if (part.area && !goes_on)
            add_part(objects + numbers[root], part);
        const object next = object_of(runs[i], pitch);
        part = goes_on ? combined(part, next) : next;
        root = roots[i];
    }
    if (part.area)
        add_part(objects + numbers[root], part);
}

KERNEL paint(global const long2 *runs, long count, long pitch, global const uint *roots,
             global const uint *numbers, global uint *labels, long stride, long height)
{
    const span rows = group_range(height, 1);
    long run = 0;
    for (long y = rows.begin; y < rows.end; y++) {
        for (long x = get_local_id(0) * WIDTH; x < pitch - 1; x += GROUP * WIDTH) {
            const long index = y * pitch + x;
            if (run < count && runs[run].y <= index)
                run = first_run_from(runs, run, min(run + index - runs[run].y + 1, count), index);
            ints numbered = 0;
            for (long i = run; i < count && runs[i].x < index + WIDTH; i++) {
                const int2 lanes = convert_int2(clamp(runs[i] - index, (long2)0, (long2)WIDTH));
                numbered = OWN_LANES >= lanes.x && OWN_LANES < lanes.y
                               ? (ints)as_int(numbers[roots[i]] + 1)
                               : numbered;
            }
            STORE(int, labels + y * stride + x, numbered);
        }
    }
}
