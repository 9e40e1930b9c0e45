/* Runs work items on the server if it will take them, and otherwise on a device of this process. */
#ifndef CLI_BATCH_BACKEND_H
#define CLI_BATCH_BACKEND_H

#include "exec/chain.h"
#include "exec/work.h"
#include "plan/plan.h"

struct backend {
    const struct plan *plan;
    const char *choice;
    char *device_name; /* NULL if the plan needs no device */

    struct client *client;  /* NULL unless a server does the work */
    struct work_item first; /* of the input in hand, kept in case that server goes away */

    gpuimg_device *device;
    struct chain chain;
    gpuimg_error failure; /* to take over from a server */
};

/* `choice` is one device, as --device names it. */
gpuimg_status backend_open(struct backend *backend, const struct plan *plan, const char *choice,
                           gpuimg_error *error);

/* As run_work_item, but frees all of the work item. */
gpuimg_status backend_run(struct backend *backend, struct work_item *work,
                          const struct receiver *receiver);

#endif
