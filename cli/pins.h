/*
 * Pinned memory for the images of a long batch, which frees the thread that feeds a card from
 * copying them. Any thread may call these.
 */
#ifndef CLI_PINS_H
#define CLI_PINS_H

#include <gpuimg/data.h>

#include <pthread.h>

struct pins {
    pthread_mutex_t lock;        /* guards what follows */
    const gpuimg_device *device; /* NULL while there is none that would gain */
    struct pin *idle;
    size_t pinned_bytes;
    size_t missed_bytes; /* that have travelled without a pin */
};

void pins_init(struct pins *pins);

/* From now on there may be pins. */
void pins_serve(struct pins *pins, const gpuimg_device *device);

/* Replaces an image by a copy in pinned memory, where that pays. `pins` may be NULL. */
gpuimg_status pins_move(struct pins *pins, gpuimg_data **data, gpuimg_error *error);

#endif
