/* Colour schemes for complex numbers: the host's side of kernels/render/schemes.cl. */
#ifndef GI_RENDER_SCHEMES_H
#define GI_RENDER_SCHEMES_H

#include "device/work.h"

enum {
    GI_SCHEME_PERCEPTUAL,
    GI_SCHEME_COLORBLIND,
    GI_SCHEME_SPECTRUM,
    GI_SCHEME_FIRE,
    GI_SCHEME_PHASE,
    GI_SCHEME_TILES,
    GI_SCHEME_TEXTURE,
};

/* Of all but the last, which needs a picture. Ends with NULL. */
extern const char *const gi_scheme_names[];

/* Makes a picture of any depth into a list of four floats for each pixel: red, green, blue and 0.
 */
gpuimg_status gi_texels_upload(gi_work *work, const gpuimg_image *picture, gpuimg_array **texels);

/* Makes a list of 8-bit colours from one of GPUIMG_C64, by the phases alone. Zero counts as 1. */
gpuimg_status gi_phase_colours(gi_work *work, int scheme, const gpuimg_array *values,
                               gpuimg_array **colours);

#endif
