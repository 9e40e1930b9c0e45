/*
 * Narrow Gaussians along y and then x, for CPUs. A work-item streams through a few rows at a time.
 * It filters columns in registers into lines that stay in the first cache, and then those lines.
 */
#include "device/prelude.cl"

#define WIDTH 16
#include "blur/narrow.cl"

#define COLUMNS 512
#define ROWS 8
#define MARGIN ((HALO + WIDTH - 1) / WIDTH * WIDTH)
#define PITCH (COLUMNS + 2 * MARGIN + WIDTH)

#if CLANG_VECTORS
#define LOAD_PRIVATE(at) (((const struct __attribute__((packed)) { floats v; } *)(at))->v)
#else
#define LOAD_PRIVATE(at) vload16(0, at)
#endif

/* Filters the samples from `begin` to before `end` of these rows into the lines. */
NOINLINE void filter_columns(global const SAMPLE *const *restrict rows, int begin, int end,
                             const float *restrict taps, float *restrict lines)
{
    for (int x = begin; x < end; x += WIDTH, lines += WIDTH) {
        floats sums[ROWS] = {0};
        UNROLL
        for (int i = 0; i < ROWS + 2 * RADIUS; i++) {
            const floats value = CONVERT(float, *(global const VECTOR(SAMPLE) *)(rows[i] + x));
            UNROLL
            for (int y = 0; y < ROWS; y++)
                if (i >= y && i <= y + 2 * RADIUS)
                    sums[y] += TAP(taps, i - y) * value;
        }
        UNROLL
        for (int y = 0; y < ROWS; y++)
            *(floats *)(lines + y * PITCH) = sums[y];
    }
}

/* Fills in what lies beyond the ends of the rows. The lines begin at the sample `left`. */
NOINLINE void reflect_lines(float *lines, int left, int from, int to, int width)
{
    ROLLED_ON_CPU
    for (int x = from; x < to; x++) {
        const bool is_used = x < width * CHANNELS + HALO;
        const int image = is_used ? reflect_sample(x, width, CHANNELS) : left;
        ROLLED_ON_CPU
        for (int y = 0; y < ROWS; y++)
            lines[y * PITCH + x - left] = lines[y * PITCH + image - left];
    }
}

/* Meanwhile fetches `ahead` into the cache. Returns whether all the results were finite. */
NOINLINE bool filter_line(const float *restrict line, int samples, const frame *restrict f,
                          global RESULT *restrict result, global const SAMPLE *ahead)
{
    floats probe = 0;
    for (int x = 0; x < samples; x += WIDTH) {
        floats sums[2] = {0}; /* two, which hide the latency of an addition */
        UNROLL
        for (int t = 0; t <= 2 * RADIUS; t++)
            sums[t % 2] += TAP(f->taps_x, t) * LOAD_PRIVATE(line + x - HALO + t * CHANNELS);
        const floats sum = sums[0] + sums[1];
        probe += sum * runtime_zero(f->rounding);
        STORE(RESULT, result + x, to_result(sum, f->rounding));
        PREFETCH(ahead + x);
    }
    return READS_INTEGERS || !any(probe != probe);
}

KERNEL blur_strips(global const SAMPLE *source, global RESULT *result, global uint *flag, frame f)
{
    floats storage[ROWS * PITCH / WIDTH];
    float *lines = (float *)storage + MARGIN;
    const int length = f.width * CHANNELS;
    const int down = (f.height + ROWS - 1) / ROWS;
    const span blocks = group_range((long)f.depth * down, 1);
    bool is_finite = true;
    for (long block = blocks.begin; block < blocks.end; block++) {
        const long slice = block / down * f.height;
        const int top = block % down * ROWS;
        global const SAMPLE *rows[ROWS + 2 * RADIUS];
        ROLLED_ON_CPU
        for (int i = 0; i < ROWS + 2 * RADIUS; i++)
            rows[i] = source + (slice + reflect(top - RADIUS + i, f.height)) * f.source_pitch;

        for (int left = 0; left < length; left += COLUMNS) {
            const int samples = min(COLUMNS, length - left);
            const int begin = max(left - MARGIN, 0);
            const int end = left + (samples + WIDTH - 1) / WIDTH * WIDTH + HALO;
            filter_columns(rows, begin, min(end, length), f.taps_y, lines + begin - left);
            reflect_lines(lines, left, left - HALO, 0, f.width);
            reflect_lines(lines, left, length, end, f.width);

            const long ahead =
                left + samples < length ? left + COLUMNS : (long)ROWS * f.source_pitch;
            ROLLED_ON_CPU
            for (int y = 0; y < min(ROWS, f.height - top); y++)
                is_finite &= filter_line(lines + y * PITCH, samples, &f,
                                         result + (slice + top + y) * f.result_pitch + left,
                                         rows[2 * RADIUS + y] + ahead);
        }
    }
    flag_unless_finite(flag, is_finite ? 0 : NAN);
}
