/*
 * Dilation and erosion by a few pixels, for GPUs: the later passes of a large rectangle. Their
 * offsets are whole words, so that the work-items have nothing to share.
 */
#include "device/prelude.cl"
#include "morph/step.cl"

#include "morph/column.cl"

KERNEL filter(global const uint *restrict source, global uint *restrict result,
              global const box_step *restrict steps, frame f, int first_block)
{
    const place at = own_place(f, first_block);
    lanes output[ROWS];
    clear(f, output);
    for (int s = 0; s < f.steps; s++) {
        const box_step point = steps[s];
        const column c = column_at(source, f, at, point.column + point.left, point);
        UNROLL
        for (int i = 0; i < ROWS; i++) {
            const uint word = load_word(c, at.y + point.top + i);
            output[i] = extreme(output[i], unpack(bitselect(c.neutral, word, c.inside)));
        }
    }
    store(result, f, at, output);
}
