/* A queue between two stages, in order and bounded by memory. */
#ifndef CLI_BATCH_QUEUE_H
#define CLI_BATCH_QUEUE_H

#include "exec/work.h"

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

/* A frame with its work item; after the compute stage, a frame or one of its results. */
struct queue_item {
    bool is_result;
    bool is_trailer; /* only brings the frame's warnings, about what follows the last image */
    struct frame frame;
    struct work_item work;
    struct work_result result;
    struct queue_item *next;
    size_t bytes;
};

struct queue_item *queue_item_new(void);
void queue_item_free(struct queue_item *item);

/* For one producer and one consumer. */
struct queue {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct queue_item *first, *last;
    size_t bytes;
    bool is_closed, is_abandoned, consumer_waits;
};

void queue_init(struct queue *queue);
void queue_destroy(struct queue *queue);

/*
 * Takes the item over, and then waits while the queue holds much: a large image until it has been
 * taken. Returns false if the queue has been abandoned.
 */
bool queue_push(struct queue *queue, struct queue_item *item);

/* Says that nothing more will be given. */
void queue_close(struct queue *queue);

/* Waits for the next item; NULL after the last. */
struct queue_item *queue_pop(struct queue *queue);

/* Says that nothing more is wanted. Any thread may. */
void queue_abandon(struct queue *queue);

/* Waits until the consumer has dealt with everything and asks for more. False if it never will. */
bool queue_await_demand(struct queue *queue);

#endif
