/*
 * Dilation and erosion by one box, for GPUs. It needs half the registers of boxes.cl, so twice as
 * many loads are in flight. The host defines HEIGHT as the box's, or as ROWS if that is less.
 */
#include "device/prelude.cl"
#include "morph/step.cl"

#include "morph/column.cl"
#include "morph/tile.cl"

KERNEL filter(global const uint *restrict source, global uint *restrict result,
              global const box_step *restrict steps, frame f, int first_block)
{
    local uint4 tiles[2][TILE];
    int current = 0;
    const box_step box = f.last_step;
    const place at = own_place(f, first_block);
    const column c = column_at(source, f, at, box.column, box);
    lanes rows[ROWS];
    if (HEIGHT < ROWS)
        start_short(c, at.y + box.top, HEIGHT, rows);
    else
        start_tall(c, at.y + box.top, box.bottom - box.top + 1, rows);
    publish(c, rows, tiles[current]);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int run = 1; run < box.run; run *= TAPS) {
        current ^= 1;
        lengthen(tiles[!current], run * f.channels, tiles[current]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    clear(f, rows);
    for (int x = 0; x < box.width; x += box.run)
        take(tiles[current], run_offset(box, x, f.channels), rows);
    store(result, f, at, rows);
}
