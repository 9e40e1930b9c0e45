/*
 * Reading some channels of an image whose sample type is an argument, so that one program serves
 * every type. Include solve/plane.cl first.
 */

/* As gpuimg_type. */
enum {
    U8 = 1,
    U16,
    F32,
    F64,
};

/* As gi_channel_layout in lib/noise/channels.h. */
typedef struct {
    int width, height, stride;
    int type, channels;
    int first, count; /* the channels in use: 1 or 3 */
    int has_alpha;
} channel_layout;

INLINE long sample_index(channel_layout l, int x, int y)
{
    return (long)y * l.stride + (long)x * l.channels;
}

INLINE real read_sample(global const void *image, channel_layout l, long index)
{
    if (l.type == U8)
        return ((global const uchar *)image)[index];
    if (l.type == U16)
        return ((global const ushort *)image)[index];
    if (IS_DOUBLE && l.type == F64)
        return ((global const real *)image)[index];
    return ((global const float *)image)[index];
}

/* The channels in use, then zeros, of the pixel whose first sample has this index. */
INLINE real4 read_channels(global const void *image, channel_layout l, long index)
{
    real4 pixel = (real4)(read_sample(image, l, index + l.first), 0, 0, 0);
    if (l.count > 1)
        pixel.yz = (real2)(read_sample(image, l, index + 1), read_sample(image, l, index + 2));
    return pixel;
}

INLINE bool is_transparent(global const void *image, channel_layout l, long index)
{
    return l.has_alpha && !(read_sample(image, l, index + l.channels - 1) > 0);
}

/* A transparent pixel gives NaN, as a missing sample does. */
INLINE real4 read_pixel(global const void *image, channel_layout l, int x, int y)
{
    const long index = sample_index(l, x, y);
    return is_transparent(image, l, index) ? (real4)NAN : read_channels(image, l, index);
}
