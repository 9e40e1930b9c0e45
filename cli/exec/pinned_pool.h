/*
 * A pool of pinned (page-locked) memory for the images of a long batch, which spares the thread
 * that feeds a GPU from copying them. Any thread may call these.
 */
#ifndef CLI_EXEC_PINNED_POOL_H
#define CLI_EXEC_PINNED_POOL_H

#include <gpuimg/data.h>

#include <pthread.h>

struct pinned_pool {
    pthread_mutex_t lock;        /* guards what follows */
    const gpuimg_device *device; /* NULL while there is none that would gain */
    struct pinned_block *idle;
    size_t pinned_bytes;
    size_t missed_bytes; /* that have travelled without pinned memory */
};

void pinned_pool_init(struct pinned_pool *pool);

/* The pool lends nothing until it has a device. */
void pinned_pool_set_device(struct pinned_pool *pool, const gpuimg_device *device);

/* Replaces an image by a copy in pinned memory, where that pays. `pool` may be NULL. */
gpuimg_status pinned_pool_move(struct pinned_pool *pool, gpuimg_data **data, gpuimg_error *error);

#endif
