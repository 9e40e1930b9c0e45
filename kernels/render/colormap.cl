/* Colours from numbers. A group takes whole rows. The host defines SAMPLE and IS_INTEGER. */
#include "device/prelude.cl"

typedef struct {
    int count;
    uint colours[16]; /* 0xRRGGBB */
} stops;

INLINE float3 unpack(uint colour)
{
    return convert_float3((uint3)(colour >> 16, colour >> 8, colour) & 255) / 255;
}

KERNEL colour_in(global const float *values, long values_stride, global SAMPLE *image,
                 long image_stride, long width, long height, stops map, float white,
                 float full_scale)
{
    const span rows = share_of(height, 1);
    for (long y = rows.begin; y < rows.end; y++) {
        for (long x = get_local_id(0); x < width; x += GROUP) {
            const float value = values[y * values_stride + x];
            const float place = fmin(fmax(value / white, 0.0f), 1.0f) * (map.count - 1);
            const int stop = min((int)place, map.count - 2);
            float3 colour = full_scale * mix(unpack(map.colours[stop]),
                                             unpack(map.colours[stop + 1]), place - stop);
            if (isnan(value))
                colour = 0;
            if (IS_INTEGER)
                colour = rint(colour);
            vstore3(PASTE(convert_, PASTE(SAMPLE, 3))(colour), x, image + y * image_stride);
        }
    }
}
