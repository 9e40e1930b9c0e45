#include "queue.h"

#include "support.h"

#include <stdlib.h>

enum {
    CAPACITY = 4 << 20,
    LEAST_WEIGHT = CAPACITY / 64,
};

struct parcel *parcel_new(void)
{
    return new_items(1, sizeof(struct parcel));
}

void parcel_free(struct parcel *parcel)
{
    free(parcel->frame.warnings);
    order_free(&parcel->order);
    product_free(&parcel->product);
    free(parcel);
}

void queue_init(struct queue *queue)
{
    *queue = (struct queue){0};
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->changed, NULL);
}

void queue_destroy(struct queue *queue)
{
    while (queue->first) {
        struct parcel *parcel = queue->first;
        queue->first = parcel->next;
        parcel_free(parcel);
    }
    pthread_cond_destroy(&queue->changed);
    pthread_mutex_destroy(&queue->lock);
}

bool queue_give(struct queue *queue, struct parcel *parcel)
{
    parcel->next = NULL;
    parcel->weight =
        LEAST_WEIGHT + data_bytes(parcel->order.input) + data_bytes(parcel->product.data);
    pthread_mutex_lock(&queue->lock);
    *(queue->first ? &queue->last->next : &queue->first) = parcel;
    queue->last = parcel;
    queue->weight += parcel->weight;
    pthread_cond_broadcast(&queue->changed);
    while (queue->weight > CAPACITY && !queue->is_abandoned)
        pthread_cond_wait(&queue->changed, &queue->lock);
    const bool is_wanted = !queue->is_abandoned;
    pthread_mutex_unlock(&queue->lock);
    return is_wanted;
}

struct parcel *queue_take(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->taker_waits = true;
    pthread_cond_broadcast(&queue->changed);
    while (!queue->first && !queue->is_closed && !queue->is_abandoned)
        pthread_cond_wait(&queue->changed, &queue->lock);
    queue->taker_waits = false;
    struct parcel *parcel = queue->is_abandoned ? NULL : queue->first;
    if (parcel) {
        queue->first = parcel->next;
        queue->weight -= parcel->weight;
        pthread_cond_broadcast(&queue->changed);
    }
    pthread_mutex_unlock(&queue->lock);
    return parcel;
}

static void raise_flag(struct queue *queue, bool *flag)
{
    pthread_mutex_lock(&queue->lock);
    *flag = true;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}

void queue_close(struct queue *queue)
{
    raise_flag(queue, &queue->is_closed);
}

void queue_abandon(struct queue *queue)
{
    raise_flag(queue, &queue->is_abandoned);
}

bool queue_await_demand(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    while ((queue->first || !queue->taker_waits) && !queue->is_abandoned)
        pthread_cond_wait(&queue->changed, &queue->lock);
    const bool is_wanted = !queue->is_abandoned;
    pthread_mutex_unlock(&queue->lock);
    return is_wanted;
}
