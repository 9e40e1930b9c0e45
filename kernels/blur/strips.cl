/*
 * Narrow Gaussians along x and then y, for CPUs. A work-item streams down a strip. It filters each
 * row once into a ring of rows that stays in the cache, and sums that ring for each result.
 */
#include "device/prelude.cl"

#define WIDTH 16
#include "blur/narrow.cl"

#define VECTORS 4 /* independent sums, which hide the latency of an addition */
#define MARGIN 64 /* holds MAX_RADIUS pixels */

/* The taps of one axis, and the offset of the sample that each applies to. */
typedef struct {
    int count;
    float taps[2 * MAX_RADIUS + 1];
    int offsets[2 * MAX_RADIUS + 1];
} window;

INLINE void set_window(window *w, const float *taps, int radius, int step)
{
    w->count = 2 * radius + 1;
    ROLLED_ON_CPU
    for (int t = 0; t < w->count; t++) {
        w->taps[t] = taps[abs(t - radius)];
        w->offsets[t] = t * step;
    }
}

INLINE void convolve(const window *w, global const float *values, floats *sums)
{
    UNROLL
    for (int v = 0; v < VECTORS; v++)
        sums[v] = 0;
    ROLLED_ON_CPU
    for (int t = 0; t < w->count; t++) {
        UNROLL
        for (int v = 0; v < VECTORS; v++)
            sums[v] += w->taps[t] * LOAD(float, values + w->offsets[t] + v * WIDTH);
    }
}

/* Fills `line` with the samples from `left` on, and those within the radius of them. */
NOINLINE void load_line(const frame *f, global const SAMPLE *row, int left, global float *line)
{
    const int length = f->width * f->channels;
    const int halo = f->radius_x * f->channels;
    const int end = min(f->tile, length - left) + halo;
    const int whole = min(f->tile, (length - left) / WIDTH * WIDTH);
    for (int x = 0; x < whole; x += WIDTH)
        STORE(float, line + x, CONVERT(float, LOAD(SAMPLE, row + left + x)));
    ROLLED_ON_CPU
    for (int x = halo ? -halo : whole; x < end; x = x == -1 ? whole : x + 1) {
        const int i = left + x;
        line[x] = row[i >= 0 && i < length ? i : reflect_sample(i, f->width, f->channels)];
    }
}

/* Filters the rows from `top` to before `bottom` of one slice. Returns a probe of the results. */
NOINLINE float filter_strip(const frame *f, global const SAMPLE *source, global RESULT *result,
                            int left, int top, int bottom, global float *line)
{
    const int samples = min(f->tile, f->width * f->channels - left);
    const int pitch = f->tile + WIDTH;
    global float *ring = line + pitch + MARGIN;
    window across;
    window down;
    set_window(&across, f->taps_x, f->radius_x, f->channels);
    set_window(&down, f->taps_y, f->radius_y, pitch);
    floats probe = 0;
    floats sums[VECTORS];
    for (int y = top - 2 * f->radius_y; y < bottom; y++) {
        /* The new row takes the place of the oldest. */
        const int newest = down.offsets[0];
        ROLLED_ON_CPU
        for (int t = 1; t < down.count; t++)
            down.offsets[t - 1] = down.offsets[t];
        down.offsets[down.count - 1] = newest;

        global const SAMPLE *row =
            source + (long)reflect(y + f->radius_y, f->height) * f->source_pitch;
        load_line(f, row, left, line);
        for (int x = 0; x < samples; x += VECTORS * WIDTH) {
            convolve(&across, line + x - f->radius_x * f->channels, sums);
            UNROLL
            for (int v = 0; v < VECTORS; v++) {
                STORE(float, ring + newest + x + v * WIDTH, sums[v]);
                PREFETCH(row + f->source_pitch + left + x + v * WIDTH);
            }
            if (y < top)
                continue;
            convolve(&down, ring + x, sums);
            UNROLL
            for (int v = 0; v < VECTORS; v++) {
                const int at = x + v * WIDTH;
                if (at >= samples)
                    break;
                probe += LANES < samples - at ? sums[v] * 0 : 0;
                STORE(RESULT, result + (long)y * f->result_pitch + left + at,
                      to_result(sums[v], f->rounding));
            }
        }
    }
    return any(isnan(probe)) ? NAN : 0;
}

KERNEL blur_strips(global const SAMPLE *source, global RESULT *result, global uint *flag, frame f,
                   global float *scratch)
{
    const int held = (2 * f.radius_y + 2) * (f.tile + WIDTH) + 2 * MARGIN;
    global float *line = scratch + get_group_id(0) * held + MARGIN;
    for (int x = 0; x < f.tile + MARGIN; x += WIDTH)
        STORE(float, line + x, 0);

    float probe = 0;
    const span rows = group_range((long)f.depth * f.height, 1);
    for (long slice = rows.begin / f.height * f.height; slice < rows.end; slice += f.height)
        for (int left = 0; left < f.width * f.channels; left += f.tile)
            probe += filter_strip(
                &f, source + slice * f.source_pitch, result + slice * f.result_pitch, left,
                max(rows.begin - slice, 0L), min(rows.end - slice, (long)f.height), line);
    flag_unless_finite(flag, probe);
}
