/* Denoising an image with the network, in tiles that overlap so far that they leave no seam. */
#ifndef GI_LEARNED_INFERENCE_H
#define GI_LEARNED_INFERENCE_H

#include "diffuse/exchange.h"
#include "solve/solver.h"

typedef struct gi_inference {
    const gpuimg_array *weights; /* from gi_load_weights */
    gi_exchange exchange;        /* in floats */
    gi_noise noise;              /* if there is none, the image is copied */
    double brightness;           /* the mean of the whole image */
    size_t left, top;            /* where the image lies in a larger one, whose cells it follows */
    size_t longest;              /* side of a tile, at least 256; 0 leaves it to the device */
} gi_inference;

/* Sets the exchange's channels, and alpha, in `result`. The tally gets only the progress. */
gpuimg_status gi_infer(gi_work *work, const gi_inference *inference, gi_tally *tally,
                       gpuimg_array *result);

/* About the device memory that this needs, without the image and the result. */
size_t gi_inference_bytes(const gpuimg_layout *layout);

#endif
