/* What a conversion does, and conversions that gpuimg_convert_params cannot ask for. */
#ifndef GI_BASE_CONVERT_H
#define GI_BASE_CONVERT_H

#include <gpuimg/image.h>

/* (value - black) * to / from. Dividing last keeps a half exact, so that it rounds up. */
typedef struct gi_scale {
    double black, from, to;
} gi_scale;

/* Both layouts have their maxval spelled out. */
typedef struct gi_conversion {
    gpuimg_layout source, result;
    gi_scale colour, alpha;
} gi_conversion;

/* Refuses what cannot be done. */
gpuimg_status gi_conversion_plan(const gpuimg_layout *source, const gpuimg_convert_params *params,
                                 gi_conversion *conversion, gpuimg_error *error);

/* Whether every byte stays as it is. */
bool gi_conversion_is_copy(const gi_conversion *conversion);

/*
 * Like gpuimg_image_convert, to any maxval, and from grey to RGB or from alpha to none. `layout`
 * has the source's size, and alpha only if the source has.
 */
gpuimg_status gi_image_convert_to(const gpuimg_image *source, const gpuimg_layout *layout,
                                  bool keep_values, gpuimg_image *result, gpuimg_error *error);

#endif
