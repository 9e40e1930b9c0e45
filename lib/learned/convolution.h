/* Tensors, and the layers of a convolutional network. */
#ifndef GI_LEARNED_CONVOLUTION_H
#define GI_LEARNED_CONVOLUTION_H

#include "device/work.h"

enum {
    GI_PLANE = 32, /* the channels in one */
};

typedef struct gi_tensor_shape {
    int32_t width, height, planes;
} gi_tensor_shape;

/* Floats, by plane, row, cell and channel. Each plane has a border one cell wide. */
typedef struct gi_tensor {
    gi_tensor_shape shape;
    gpuimg_array *values;
} gi_tensor;

/*
 * A convolution without a bias. Its weights are listed by output plane, input plane, tap in raster
 * order, input channel and output channel. The flags are 0 or 1.
 */
typedef struct gi_layer {
    int32_t first_weight;
    int32_t side;      /* of the window: 1 or 3, or 2 with a stride of 2 */
    int32_t enlarges;  /* four sets of output planes give 2 by 2 cells, in raster order */
    int32_t rectifies; /* ReLU */
    int32_t adds;      /* to what the output holds */
} gi_layer;

/* Makes one of zeros. Layers leave the border as it is. */
gpuimg_status gi_make_tensor(gi_work *work, gi_tensor_shape shape, gi_tensor *tensor);

int32_t gi_weight_count(gi_layer layer, gi_tensor_shape from, gi_tensor_shape to);

gpuimg_status gi_convolve(gi_work *work, const gpuimg_array *weights, gi_layer layer,
                          const gi_tensor *from, const gi_tensor *to);

#endif
