/* The read stage: decodes an input into work items. */
#ifndef CLI_BATCH_READ_STAGE_H
#define CLI_BATCH_READ_STAGE_H

#include "batch/schedule.h"

/* Fills the task's queue of frames. */
void read_stage_run(struct schedule *schedule, struct task *task);

/* Puts the name of the input, and of the frame if that says more, before a failure's message. */
void prefix_with_frame(const struct input *input, size_t frame, gpuimg_error *error);

#endif
