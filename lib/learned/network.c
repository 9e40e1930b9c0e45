#include "learned/network.h"

#include <stdlib.h>

enum {
    BOTTOM_BLOCKS = 2,
    UNIT = 8192,
};

/* One run through the layers, which take their weights in turn. */
typedef struct pass {
    gi_work *work;
    const gpuimg_array *weights;
    const gi_network *network;
    int32_t next_weight;
} pass;

gpuimg_status gi_load_weights(gi_work *work, gpuimg_array **weights)
{
    const size_t count = gi_stored_weights_size / 2;
    float *values = malloc(count * sizeof *values);
    if (!values)
        return GI_NO_MEMORY(work->error);
    for (size_t i = 0; i < count; i++)
        values[i] =
            (float)(int16_t)(gi_stored_weights[2 * i] | gi_stored_weights[2 * i + 1] << 8) / UNIT;
    const gpuimg_status status = gi_list(work, GPUIMG_F32, count, values, weights);
    free(values);
    return status;
}

gpuimg_status gi_plan_network(gi_work *work, int32_t width, int32_t height, gi_network *network)
{
    for (int level = 0; level < GI_NETWORK_LEVELS; level++) {
        const gi_tensor_shape shape = {width >> (level + 1), height >> (level + 1), 1 << level};
        GI_TRY(gi_make_tensor(work, shape, &network->features[level]));
        GI_TRY(gi_make_tensor(work, shape, &network->scratch[level]));
    }
    return gi_make_tensor(work, network->features[0].shape, &network->input);
}

static gpuimg_status apply(pass *p, gi_layer layer, const gi_tensor *from, const gi_tensor *to)
{
    layer.first_weight = p->next_weight;
    p->next_weight += gi_weight_count(layer, from->shape, to->shape);
    return gi_convolve(p->work, p->weights, layer, from, to);
}

static gpuimg_status residual_block(pass *p, int level)
{
    const gi_tensor *features = &p->network->features[level];
    const gi_tensor *scratch = &p->network->scratch[level];
    GI_TRY(apply(p, (gi_layer){.side = 3, .rectifies = true}, features, scratch));
    return apply(p, (gi_layer){.side = 3, .adds = true}, scratch, features);
}

gpuimg_status gi_predict_noise(gi_work *work, const gpuimg_array *weights,
                               const gi_network *network, const gi_tensor **noise)
{
    const gi_tensor *features = network->features;
    const int bottom = GI_NETWORK_LEVELS - 1;
    pass p = {work, weights, network};
    GI_TRY(apply(&p, (gi_layer){.side = 3}, &network->input, &features[0]));
    for (int level = 0; level < bottom; level++) {
        GI_TRY(residual_block(&p, level));
        GI_TRY(apply(&p, (gi_layer){.side = 2}, &features[level], &features[level + 1]));
    }
    for (int block = 0; block < BOTTOM_BLOCKS; block++)
        GI_TRY(residual_block(&p, bottom));
    for (int level = bottom - 1; level >= 0; level--) {
        GI_TRY(apply(&p, (gi_layer){.side = 1, .enlarges = true, .adds = true},
                     &features[level + 1], &features[level]));
        GI_TRY(residual_block(&p, level));
    }
    *noise = &network->scratch[0];
    return apply(&p, (gi_layer){.side = 1}, &features[0], *noise);
}
