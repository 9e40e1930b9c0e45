/* Runs a plan in three stages: read, compute and write, each on threads of its own. */
#ifndef CLI_BATCH_BATCH_H
#define CLI_BATCH_BATCH_H

#include "plan/plan.h"

/*
 * Goes on past an input that fails, after printing why, and leaves the worst of those statuses in
 * `worst`. It fails itself only for what concerns all inputs, such as having no device.
 */
gpuimg_status batch_run(const struct plan *plan, gpuimg_status *worst, gpuimg_error *error);

#endif
