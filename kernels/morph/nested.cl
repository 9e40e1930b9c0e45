/*
 * Dilation and erosion of grey images by a disk or a diamond, for GPUs: by any element that is even
 * along both axes, and whose columns grow towards the middle. Step s has the column that is s from
 * the edge.
 *
 * This is Horner's rule. With C the extremes over a step's column, the output becomes the extreme
 * of C and of the previous output one pixel to either side. C grows a row at a time in the same
 * way. A work-item keeps a patch of both in registers, and shares only the output's outer columns.
 */
#include "device/prelude.cl"
#include "morph/step.cl"

#include "morph/column.cl"

#define PATCH_WIDTH 4 /* as in lib/morph/filter.c */
#define PATCH_WORDS (PATCH_WIDTH / WORD_SAMPLES)

/* A cell is a sample of 32 bits, or two shorter ones that are CELL_ROWS rows apart. */
#define CELL_ROWS 8
#define IS_PAIRED (SAMPLE_BYTES < 4)
#define PATCH_HEIGHT (IS_PAIRED ? 2 * CELL_ROWS : CELL_ROWS)
#define SAMPLE_MASK (UINT_MAX >> (32 - 8 * SAMPLE_BYTES))

typedef struct {
    uint at[PATCH_WIDTH][CELL_ROWS];
} patch;

typedef struct __attribute__((aligned(4 * PATCH_WORDS))) {
    uint words[PATCH_WORDS];
} patch_row;

/* A work-item's columns of the source. */
typedef struct {
    global const uchar *top;
    int stride;  /* bytes */
    uint height; /* 0 if they lie outside the image */
    uint neutral;
    patch_row inside; /* the bits that lie within the row */
} source_columns;

INLINE uint extreme_cells(uint a, uint b, uint c)
{
#if IS_PAIRED
    return extreme_halves(extreme_halves(a, b), c);
#else
    return extreme(extreme(a, b), c);
#endif
}

INLINE source_columns columns_at(global const uint *source, frame f, int x)
{
    source_columns c = {(global const uchar *)source + x * SAMPLE_BYTES, f.stride * SAMPLE_BYTES,
                        x >= 0 && x < f.length ? f.height : 0, f.neutral};
    UNROLL
    for (int i = 0; i < PATCH_WORDS; i++) {
        const int samples = clamp(f.length - x - i * WORD_SAMPLES, 0, WORD_SAMPLES);
        c.inside.words[i] = (uint)((1UL << samples * SAMPLE_BYTES * 8) - 1);
    }
    return c;
}

INLINE patch_row load_row(const source_columns *c, int y)
{
    patch_row row;
    UNROLL
    for (int i = 0; i < PATCH_WORDS; i++)
        row.words[i] = c->neutral;
    if ((uint)y < c->height)
        row = *(global const patch_row *)(c->top + (long)y * c->stride);
    return row;
}

/* The mask comes apart from the load, so that nothing waits for that until the row is used. */
INLINE uint sample_of(const source_columns *c, patch_row row, int x)
{
    const uint inside = c->inside.words[x / WORD_SAMPLES];
    const uint word = (row.words[x / WORD_SAMPLES] & inside) | (c->neutral & ~inside);
    return word >> x % WORD_SAMPLES * SAMPLE_BYTES * 8 & SAMPLE_MASK;
}

INLINE void load_patch(const source_columns *c, int y, patch *p)
{
    UNROLL
    for (int i = 0; i < CELL_ROWS; i++) {
        const patch_row upper = load_row(c, y + i);
        const patch_row lower = load_row(c, y + i + PATCH_HEIGHT - CELL_ROWS);
        UNROLL
        for (int x = 0; x < PATCH_WIDTH; x++)
            p->at[x][i] = sample_of(c, upper, x) | (IS_PAIRED ? sample_of(c, lower, x) << 16 : 0);
    }
}

/* Each half of a pair finds one of its new rows in the other half. */
INLINE void grow(const source_columns *c, patch_row above, patch_row below, patch *p)
{
    UNROLL
    for (int x = 0; x < PATCH_WIDTH; x++) {
        uint before = sample_of(c, above, x), last = sample_of(c, below, x);
        if (IS_PAIRED) {
            before |= p->at[x][CELL_ROWS - 1] << 16;
            last = last << 16 | p->at[x][0] >> 16;
        }
        UNROLL
        for (int i = 0; i < CELL_ROWS; i++) {
            const uint own = p->at[x][i];
            p->at[x][i] = extreme_cells(before, own, i + 1 < CELL_ROWS ? p->at[x][i + 1] : last);
            before = own;
        }
    }
}

#define QUADS (CELL_ROWS / 4)

/* The first columns of all work-items' patches, and their last. */
typedef struct {
    uint4 first[QUADS][GROUP], last[QUADS][GROUP];
} edges;

INLINE uint4 quad_of(const uint *cells)
{
    return (uint4)(cells[0], cells[1], cells[2], cells[3]);
}

INLINE void publish(const patch *output, local edges *shared)
{
    UNROLL
    for (int quad = 0; quad < QUADS; quad++) {
        shared->first[quad][get_local_id(0)] = quad_of(output->at[0] + 4 * quad);
        shared->last[quad][get_local_id(0)] = quad_of(output->at[PATCH_WIDTH - 1] + 4 * quad);
    }
}

INLINE void widen_row(uint before, uint last, int i, const patch *columns, patch *output)
{
    UNROLL
    for (int x = 0; x < PATCH_WIDTH; x++) {
        const uint own = output->at[x][i];
        const uint after = x + 1 < PATCH_WIDTH ? output->at[x + 1][i] : last;
        output->at[x][i] = extreme_cells(before, columns->at[x][i], after);
        before = own;
    }
}

INLINE void widen(local const edges *shared, const patch *columns, patch *output)
{
    UNROLL
    for (int quad = 0; quad < QUADS; quad++) {
        const uint4 left = shared->last[quad][max((int)get_local_id(0) - 1, 0)];
        const uint4 right = shared->first[quad][min((int)get_local_id(0) + 1, GROUP - 1)];
        widen_row(left.x, right.x, 4 * quad, columns, output);
        widen_row(left.y, right.y, 4 * quad + 1, columns, output);
        widen_row(left.z, right.z, 4 * quad + 2, columns, output);
        widen_row(left.w, right.w, 4 * quad + 3, columns, output);
    }
}

INLINE void store_patch(const patch *p, frame f, int x, int y, global uint *result)
{
    global uchar *top = (global uchar *)result + ((long)y * f.stride + x) * SAMPLE_BYTES;
    UNROLL
    for (int i = 0; i < PATCH_HEIGHT; i++) {
        patch_row row = {0};
        UNROLL
        for (int k = 0; k < PATCH_WIDTH; k++)
            row.words[k / WORD_SAMPLES] |=
                (p->at[k][i % CELL_ROWS] >> i / CELL_ROWS * 16 & SAMPLE_MASK)
                << k % WORD_SAMPLES * SAMPLE_BYTES * 8;
        if (y + i < f.height)
            *(global patch_row *)(top + (long)i * f.stride * SAMPLE_BYTES) = row;
    }
}

KERNEL filter(global const uint *restrict source, global uint *restrict result,
              global const box_step *restrict steps, frame f, int first_block)
{
    local edges shared[2]; /* written in turn, so that one barrier for each write is enough */
    const uint tiles_across = (uint)(f.length + f.tile - 1) / f.tile;
    const int left = (uint)get_group_id(0) % tiles_across * f.tile;
    const int right = min(left + f.tile, f.length);
    const int x = left - f.halo / 2 + (int)get_local_id(0) * PATCH_WIDTH;
    const int y = (first_block + (uint)get_group_id(0) / tiles_across) * PATCH_HEIGHT;
    const source_columns c = columns_at(source, f, x);

    patch columns, output;
    load_patch(&c, y, &columns);
    patch_row above = load_row(&c, y - 1), below = load_row(&c, y + PATCH_HEIGHT);
    UNROLL
    for (int i = 0; i < PATCH_WIDTH * CELL_ROWS; i++)
        output.at[i / CELL_ROWS][i % CELL_ROWS] = f.neutral;
#pragma unroll 1
    for (int s = 0, grown = 0; s < f.steps; s++) {
        publish(&output, shared + s % 2);
#pragma unroll 1
        while (grown < steps[s].bottom) {
            const patch_row upper = above, lower = below;
            grown++;
            above = load_row(&c, y - grown - 1);
            below = load_row(&c, y + PATCH_HEIGHT + grown);
            grow(&c, upper, lower, &columns);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        widen(shared + s % 2, &columns, &output);
    }
    if (x >= left && x < right)
        store_patch(&output, f, x, y, result);
}
