/* The first trade of a batch: turning an input into orders. */
#ifndef CLI_SOURCE_H
#define CLI_SOURCE_H

#include "schedule.h"

/* Fills the task's queue of frames. */
void source_read(struct schedule *schedule, struct task *task);

/* Puts the name of the input, and of the frame if that says more, before a failure's message. */
void blame_frame(const struct input *input, size_t frame, gpuimg_error *error);

#endif
