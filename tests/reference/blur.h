/* The Gaussian blur straight from its definition, in doubles. */
#ifndef TESTS_REFERENCE_BLUR_H
#define TESTS_REFERENCE_BLUR_H

#include <gpuimg/gpuimg.h>

/*
 * Blurs `depth` slices that share the image's height, with a deviation for each of x, y and z. The
 * result holds doubles in the image's own units.
 */
gpuimg_image reference_blur(const gpuimg_image *image, size_t depth, const double sigma[3]);

#endif
