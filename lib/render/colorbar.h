/* A labelled colour bar, in a margin on the right of a picture. */
#ifndef GI_RENDER_COLORBAR_H
#define GI_RENDER_COLORBAR_H

#include "device/work.h"

#define GI_COLORBAR_OPTION                                               \
    {                                                                    \
        "colorbar", 0, GPUIMG_OPTION_FLAG,                               \
            .help = "show the colour map, with its values, on the right" \
    }

enum {
    GI_PAPER_WHITE = 0xffffff,
};

typedef struct gi_colorbar {
    int map;             /* see render/colormap.h */
    double low, high;    /* the values at the map's ends, in either order */
    uint32_t background; /* 0xRRGGBB; labels are black or white, whichever shows better on it */
} gi_colorbar;

/* Refuses a bar without a map. */
gpuimg_status gi_colorbar_check(bool has_bar, bool has_map, gpuimg_error *error);

/* The width of the margin beside a picture of this height. It is even, as video needs. */
size_t gi_colorbar_width(const gi_colorbar *bar, size_t height);

/*
 * Replaces an RGB picture of the work by a wider one, at least 64 pixels high. If the picture has
 * alpha, the margin is transparent.
 */
gpuimg_status gi_colorbar_append(gi_work *work, const gi_colorbar *bar, gpuimg_array **picture);

#endif
