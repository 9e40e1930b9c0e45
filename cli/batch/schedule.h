/*
 * Schedules the inputs on the threads of the three stages. Each stage takes them in order, so the
 * earliest unfinished input always has a thread of each, and no wait is for a later input.
 */
#ifndef CLI_BATCH_SCHEDULE_H
#define CLI_BATCH_SCHEDULE_H

#include "batch/queue.h"
#include "exec/pinned_pool.h"
#include "plan/plan.h"

enum stage {
    STAGE_READ,
    STAGE_COMPUTE,
    STAGE_WRITE,
    STAGES,
};

/* Condition variables. With only one, waking every thread for every input would keep the
 * device's thread from the lock. */
enum {
    CONDITIONS = 256
};

/* An input that is under way. */
struct task {
    size_t index;
    const struct input *input;
    struct queue frames;  /* from its reader to its device */
    struct queue results; /* from there to its writer */
    const char *device;   /* its name, set before the first result */
    unsigned holders;
};

struct schedule {
    const struct plan *plan;
    size_t jobs; /* threads that read, and that write */
    struct pinned_pool pool;

    pthread_mutex_t lock; /* guards what follows */
    pthread_cond_t conditions[CONDITIONS];
    struct task **tasks; /* for each input, while it is held */
    bool *is_written;
    size_t next[STAGES];
    size_t turn;    /* the first input that is not written */
    size_t largest; /* of the images so far, in bytes */
    size_t images;  /* finished */
};

void schedule_init(struct schedule *schedule, const struct plan *plan);

/* Waits until the stage's next input may begin. NULL after the last. */
struct task *schedule_take(struct schedule *schedule, enum stage stage);

/* Ends a stage's part in a task. */
void schedule_release(struct schedule *schedule, struct task *task, enum stage stage);

/* Says how large an image was, which decides how many inputs may be under way. */
void schedule_note_size(struct schedule *schedule, size_t bytes);

/* Waits until so many inputs are written. Whatever inputs share is then the next one's to use. */
void schedule_await(struct schedule *schedule, size_t inputs);

/* The threads that one file may be compressed with, so that all writers together fill the cores. */
unsigned schedule_threads(struct schedule *schedule);

/* Counts `images` more as finished, and shows the progress. `fraction` is of the task's work. */
void schedule_progress(struct schedule *schedule, const struct task *task, double fraction,
                       size_t images);

#endif
