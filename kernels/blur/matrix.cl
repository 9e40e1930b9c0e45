/*
 * Multiplies an array by a banded matrix along one axis; lib/blur/matrix.h explains the matrices.
 *
 * One program serves all the passes of a blur. Only the first may read SAMPLE and only the last may
 * write RESULT; the arrays between them hold floats. Each sum runs through its inputs in order, so
 * its value does not depend on the block that it falls into.
 */
#include "device/prelude.cl"

#if STRIPS
#define WIDTH 8
#else
#define WIDTH 4
#endif
#include "blur/samples.cl"

#define OUTPUTS 8 /* of a block */
#define ROWS 8    /* that share each load of weights along x */

typedef struct {
    int first, count; /* of the inputs */
    int weights;      /* the row of the table for the first */
} block;

/* Distances are in samples. */
typedef struct {
    long source_step, result_step; /* along the axis */
    long source_line, result_line; /* along the other of y and z; or from row to row, along x */
    long lines;
    int across; /* the vectors of a row; or its channels, along x */
    int blocks, outputs;
    int reads_samples, writes_result;
    rounding rounding;
} frame;

INLINE float load_one(global const float *source, long i, const bool reads_samples)
{
    return READS_INTEGERS && reads_samples ? ((global const SAMPLE *)source)[i] : source[i];
}

INLINE floats load(global const float *source, long i, const bool reads_samples)
{
    if (READS_INTEGERS && reads_samples)
        return CONVERT(float, *(global const VECTOR(SAMPLE) *)((global const SAMPLE *)source + i));
    return *(global const floats *)(source + i);
}

INLINE void store_one(global float *result, long i, float value, const frame *f)
{
    if (WRITES_INTEGERS && f->writes_result)
        ((global RESULT *)result)[i] = to_result(value, f->rounding).x;
    else
        result[i] = value * f->rounding.scale;
}

INLINE void store(global float *result, long i, floats value, const frame *f)
{
    if (WRITES_INTEGERS && f->writes_result)
        STORE(RESULT, (global RESULT *)result + i, to_result(value, f->rounding));
    else
        STORE(float, result + i, value * f->rounding.scale);
}

/* Stores the sums of block b, for the vector at offset `at` of the first output. */
INLINE void store_block(global float *result, long at, int b, const floats *sums, const frame *f)
{
    UNROLL
    for (int j = 0; j < OUTPUTS; j++)
        if (b * OUTPUTS + j < f->outputs)
            store(result, at + (b * OUTPUTS + j) * f->result_step, sums[j], f);
}

#if STRIPS

#define VECTORS 64 /* whose sums stay in the first cache */
#define STREAMS 12 /* rows that are read side by side */

/* Adds `count` inputs, from offset `at` on, to the sums of one vector. */
INLINE void add_inputs(global const float *source, long at, global const float *weights, int count,
                       const frame *f, const bool reads_samples, floats *sums)
{
    ROLLED_ON_CPU
    for (int t = 0; t < count; t++, at += f->source_step, weights += OUTPUTS) {
        const floats value = load(source, at, reads_samples);
        const long ahead = at + STREAMS * f->source_step;
        PREFETCH((global const uchar *)source + ahead * (reads_samples ? sizeof(SAMPLE) : 4));
        UNROLL
        for (int j = 0; j < OUTPUTS; j++)
            sums[j] += weights[j] * value;
    }
}

KERNEL strips_down(global const float *source, global float *result, global uint *flag,
                   global const block *blocks, global const float *table, frame f)
{
    floats kept[VECTORS][OUTPUTS];
    const int pieces = (f.across + VECTORS - 1) / VECTORS;
    const span range = group_range(f.lines * pieces * f.blocks, 1);
    for (long i = range.begin; i < range.end; i++) {
        const int b = i % f.blocks;
        const int left = i / f.blocks % pieces * VECTORS;
        const long line = i / f.blocks / pieces;
        const block own = blocks[b];
        for (int t = 0; t < own.count; t += STREAMS) {
            global const float *weights = table + (long)(own.weights + t) * OUTPUTS;
            const int count = min(STREAMS, own.count - t);
            for (int v = 0; v < min(VECTORS, f.across - left); v++) {
                const int x = (left + v) * WIDTH;
                const long at = line * f.source_line + (own.first + t) * f.source_step + x;
                floats sums[OUTPUTS];
                UNROLL
                for (int j = 0; j < OUTPUTS; j++)
                    sums[j] = t ? kept[v][j] : 0;
                if (READS_INTEGERS && f.reads_samples)
                    add_inputs(source, at, weights, count, &f, true, sums);
                else
                    add_inputs(source, at, weights, count, &f, false, sums);
                if (t + count == own.count) {
                    store_block(result, line * f.result_line + x, b, sums, &f);
                    continue;
                }
                UNROLL
                for (int j = 0; j < OUTPUTS; j++)
                    kept[v][j] = sums[j];
            }
        }
    }
}

/* Stores the outputs of block b one at a time, in the channel of the row at offset `at`. */
NOINLINE void scatter(global float *result, long at, int b, const float *sums, const frame *f)
{
    ROLLED_ON_CPU
    for (int j = 0; j < min(OUTPUTS, f->outputs - b * OUTPUTS); j++)
        store_one(result, at + (b * OUTPUTS + j) * f->result_step, sums[j], f);
}

/* The lanes of a vector are the outputs of a block. */
KERNEL strips_across(global const float *source, global float *result, global uint *flag,
                     global const block *blocks, global const floats *table, frame f)
{
    floats probe = 0;
    const span range = group_range(f.lines, ROWS);
    for (long y = range.begin; y < range.end; y += ROWS) {
        long rows[ROWS];
        UNROLL
        for (int r = 0; r < ROWS; r++)
            rows[r] = min(y + r, f.lines - 1);
        for (int i = 0; i < f.blocks * f.across; i++) {
            const int b = i / f.across;
            const int channel = i % f.across;
            const block own = blocks[b];
            floats sums[ROWS] = {0};
            ROLLED_ON_CPU
            for (int t = 0; t < own.count; t++) {
                const long x = (own.first + t) * f.across + channel;
                UNROLL
                for (int r = 0; r < ROWS; r++)
                    sums[r] += table[own.weights + t] *
                               load_one(source, rows[r] * f.source_line + x, f.reads_samples);
            }
            UNROLL
            for (int r = 0; r < ROWS; r++) {
                const floats sum = sums[r];
                probe += sum * runtime_zero(f.rounding);
                if (f.across == 1)
                    store(result, rows[r] * f.result_line + b * OUTPUTS, sum, &f);
                else
                    scatter(result, rows[r] * f.result_line + channel, b, (const float *)&sum, &f);
            }
        }
    }
    flag_unless_finite(flag, any(isnan(probe)) ? NAN : 0);
}

#else

INLINE void add_inputs(global const float *restrict source, long at,
                       global const float8 *restrict weights, int count, long step,
                       const bool reads_samples, floats *sums)
{
#pragma unroll 4
    for (int t = 0; t < count; t++, at += step) {
        const floats value = load(source, at, reads_samples);
        const float8 w = weights[t];
        const float each[OUTPUTS] = {w.s0, w.s1, w.s2, w.s3, w.s4, w.s5, w.s6, w.s7};
        UNROLL
        for (int j = 0; j < OUTPUTS; j++)
            sums[j] += each[j] * value;
    }
}

/* Consecutive groups take consecutive blocks, whose shared inputs are thus still in the cache. */
KERNEL tiles_down(global const float *restrict source, global float *restrict result,
                  global uint *flag, global const block *restrict blocks,
                  global const float8 *restrict table, frame f)
{
    const uint group = get_group_id(0);
    const int b = group % f.blocks;
    const long item = (long)(group / f.blocks) * GROUP + get_local_id(0);
    const long line = item / f.across;
    const int x = (item - line * f.across) * WIDTH;
    if (line >= f.lines)
        return;
    const block own = blocks[b];
    const long at = line * f.source_line + own.first * f.source_step + x;
    floats sums[OUTPUTS] = {0};
    if (READS_INTEGERS && f.reads_samples)
        add_inputs(source, at, table + own.weights, own.count, f.source_step, true, sums);
    else
        add_inputs(source, at, table + own.weights, own.count, f.source_step, false, sums);
    store_block(result, line * f.result_line + x, b, sums, &f);
}

/* A work-item makes one sample in each of several rows. */
KERNEL tiles_across(global const float *restrict source, global float *restrict result,
                    global uint *flag, global const block *restrict blocks,
                    global const float *restrict table, frame f)
{
    const int length = f.blocks * OUTPUTS * f.across;
    const long y = get_global_id(0) / length * ROWS;
    const int sample = get_global_id(0) % length;
    const int x = sample / f.across;
    if (y >= f.lines || x >= f.outputs)
        return;
    const int rows = min(f.lines - y, (long)ROWS);
    const block own = blocks[x / OUTPUTS];
    global const float *weights = table + (long)own.weights * OUTPUTS + x % OUTPUTS;
    long at = y * f.source_line + own.first * f.across + sample % f.across;
    float sums[ROWS] = {0};
    for (int t = 0; t < own.count; t++, at += f.across, weights += OUTPUTS) {
        UNROLL
        for (int r = 0; r < ROWS; r++)
            sums[r] +=
                *weights * load_one(source, at + min(r, rows - 1) * f.source_line, f.reads_samples);
    }
    float probe = 0;
    UNROLL
    for (int r = 0; r < ROWS; r++) {
        probe += sums[r] * runtime_zero(f.rounding);
        if (r < rows)
            store_one(result, (y + r) * f.result_line + sample, sums[r], &f);
    }
    flag_unless_finite(flag, probe);
}

#endif
