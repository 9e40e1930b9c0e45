/* A Gaussian blur that weights colours by alpha and leaves out missing samples. */
#ifndef GI_BLUR_BLUR_H
#define GI_BLUR_BLUR_H

#include "blur/gaussian.h"

/*
 * Blurs into a new array with `layout`, as gi_gaussian_apply does. The last of 2 or 4 channels is
 * alpha, and is copied. NaN has a weight of 0 and stays; an infinite sample is refused.
 */
gpuimg_status gi_blur(gi_work *work, const gi_gaussian *gaussian, const gpuimg_array *source,
                      const gpuimg_layout *layout, gpuimg_array **result);

/* About the bytes that this takes, besides the source and the result. */
uint64_t gi_blur_memory(const gi_blur_axis axes[3], const gpuimg_layout *source);

#endif
