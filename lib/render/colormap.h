/* Colour maps: from one number a pixel to a colour. */
#ifndef GI_RENDER_COLORMAP_H
#define GI_RENDER_COLORMAP_H

#include "device/work.h"

enum {
    GI_MAP_GREY,
    GI_MAP_HOT,
    GI_MAP_COOLWARM,
    GI_MAP_VIRIDIS,
    GI_MAP_INFERNO,
    GI_MAP_MAGMA,
    GI_MAP_ESP,
    GI_MAP_NCI,
    GI_MAP_REVERSED, /* added to any of those, it exchanges the map's ends */
};

/* Ends with NULL. */
extern const char *const gi_colormap_names[];

/* Refuses an input whose result could not be coloured. */
gpuimg_status gi_colormap_check(const gpuimg_layout *input, gpuimg_error *error);

/*
 * Makes an RGB image of `type` from a grey float one. The map runs from `black` to `white`, and
 * values beyond take the colour of its ends. NaN is black.
 */
gpuimg_status gi_colormap(gi_work *work, int map, const gpuimg_array *values, double black,
                          double white, gpuimg_type type, gpuimg_array **image);

/* The red, green and blue, each from 0 to 1, at a fraction of the way along a map. */
void gi_colormap_at(int map, double fraction, double rgb[3]);

#endif
