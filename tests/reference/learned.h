/* The network of denoise --method learned, layer by layer on a whole image, in doubles. */
#ifndef TESTS_REFERENCE_LEARNED_H
#define TESTS_REFERENCE_LEARNED_H

#include "learned/convolution.h"
#include "noise/model.h"

/* Values by row, cell and channel, with a border one cell wide. Release them with free. */
typedef struct reference_tensor {
    int width, height, channels;
    double *values;
} reference_tensor;

reference_tensor reference_zeros(int width, int height, int channels);

/* The channels of a cell. Coordinates run from -1, for the border. */
double *reference_cell(reference_tensor tensor, int x, int y);

/* Returns the index of the weight that follows the layer's own. */
int32_t reference_convolve(const float *weights, gi_layer layer, reference_tensor from,
                           reference_tensor to);

/* Denoises one or three channels of an image that is not dim. The result holds doubles. */
gpuimg_image reference_learned(const gpuimg_image *image, const gi_noise *noise);

#endif
