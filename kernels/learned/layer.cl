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

/* The cells whose sums fill three quarters of a CPU's vector registers. */
#ifdef __AVX512F__
#define CELLS 12
#else
#define CELLS 3
#endif
