/*
 * The one rule for what a command may overwrite: no output replaces another output, or a file that
 * the command reads, except that an image may be replaced by its own result.
 */
#ifndef CLI_PLAN_COLLISIONS_H
#define CLI_PLAN_COLLISIONS_H

#include "plan/plan.h"

/* Lists the plan's reads and writes, and refuses a write that breaks the rule. */
gpuimg_status check_collisions(struct plan *plan, gpuimg_error *error);

/* The same for a name that shows only during the work: that of a later frame, or of a part. */
gpuimg_status check_late_output(const struct plan *plan, const struct route *route,
                                const struct input *input, const char *path, gpuimg_error *error);

#endif
