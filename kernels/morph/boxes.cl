/*
 * Dilation and erosion by any element, for GPUs. A work-item keeps the extremes of its column over
 * the current span of rows in registers, and publishes them in a tile whenever they change.
 */
#include "device/prelude.cl"
#include "morph/step.cl"

#include "morph/column.cl"
#include "morph/tile.cl"

/* Moves every span's top up by a row, its bottom down, or both. They begin at `top` and `bottom`.
 */
INLINE void grow(column c, int top, int bottom, const bool up, const bool down, lanes *extremes)
{
    lanes above = up ? extreme(extremes[0], load(c, top - 1)) : extremes[0];
    const lanes last = extremes[ROWS - 1];
    const lanes below = down ? extreme(last, load(c, bottom + ROWS)) : last;
    UNROLL
    for (int i = 0; i < ROWS; i++) {
        const lanes own = extremes[i];
        const lanes next = i + 1 < ROWS ? extremes[i + 1] : below;
        extremes[i] = extreme(up ? above : own, down ? next : own);
        above = own;
    }
}

/* Grows the spans from the rows top..bottom to those of the step. */
INLINE void grow_to(column c, int y, int top, int bottom, box_step step, lanes *extremes)
{
    while (top > step.top || bottom < step.bottom) {
        /* The spans of both neighbours cover a row's own, unless that is a single row. */
        if (top > step.top && bottom < step.bottom && top < bottom)
            grow(c, y + top--, y + bottom++, true, true, extremes);
        else if (top > step.top)
            grow(c, y + top--, y + bottom, true, false, extremes);
        else
            grow(c, y + top, y + bottom++, false, true, extremes);
    }
}

/* Starts afresh. Returns the bottom that the spans reach, from where they must grow. */
INLINE int start(column c, int y, box_step step, lanes *extremes)
{
    const int height = step.bottom - step.top + 1;
    if (height >= ROWS) {
        start_tall(c, y + step.top, height, extremes);
        return step.bottom;
    }
    start_short(c, y + step.top, 1, extremes);
    return step.top;
}

KERNEL filter(global const uint *restrict source, global uint *restrict result,
              global const box_step *restrict steps, frame f, int first_block)
{
    local uint4 tiles[2][TILE]; /* written in turn, so that one barrier for each write is enough */
    int current = 0;
    const place at = own_place(f, first_block);
    lanes extremes[ROWS];
    lanes output[ROWS];
    clear(f, extremes);
    clear(f, output);

    /* Much of a row's last tile may lie beyond its end. */
    const bool is_needed = (at.word - 1) * WORD_SAMPLES < f.length + f.halo;
    int top = 0;
    int bottom = 0;
    int unpaired = -1; /* the offset of a run that waits for a second one in the same tile */
    for (int s = 0; s < f.steps; s++) {
        const box_step step = steps[s];
        if (step.action != KEEP) {
            current ^= 1;
            if (is_needed && step.action == LENGTHEN) {
                lengthen(tiles[!current], step.run / TAPS * f.channels, tiles[current]);
            } else if (is_needed) {
                const column c = column_at(source, f, at, step.column, step);
                if (step.action == RESTART) {
                    top = step.top;
                    bottom = start(c, at.y, step, extremes);
                }
                grow_to(c, at.y, top, bottom, step, extremes);
                publish(c, extremes, tiles[current]);
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        top = step.top;
        bottom = step.bottom;
        for (int x = 0; x < step.width; x += step.run) {
            const int offset = run_offset(step, x, f.channels);
            if (is_needed && unpaired >= 0)
                take_two(tiles[current], unpaired, offset, output);
            unpaired = unpaired < 0 ? offset : -1;
        }
        if (unpaired >= 0 && (s + 1 == f.steps || steps[s + 1].action != KEEP)) {
            if (is_needed)
                take(tiles[current], unpaired, output);
            unpaired = -1;
        }
    }
    store(result, f, at, output);
}
