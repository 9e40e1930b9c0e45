/*
 * Narrow Gaussians along y and then x, for GPUs. A work-item filters a column in registers and puts
 * it into a tile in local memory; then it filters four adjacent samples of a row at a time. The
 * host defines CHANNELS, and RADIUS as a multiple of 4.
 */
#include "device/prelude.cl"

#define WIDTH 4
#include "blur/narrow.cl"

#define COLUMNS 256
#define ROWS 24
#define HALO (RADIUS * CHANNELS)

INLINE void load_column(global const SAMPLE *column, int pitch, int height, int top, float *values)
{
    if (top >= 0 && top + ROWS + 2 * RADIUS <= height) {
        column += (long)top * pitch;
        UNROLL
        for (int i = 0; i < ROWS + 2 * RADIUS; i++)
            values[i] = column[(long)i * pitch];
        return;
    }
    int phase = phase_of(top, height);
    UNROLL
    for (int i = 0; i < ROWS + 2 * RADIUS; i++) {
        values[i] = column[(long)min(phase, 2 * height - 1 - phase) * pitch];
        phase = phase + 1 < 2 * height ? phase + 1 : 0;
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
        sum += taps[abs(t - RADIUS)] * (float4)(at[0], at[1], at[2], at[3]);
    }
    return sum;
}

KERNEL blur_tiles(global const SAMPLE *restrict source, global RESULT *restrict result,
                  global uint *flag, frame f)
{
    local float4 tile[ROWS * COLUMNS / 4];
    const int length = f.width * CHANNELS;
    const uint group = get_group_id(0);
    const uint across = (length + f.tile - 1) / (uint)f.tile;
    const uint down = (f.height + ROWS - 1) / ROWS;
    const int left = group % across * f.tile;
    const int top = group / across % down * ROWS;
    const long slice = (long)(group / across / down) * f.height;
    const int samples = (min(f.tile, length - left) + 3) & ~3;

    for (int c = get_local_id(0); c < samples + 2 * HALO; c += GROUP) {
        int x = left - HALO + c;
        if (x < 0 || x >= length)
            x = reflect_sample(x, f.width, CHANNELS);
        float values[ROWS + 2 * RADIUS];
        load_column(source + slice * f.source_pitch + x, f.source_pitch, f.height, top - RADIUS,
                    values);
        UNROLL
        for (int y = 0; y < ROWS; y++) {
            float sum = 0;
            UNROLL
            for (int t = 0; t <= 2 * RADIUS; t++)
                sum += f.taps_y[abs(t - RADIUS)] * values[y + t];
            ((local float *)tile)[y * COLUMNS + c] = sum;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    float probe = 0;
    result += (slice + top) * f.result_pitch + left;
    const int quads = min(ROWS, f.height - top) * (COLUMNS / 4);
    for (uint i = get_local_id(0); i < quads; i += GROUP) {
        const int x = i % (COLUMNS / 4) * 4;
        if (x >= samples)
            continue;
        const float4 sum = filter_row(tile + i, f.taps_x);
        probe += dot(sum, (float4)0);
        STORE(RESULT, result + (long)(i / (COLUMNS / 4)) * f.result_pitch + x,
              to_result(sum, f.rounding));
    }
    if (!READS_INTEGERS)
        flag_unless_finite(flag, probe);
}
