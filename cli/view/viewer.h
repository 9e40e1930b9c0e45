/* --interactive: draws a command line's result again as the user adjusts it. */
#ifndef CLI_VIEW_VIEWER_H
#define CLI_VIEW_VIEWER_H

#include "plan/plan.h"

/*
 * Changes the plan's request, and prints it as a command line. `*arguments` becomes those of that
 * line if its results are to be written, and otherwise NULL.
 */
gpuimg_status viewer_run(const struct plan *plan, struct request *request, char ***arguments,
                         gpuimg_error *error);

#endif
