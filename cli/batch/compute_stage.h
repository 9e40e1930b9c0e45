/* The compute stage: turns work items into work results. */
#ifndef CLI_BATCH_COMPUTE_STAGE_H
#define CLI_BATCH_COMPUTE_STAGE_H

#include "batch/backend.h"
#include "batch/schedule.h"

/* Belongs to the thread that feeds one device. */
struct compute_stage {
    struct schedule *schedule;
    struct backend backend;
    struct task *task;
    _Atomic uint64_t busy_us;
};

/* Turns the task's queue of frames into its queue of results. */
void compute_stage_run(struct compute_stage *stage, struct task *task);

#endif
