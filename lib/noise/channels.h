/* Some channels of an image on the device, for the kernels that use kernels/noise/channels.cl. */
#ifndef GI_NOISE_CHANNELS_H
#define GI_NOISE_CHANNELS_H

#include "base/image.h"
#include "solve/plane.h"

typedef struct gi_channels {
    const gpuimg_array *image;
    unsigned first, count; /* any one colour channel, or all three */
} gi_channels;

typedef struct gi_channel_layout {
    gi_grid grid;
    int32_t type, channels, first, count, has_alpha;
} gi_channel_layout;

static inline gi_channel_layout gi_channel_layout_of(gi_channels channels)
{
    const gpuimg_layout *layout = gpuimg_array_layout(channels.image);
    return (gi_channel_layout){
        .grid = gi_grid_of(layout),
        .type = (int32_t)layout->type,
        .channels = (int32_t)layout->channels,
        .first = (int32_t)channels.first,
        .count = (int32_t)channels.count,
        .has_alpha = gi_has_alpha(layout),
    };
}

/* Columns and rows, without the right and the bottom one. Kernels take it as an int4. */
typedef struct gi_area {
    int32_t left, top, right, bottom;
} gi_area;

/* The least and the greatest of an image's colour samples, and how they map to -1..1. */
typedef struct gi_range {
    double lowest, highest;
    double centre, scale; /* a sample v becomes (v - centre) / scale */
} gi_range;

#endif
