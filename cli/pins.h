/*
 * Pinned memory for the images of a long batch, which frees the thread that feeds a card from
 * copying them. Any thread may call these.
 */
#ifndef CLI_PINS_H
#define CLI_PINS_H

#include <gpuimg/array.h>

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

/*
 * Returns a pin, and makes `image` a view of it; or NULL, and leaves `image` alone, where pinning
 * does not pay. `pins` may be NULL.
 */
struct pin *pins_lend(struct pins *pins, const gpuimg_layout *layout, gpuimg_image *image);

/* The same, and moves the pixels of `image`, which must have no metadata, into the pin. */
struct pin *pins_move(struct pins *pins, gpuimg_image *image);

void pin_return(struct pin *pin);

#endif
