/* Runs a work item through a chain, on a device of this process. */
#ifndef CLI_EXEC_RUN_H
#define CLI_EXEC_RUN_H

#include "exec/chain.h"
#include "exec/work.h"

/*
 * Gives the receiver every result and then the outcome, whose status it returns. It releases the
 * work item's input. `device` is NULL if the chain needs none.
 */
gpuimg_status run_work_item(struct chain *chain, gpuimg_device *device, struct work_item *work,
                            const struct receiver *receiver);

#endif
