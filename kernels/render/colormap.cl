/* Applies a colour map. The host defines SAMPLE and IS_INTEGER. */
#include "device/prelude.cl"
#include "parallel/cursor.cl"

typedef struct {
    int count;
    uint colours[16]; /* 0xRRGGBB */
} stops;

INLINE float3 unpack(uint colour)
{
    return convert_float3((uint3)(colour >> 16, colour >> 8, colour) & 255) / 255;
}

/* A work-item takes four pixels at a time. */
KERNEL colour_in(global const float *values, long values_stride, global SAMPLE *image,
                 long image_stride, long width, long height, stops map, float black,
                 float width_of_map, float full_scale)
{
    EACH_ENTRY (c, height, (width + 3) / 4) {
        for (long x = 4L * c.column; x < min(4L * c.column + 4, width); x++) {
            const float value = values[c.row * values_stride + x];
            const float place =
                fmin(fmax((value - black) / width_of_map, 0.0f), 1.0f) * (map.count - 1);
            const int stop = min((int)place, map.count - 2);
            float3 colour = full_scale * mix(unpack(map.colours[stop]),
                                             unpack(map.colours[stop + 1]), place - stop);
            if (isnan(value))
                colour = 0;
            if (IS_INTEGER)
                colour = rint(colour);
            vstore3(PASTE(convert_, PASTE(SAMPLE, 3))(colour), x, image + c.row * image_stride);
        }
    }
}
