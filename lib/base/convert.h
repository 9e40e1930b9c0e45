/* Conversions that gpuimg_convert_params cannot ask for. */
#ifndef GI_BASE_CONVERT_H
#define GI_BASE_CONVERT_H

#include <gpuimg/image.h>

/*
 * Like gpuimg_image_convert, to any maxval, and from grey to RGB or from alpha to none. `layout`
 * has the source's size, and alpha only if the source has.
 */
gpuimg_status gi_image_convert_to(const gpuimg_image *source, const gpuimg_layout *layout,
                                  bool keep_values, gpuimg_image *result, gpuimg_error *error);

#endif
