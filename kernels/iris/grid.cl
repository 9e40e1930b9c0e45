/* Loops and conversions for the kernels that work on small images. */

/* The pixels that a work-item takes at once, unless the program has chosen. */
#if !defined(WIDTH) && STRIPS
#define WIDTH 8
#elif !defined(WIDTH)
#define WIDTH 1
#endif
#include "parallel/lanes.cl"

/*
 * Runs the statement that follows for this work-item's part of `rows` rows, `step` apart in each.
 * The step is 1 or WIDTH, and so for tiles always 1.
 */
#if STRIPS
#define EACH_PLACE(x, y, columns, rows, step)                                                \
    for (int y = group_range(rows, 1).begin, end_ = group_range(rows, 1).end; y < end_; y++) \
        for (int x = 0; x < (columns); x += (step))
#else
#define EACH_PLACE(x, y, columns, rows, step)                                                 \
    for (long i_ = get_global_id(0); i_ < (long)(columns) * (rows); i_ += get_global_size(0)) \
        for (int y = i_ / (columns), x = i_ - (long)y * (columns), once_ = 1; once_; once_ = 0)
#endif

/* From 0..1 to 0..255. NaN gives 0. */
INLINE VECTOR(uchar) to_bytes(floats v)
{
    return CONVERT(uchar, CONVERT(int, smaller(larger(v, 0), 1) * 255 + 0.5f));
}

/* Whether a byte for a kurtosis from 0 to 4 says that it is below 2. A flat window has 0. */
#define IS_ARC(byte) ((byte) > 0 && (byte) < 128)
