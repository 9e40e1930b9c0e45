/*
 * Narrow Gaussians along y and then x, for GPUs. A work-item filters a column in registers and puts
 * it into a tile in local memory; then it filters four adjacent samples of a row at a time.
 */
#include "device/prelude.cl"

#define WIDTH 4
#include "blur/narrow.cl"

#define COLUMNS 256
#define ROWS 24

/* Filters the samples in these rows of a column into a column of the tile. */
INLINE void filter_column(global const SAMPLE *column, uint pitch, local const uint *rows,
                          const float *taps, local float *filtered)
{
    const uint stride = pitch * sizeof(SAMPLE);
    float values[ROWS + 2 * RADIUS];
    UNROLL
    for (int i = 0; i < ROWS + 2 * RADIUS; i++)
        values[i] =
            *(global const SAMPLE *)((global const uchar *)column + (ulong)rows[i] * stride);
    UNROLL
    for (int y = 0; y < ROWS; y++) {
        float sum = 0;
        UNROLL
        for (int t = 0; t <= 2 * RADIUS; t++)
            sum += TAP(taps, t) * values[y + t];
        filtered[y * COLUMNS] = sum;
    }
}

INLINE float4 filter_row(local const float4 *window, const float *taps)
{
    float values[4 + 2 * HALO];
    UNROLL
    for (int i = 0; i <= HALO / 2; i++) {
        const float4 quad = window[i];
        values[4 * i] = quad.x;
        values[4 * i + 1] = quad.y;
        values[4 * i + 2] = quad.z;
        values[4 * i + 3] = quad.w;
    }
    float4 sum = 0;
    UNROLL
    for (int t = 0; t <= 2 * RADIUS; t++) {
        const float *at = values + t * CHANNELS;
        sum += TAP(taps, t) * (float4)(at[0], at[1], at[2], at[3]);
    }
    return sum;
}

KERNEL blur_tiles(global const SAMPLE *restrict source, global RESULT *restrict result,
                  global uint *flag, frame f)
{
    local float4 tile[ROWS * COLUMNS / 4];
    local uint rows[ROWS + 2 * RADIUS] __attribute__((aligned(16)));
    const int length = f.width * CHANNELS;
    const uint group = get_group_id(0);
    const uint across = (length + f.tile - 1) / (uint)f.tile;
    const uint down = (f.height + ROWS - 1) / ROWS;
    const int left = group % across * f.tile;
    const int top = group / across % down * ROWS;
    const long slice = (long)(group / across / down) * f.height;
    const uint quads = (min(f.tile, length - left) + 3) / 4;

    for (int i = get_local_id(0); i < ROWS + 2 * RADIUS; i += GROUP)
        rows[i] = reflect(top - RADIUS + i, f.height);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int first = 0; first < COLUMNS; first += GROUP) {
        const int c = first + get_local_id(0);
        int x = left - HALO + c;
        if (x < 0 || x >= length)
            x = reflect_sample(x, f.width, CHANNELS);
        if (c < 4 * quads + 2 * HALO)
            filter_column(source + slice * f.source_pitch + x, f.source_pitch, rows, f.taps_y,
                          (local float *)tile + c);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    float probe = 0;
    result += (slice + top) * f.result_pitch + left;
    const uint reciprocal = (1 << 20) / quads + 1; /* divides exactly within a tile */
    for (uint i = get_local_id(0); i < min(ROWS, f.height - top) * quads; i += GROUP) {
        const uint y = i * reciprocal >> 20;
        const uint quad = i - y * quads;
        const float4 sum = filter_row(tile + y * (COLUMNS / 4) + quad, f.taps_x);
        probe += dot(sum, (float4)runtime_zero(f.rounding));
        STORE(RESULT, result + (long)y * f.result_pitch + 4 * quad, to_result(sum, f.rounding));
    }
    if (!READS_INTEGERS)
        flag_unless_finite(flag, probe);
}
