/* What the kernels of a layer share. */
#include "learned/tensor.cl"

/* As gi_layer. */
typedef struct {
    int first_weight;
    int side;
    int enlarges, rectifies, adds;
} layer;

#define FINISH(type, l, address, sum)                      \
    do {                                                   \
        global type *at = (global type *)(address);        \
        const type value = (l).adds ? *at + (sum) : (sum); \
        *at = (l).rectifies ? max(value, 0.0f) : value;    \
    } while (0)

/*
 * The sums that fill three quarters of a CPU's vector registers: so many cells, each with one or
 * both halves of a plane's channels. The other registers hold the weights and one input.
 */
#ifdef __AVX512F__
#define CELLS 12
#define HALVES 2
#else
#define CELLS 6
#define HALVES 1
#endif

/* Adds one input channel of each cell, times its weights. The cells are `pitch` floats apart. */
#define ADD_CHANNEL(sums, values, pitch, weights) \
    UNROLL                                        \
    for (int i = 0; i < CELLS * HALVES; i++)      \
    (sums)[i / HALVES][i % HALVES] += (values)[i / HALVES * (pitch)] * (weights)[i % HALVES]

/* `first` is the address of the cell's first sum. */
INLINE void finish_cell(layer l, global float *first, const float16 sums[HALVES])
{
    UNROLL
    for (int i = 0; i < HALVES; i++)
        FINISH(float16, l, first + 16 * i, sums[i]);
}
