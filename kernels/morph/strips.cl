/*
 * Dilation and erosion for CPUs.
 *
 * A work-item streams down a strip of the image, a block of rows at a time. All its work is one
 * loop, `sweep`, which merges several rows into one with wide vectors: rows of the source for the
 * column extremes, and shifted views of those for the boxes. Its scratch rows stay in the cache.
 */
#include "device/prelude.cl"
#include "morph/step.cl"

#if CLANG_VECTORS
#define VECTOR (64 / SAMPLE_BYTES)
typedef SAMPLE vector __attribute__((ext_vector_type(VECTOR), aligned(SAMPLE_BYTES)));
#define LOAD(at) (*(global const vector *)(at))
#define STORE(value, at) (*(global vector *)(at) = (value))
#else
#define VECTOR 16
typedef PASTE(SAMPLE, 16) vector;
#define LOAD(at) vload16(0, at)
#define STORE(value, at) vstore16(value, 0, at)
#endif

#define MAX_ROWS 8

/* Rows waiting to be merged into `out`, over `length` samples rounded up to whole vectors. */
typedef struct {
    global SAMPLE *out;
    int length;
    int count;
    global const SAMPLE *rows[MAX_ROWS];
    global const SAMPLE *ahead; /* a row to fetch into the cache meanwhile, for a later merge */
} merge;

INLINE void sweep_vectors(const merge *m, const int count, int x, const int vectors)
{
    vector extremes[4];
    UNROLL
    for (int v = 0; v < vectors; v++) {
        extremes[v] = LOAD(m->rows[0] + x + v * VECTOR);
        PREFETCH(m->ahead + x + v * VECTOR);
    }
    for (int r = 1; r < count; r++) {
        UNROLL
        for (int v = 0; v < vectors; v++) {
            const vector next = LOAD(m->rows[r] + x + v * VECTOR);
            extremes[v] = EXTREME(extremes[v], next);
        }
    }
    UNROLL
    for (int v = 0; v < vectors; v++)
        STORE(extremes[v], m->out + x + v * VECTOR);
}

INLINE void sweep_rows(const merge m, const int count)
{
    int x = 0;
    for (; x + 4 * VECTOR <= m.length; x += 4 * VECTOR)
        sweep_vectors(&m, count, x, 4);
    ROLLED_ON_CPU
    for (; x < m.length; x += VECTOR)
        sweep_vectors(&m, count, x, 1);
}

/* Merges the waiting rows. Their result then waits in their place. */
NOINLINE void sweep(merge *m)
{
    /* The commonest counts get loops of their own, with the rows' addresses in registers. */
    if (m->count == 2)
        sweep_rows(*m, 2);
    else if (m->count == 3)
        sweep_rows(*m, 3);
    else if (m->count == 4)
        sweep_rows(*m, 4);
    else if (m->count > 1 || m->rows[0] != m->out)
        sweep_rows(*m, m->count);
    m->rows[0] = m->out;
    m->count = 1;
}

INLINE void begin(merge *m, global SAMPLE *out, int length)
{
    m->out = out;
    m->ahead = out;
    m->length = length;
    m->count = 0;
}

INLINE void add(merge *m, global const SAMPLE *row)
{
    if (m->count == MAX_ROWS)
        sweep(m);
    m->rows[m->count++] = row;
}

/* The part of a band that a block holds, and the scratch rows that it works in. */
typedef struct {
    frame f;
    global const SAMPLE *source; /* row 0, at `from` */
    long second;                 /* samples from there to the step's second slice, or 0 */
    int height;                  /* of the source; 0 if the step's slices lie outside the volume */
    global const SAMPLE *next;   /* the row of the source that will be new to the next row */
    int from, to;                /* the samples of a scratch row that lie within the image */
    int length;                  /* and all those that are used */
    int pitch;                   /* from one scratch row to the next */
    global SAMPLE *extremes;     /* a row for each of the block's */
    global SAMPLE *prefix;
    global SAMPLE *runs;
    global SAMPLE *neutral;
} band;

INLINE void begin_columns(merge *m, const band *b, global SAMPLE *row, global const SAMPLE *other)
{
    begin(m, row + b->from, b->to - b->from);
    if (other)
        add(m, other + b->from);
}

INLINE void add_source(merge *m, const band *b, int top, int bottom)
{
    ROLLED_ON_CPU
    for (int y = max(top, 0); y <= min(bottom, b->height - 1); y++)
        add(m, b->source + (long)y * b->f.stride);
    ROLLED_ON_CPU
    for (int y = max(top, 0); b->second && y <= min(bottom, b->height - 1); y++)
        add(m, b->source + b->second + (long)y * b->f.stride);
}

/* Sets a scratch row to the extreme of `other`, which may be NULL, and source rows top..bottom. */
NOINLINE void set_columns(const band *b, global SAMPLE *row, global const SAMPLE *other, int top,
                          int bottom)
{
    merge m;
    begin_columns(&m, b, row, other);
    add_source(&m, b, top, bottom);
    if (m.count == 0)
        add(&m, b->neutral);
    sweep(&m);
}

/*
 * Spans that begin on `count` consecutive rows from `top`, and are at least as high, share a core.
 * Each adds to it a suffix of the rows above and a prefix of those below (van Herk; Gil and
 * Werman). This sets the scratch rows to the core and the suffixes.
 */
static void start_suffixes(const band *b, global SAMPLE *rows, int count, int top, int bottom)
{
    set_columns(b, rows + (count - 1) * b->pitch, 0, top + count - 1, bottom);
    for (int i = count - 2; i >= 0; i--)
        set_columns(b, rows + i * b->pitch, rows + (i + 1) * b->pitch, top + i, top + i);
}

/* Brings the column extremes of row i of a block of `rows` to the step's span. */
static void update_columns(const band *b, global const box_step *step, int y, int i, int rows)
{
    global SAMPLE *row = b->extremes + i * b->pitch;
    const int top = y + step->top;
    const int bottom = y + step->bottom;
    const int height = bottom - top + 1;
    merge m;
    if (step->action == GROW) {
        begin_columns(&m, b, row, row);
        add_source(&m, b, top, y + step[-1].top - 1);
        add_source(&m, b, y + step[-1].bottom + 1, bottom);
        sweep(&m);
    } else if (height < MAX_ROWS) {
        set_columns(b, row, 0, top, bottom);
    } else if (i % height == 0) {
        start_suffixes(b, row, min(height, rows - i), top, bottom);
    } else {
        set_columns(b, b->prefix, i % height > 1 ? b->prefix : 0, bottom, bottom);
        begin_columns(&m, b, row, row);
        add(&m, b->prefix + b->from);
        sweep(&m);
    }
    for (int x = 0; x < b->from; x += VECTOR)
        STORE(LOAD(b->neutral), row + x);
    for (int x = b->to; x < b->length; x += VECTOR)
        STORE(LOAD(b->neutral), row + x);
}

/* Adds to `m` the boxes from `step` to before `end`, which all have the span of `row`. */
static void take_boxes(merge *m, const band *b, global const SAMPLE *row,
                       global const box_step *step, global const box_step *end)
{
    const int channels = b->f.channels;
    for (; step < end; step++) {
        if (step->action == LENGTHEN) {
            if (row == b->runs && m->count > 0)
                sweep(m); /* while the shorter runs are still there */
            merge longer;
            begin(&longer, b->runs, b->length - (step->run - 1) * channels);
            longer.ahead = row == b->runs ? m->out : b->next;
            for (int x = 0; x < step->run; x += step->run / TAPS)
                add(&longer, row + x * channels);
            sweep(&longer);
            row = b->runs;
        }
        for (int x = 0; x < step->width; x += step->run)
            add(m, row + step->left + min(x, step->width - step->run) * channels);
    }
    sweep(m);
}

NOINLINE void filter_block(band *b, global const SAMPLE *source, global SAMPLE *result,
                           global const box_step *steps, int x, int y, int z)
{
    const long slice = (long)b->f.height * b->f.stride;
    const int rows = min(b->f.block_rows, b->f.height - y);
    const int length = min(b->f.tile, b->f.stride - x);
    global const box_step *last = steps + b->f.steps;
    for (global const box_step *step = steps, *end; step < last; step = end) {
        for (end = step + 1; end < last && (end->action == KEEP || end->action == LENGTHEN);)
            end++;
        const int start = x + step->column;
        b->length = length + b->f.halo;
        b->from = clamp(-start, 0, b->length);
        b->to = clamp(b->f.length - start, b->from, b->length);
        const slice_pair slices = slices_of(z + step->front, z + step->back, b->f.depth);
        b->source = source + (slices.exist ? slices.first : z) * slice + start + b->from;
        b->second = (slices.second - slices.first) * slice;
        b->height = slices.exist ? b->f.height : 0;

        for (int i = 0; i < rows; i++) {
            b->next =
                b->source + (long)clamp(y + i + 1 + step->bottom, 0, b->f.height - 1) * b->f.stride;
            update_columns(b, step, y + i, i, rows);
            merge m;
            begin(&m, result + z * slice + (long)(y + i) * b->f.stride + x, length);
            if (step > steps)
                add(&m, m.out);
            take_boxes(&m, b, b->extremes + i * b->pitch, step, end);
        }
    }
}

KERNEL filter(global const SAMPLE *source, global SAMPLE *result, global const box_step *steps,
              frame f, int first_block, int blocks, global SAMPLE *scratch)
{
    band b = {.f = f, .pitch = f.tile + f.halo + 64};
    b.extremes = scratch + get_group_id(0) * (f.block_rows + 3) * b.pitch;
    b.prefix = b.extremes + f.block_rows * b.pitch;
    b.runs = b.prefix + b.pitch;
    b.neutral = b.runs + b.pitch;
    for (int i = 0; i < b.pitch * SAMPLE_BYTES / 4; i++)
        ((global uint *)b.neutral)[i] = f.neutral;

    const span range = group_range(blocks, 1);
    const int blocks_down = (f.height + f.block_rows - 1) / f.block_rows;
    for (int x = 0; x < f.length; x += f.tile)
        for (int block = first_block + range.begin; block < first_block + range.end; block++)
            filter_block(&b, source, result, steps, x, block % blocks_down * f.block_rows,
                         block / blocks_down);
}
