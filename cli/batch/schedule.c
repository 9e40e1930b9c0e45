#include "batch/schedule.h"

#include "util/console.h"

#include <stdlib.h>

/* For the images of all inputs under way, unless two need more. */
static const size_t memory_budget = (size_t)1 << 30;

void schedule_init(struct schedule *schedule, const struct plan *plan)
{
    *schedule = (struct schedule){
        .plan = plan,
        .jobs = plan->request->jobs ? plan->request->jobs : core_count(),
        .tasks = new_items(plan->input_count, sizeof(struct task *)),
        .is_written = new_items(plan->input_count, sizeof(bool)),
    };
    pinned_pool_init(&schedule->pool);
    pthread_mutex_init(&schedule->lock, NULL);
    for (size_t i = 0; i < CONDITIONS; i++)
        pthread_cond_init(&schedule->conditions[i], NULL);
}

/* The condition variable that is signalled when that turn comes. */
static pthread_cond_t *condition_for(struct schedule *schedule, size_t turn)
{
    return &schedule->conditions[turn % CONDITIONS];
}

/* How many inputs may be under way: two, until an image has shown how much memory they take. */
static size_t window(const struct schedule *schedule)
{
    const size_t affordable = schedule->largest ? memory_budget / schedule->largest / 2 : 0;
    return max_size(min_size(affordable, 3 * schedule->jobs + 1), 2);
}

static struct task *new_task(const struct schedule *schedule, size_t index)
{
    struct task *task = new_items(1, sizeof *task);
    *task = (struct task){index, &schedule->plan->inputs[index], .holders = STAGES};
    queue_init(&task->frames);
    queue_init(&task->results);
    return task;
}

struct task *schedule_take(struct schedule *schedule, enum stage stage)
{
    struct task *task = NULL;
    pthread_mutex_lock(&schedule->lock);
    if (schedule->next[stage] < schedule->plan->input_count) {
        const size_t index = schedule->next[stage]++;
        while (index >= schedule->turn + window(schedule) && !schedule->tasks[index])
            pthread_cond_wait(condition_for(schedule, index + 1 - window(schedule)),
                              &schedule->lock);
        if (!schedule->tasks[index])
            schedule->tasks[index] = new_task(schedule, index);
        task = schedule->tasks[index];
    }
    pthread_mutex_unlock(&schedule->lock);
    return task;
}

void schedule_release(struct schedule *schedule, struct task *task, enum stage stage)
{
    pthread_mutex_lock(&schedule->lock);
    if (stage == STAGE_WRITE) {
        schedule->is_written[task->index] = true;
        while (schedule->turn < schedule->plan->input_count && schedule->is_written[schedule->turn])
            pthread_cond_broadcast(condition_for(schedule, ++schedule->turn));
    }
    const bool is_last = --task->holders == 0;
    if (is_last)
        schedule->tasks[task->index] = NULL;
    pthread_mutex_unlock(&schedule->lock);
    if (!is_last)
        return;
    queue_destroy(&task->frames);
    queue_destroy(&task->results);
    free(task);
}

void schedule_note_size(struct schedule *schedule, size_t bytes)
{
    pthread_mutex_lock(&schedule->lock);
    if (bytes > schedule->largest) {
        schedule->largest = bytes;
        for (size_t i = 0; i < CONDITIONS; i++)
            pthread_cond_broadcast(&schedule->conditions[i]);
    }
    pthread_mutex_unlock(&schedule->lock);
}

void schedule_await(struct schedule *schedule, size_t inputs)
{
    pthread_mutex_lock(&schedule->lock);
    while (schedule->turn < inputs)
        pthread_cond_wait(condition_for(schedule, inputs), &schedule->lock);
    pthread_mutex_unlock(&schedule->lock);
}

unsigned schedule_threads(struct schedule *schedule)
{
    pthread_mutex_lock(&schedule->lock);
    const size_t writers = min_size(window(schedule), schedule->plan->input_count - schedule->turn);
    pthread_mutex_unlock(&schedule->lock);
    return (unsigned)((schedule->jobs + writers - 1) / max_size(writers, 1));
}

void schedule_progress(struct schedule *schedule, const struct task *task, double fraction,
                       size_t images)
{
    pthread_mutex_lock(&schedule->lock);
    const size_t finished = schedule->images += images;
    const double inputs = (double)schedule->turn + (task->index == schedule->turn ? fraction : 0);
    pthread_mutex_unlock(&schedule->lock);
    console_progress(inputs / (double)schedule->plan->input_count, finished);
}
