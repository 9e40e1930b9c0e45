/*
 * The arithmetic of lib/base/convert.c, step for step and in doubles, so that the bytes are the
 * same. The host defines SOURCE and RESULT, their numbers of channels, and IS_FLOAT for the result.
 */
#include "device/prelude.cl"

#include "parallel/cursor.cl"

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

#define HAS_ALPHA (RESULT_CHANNELS % 2 == 0)

typedef struct {
    double black, from, to;
} scale;

INLINE RESULT rescaled(double value, scale s, double maxval)
{
    if (s.black != 0 || s.from != s.to)
        value = (value - s.black) * s.to / s.from;
#if IS_FLOAT
    return isnan(value) ? (RESULT)as_float(0x7fc00000) : (RESULT)value;
#else
    const double raised = value + 0.5;
    return (RESULT)(int)(raised > 0 ? fmin(raised, maxval) : 0);
#endif
}

INLINE double luma(global const SOURCE *rgb)
{
    return (299.0 * rgb[0] + 587.0 * rgb[1] + 114.0 * rgb[2]) / 1000;
}

KERNEL convert_pixels(global const SOURCE *source, long source_pitch, global RESULT *result,
                      long result_pitch, long height, int width, scale colour, scale alpha,
                      int maxval)
{
    EACH_ENTRY (at, height, width) {
        global const SOURCE *in =
            source + at.row * source_pitch + (long)at.column * SOURCE_CHANNELS;
        global RESULT *out = result + at.row * result_pitch + (long)at.column * RESULT_CHANNELS;
        for (int c = 0; c < RESULT_CHANNELS - HAS_ALPHA; c++)
            out[c] = rescaled(RESULT_CHANNELS < SOURCE_CHANNELS ? luma(in) : in[c], colour, maxval);
        if (HAS_ALPHA)
            out[RESULT_CHANNELS - 1] = rescaled(in[SOURCE_CHANNELS - 1], alpha, maxval);
    }
}
