/* Refuses, before any work, a plan in which one file would destroy another. */
#ifndef CLI_COLLISIONS_H
#define CLI_COLLISIONS_H

#include "plan.h"

/* An input may be replaced only by its own result. */
gpuimg_status check_collisions(const struct plan *plan, gpuimg_error *error);

#endif
