/* Device buffers, kept for reuse because allocating one takes longer than most kernels. */
#ifndef GI_DEVICE_POOL_H
#define GI_DEVICE_POOL_H

#include "device/opencl.h"

#include <gpuimg/device.h>

typedef struct gi_buffer {
    cl_mem memory;
    size_t bytes;
    struct gi_buffer *next; /* while idle */
} gi_buffer;

typedef struct gi_pool {
    gi_buffer *idle; /* the one returned last comes first */
    size_t used_bytes;
    size_t peak_bytes; /* the maximum ever in use at once */
    size_t allocations;
} gi_pool;

gpuimg_status gi_pool_take(gpuimg_device *device, size_t bytes, gi_buffer **buffer,
                           gpuimg_error *error);

/* Queued launches may still use the buffer: the queue's order protects them from its next user. */
void gi_pool_return(gi_pool *pool, gi_buffer *buffer);

/* Frees idle buffers, the oldest first, until they hold at most `bytes`. */
void gi_pool_trim(gi_pool *pool, size_t bytes);

size_t gi_pool_idle_bytes(const gi_pool *pool);

#endif
