/*
 * The U-Net that predicts the noise of a tile, on cells of 2, 4 and 8 pixels. It has no biases, so
 * its result scales with its input. training/network.py is the same network.
 */
#ifndef GI_LEARNED_NETWORK_H
#define GI_LEARNED_NETWORK_H

#include "learned/convolution.h"

enum {
    GI_NETWORK_LEVELS = 3,
    GI_NETWORK_GRAIN = 8, /* pixels in the side of the coarsest cell */
    GI_NETWORK_HALO = 64, /* pixels within a tile's edge that depend on it */
};

/* The file weights.bin: multiples of 1/8192 in 16 bits, little-endian, layer after layer. */
extern const unsigned char gi_stored_weights[];
extern const size_t gi_stored_weights_size;

/* Its arrays belong to the work that planned it. */
typedef struct gi_network {
    gi_tensor input; /* see learned/cells.h */
    gi_tensor features[GI_NETWORK_LEVELS], scratch[GI_NETWORK_LEVELS];
} gi_network;

gpuimg_status gi_load_weights(gi_work *work, gpuimg_array **weights);

/* For tiles of this many pixels, which are multiples of the grain. */
gpuimg_status gi_plan_network(gi_work *work, int32_t width, int32_t height, gi_network *network);

/* `noise` is one of the network's own tensors. Its first channels match the input's components. */
gpuimg_status gi_predict_noise(gi_work *work, const gpuimg_array *weights,
                               const gi_network *network, const gi_tensor **noise);

#endif
