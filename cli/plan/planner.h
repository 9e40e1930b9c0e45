/* Makes the plan, and checks all that can be checked before an image is read. */
#ifndef CLI_PLAN_PLANNER_H
#define CLI_PLAN_PLANNER_H

#include "plan/plan.h"

gpuimg_status plan_make(struct plan *plan, const struct request *request, gpuimg_error *error);

#endif
