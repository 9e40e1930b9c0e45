#include "batch/queue.h"

#include "util/support.h"

#include <stdlib.h>

enum {
    CAPACITY = 4 << 20,
    MIN_BYTES = CAPACITY / 64,
};

struct queue_item *queue_item_new(void)
{
    return new_items(1, sizeof(struct queue_item));
}

void queue_item_free(struct queue_item *item)
{
    free(item->frame.warnings);
    work_item_free(&item->work);
    work_result_free(&item->result);
    free(item);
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
        struct queue_item *item = queue->first;
        queue->first = item->next;
        queue_item_free(item);
    }
    pthread_cond_destroy(&queue->changed);
    pthread_mutex_destroy(&queue->lock);
}

bool queue_push(struct queue *queue, struct queue_item *item)
{
    item->next = NULL;
    item->bytes = MIN_BYTES + data_bytes(item->work.input) + data_bytes(item->result.data);
    pthread_mutex_lock(&queue->lock);
    *(queue->first ? &queue->last->next : &queue->first) = item;
    queue->last = item;
    queue->bytes += item->bytes;
    pthread_cond_broadcast(&queue->changed);
    while (queue->bytes > CAPACITY && !queue->is_abandoned)
        pthread_cond_wait(&queue->changed, &queue->lock);
    const bool is_wanted = !queue->is_abandoned;
    pthread_mutex_unlock(&queue->lock);
    return is_wanted;
}

struct queue_item *queue_pop(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->consumer_waits = true;
    pthread_cond_broadcast(&queue->changed);
    while (!queue->first && !queue->is_closed && !queue->is_abandoned)
        pthread_cond_wait(&queue->changed, &queue->lock);
    queue->consumer_waits = false;
    struct queue_item *item = queue->is_abandoned ? NULL : queue->first;
    if (item) {
        queue->first = item->next;
        queue->bytes -= item->bytes;
        pthread_cond_broadcast(&queue->changed);
    }
    pthread_mutex_unlock(&queue->lock);
    return item;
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
    while ((queue->first || !queue->consumer_waits) && !queue->is_abandoned)
        pthread_cond_wait(&queue->changed, &queue->lock);
    const bool is_wanted = !queue->is_abandoned;
    pthread_mutex_unlock(&queue->lock);
    return is_wanted;
}
