/* What one thread hands another about an input, in order and within a bound on memory. */
#ifndef CLI_QUEUE_H
#define CLI_QUEUE_H

#include "work.h"

#include <pthread.h>

/* What is known of an image once it has been read, apart from its pixels. */
struct frame {
    size_t number;        /* within its input */
    size_t width, height; /* of one slice of a volume; 0 if nothing was read */
    const gpuimg_format *format;
    char *warnings; /* owned; from reading it */
    double read_ms;
    gpuimg_error error; /* names its file; unless its status is GPUIMG_OK, the input ends here */
};

/* A frame with its order. Past the device the order is spent, and the frame's products follow. */
struct parcel {
    bool is_product;
    bool is_trailer; /* only brings the frame's warnings, about what follows the last image */
    struct frame frame;
    struct order order;
    struct product product;
    struct parcel *next;
    size_t weight;
};

struct parcel *parcel_new(void);
void parcel_free(struct parcel *parcel);

/* For one giver and one taker. */
struct queue {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct parcel *first, *last;
    size_t weight;
    bool is_closed, is_abandoned, taker_waits;
};

void queue_init(struct queue *queue);
void queue_destroy(struct queue *queue);

/*
 * Takes the parcel over, and then waits while the queue holds much: a large image until it has been
 * taken. Returns false if the queue has been abandoned.
 */
bool queue_give(struct queue *queue, struct parcel *parcel);

/* Says that nothing more will be given. */
void queue_close(struct queue *queue);

/* Waits for the next parcel; NULL after the last. */
struct parcel *queue_take(struct queue *queue);

/* Says that nothing more is wanted. Any thread may. */
void queue_abandon(struct queue *queue);

/* Waits until the taker has dealt with everything and asks for more. False if it never will. */
bool queue_await_demand(struct queue *queue);

#endif
