/* The outlines of labels, in colours, on a grey picture that is stretched from `low` by `gain`. */
#pragma OPENCL FP_CONTRACT OFF
#include "device/prelude.cl"
#include "parallel/grid.cl"

/* Neighbours in raster order get colours that are far apart. */
constant uchar palette[7][3] = {
    {255, 220, 0},  {0, 220, 255},   {255, 60, 200}, {60, 255, 60},
    {255, 120, 20}, {110, 130, 255}, {255, 50, 50},
};

KERNEL outline(global const uint *labels, global const uchar *ground, grid g, int type, float low,
               float gain, global uchar *picture)
{
    const long pitch = pitch_of(g);
    EACH_OWN (i, (long)g.width * g.rows) {
        const int row = (uint)i / g.width;
        const int x = i - row * g.width;
        const int y = row % g.height;
        global const uint *at = labels + row * pitch + x;
        const bool is_inner = x > 0 && x < g.width - 1 && y > 0 && y < g.height - 1 &&
                              at[-1] == *at && at[1] == *at && at[-pitch] == *at &&
                              at[pitch] == *at;
        const uint bits = load_one(ground + row * stride_of(g.width, type), x, type);
        const float value = type == F32 ? as_float(bits) : bits;
        const uchar grey = fmin(fmax((value - low) * gain, 0.0f), 255.0f) + 0.5f;
        global uchar *out = picture + row * stride_of(3L * g.width, U8) + 3L * x;
        for (int c = 0; c < 3; c++)
            out[c] = *at && !is_inner ? palette[(*at - 1) % 7][c] : grey;
    }
}
