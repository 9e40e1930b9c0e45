/* Where orders are carried out: on a server if one will do it, else on a device of our own. */
#ifndef CLI_ENGINE_H
#define CLI_ENGINE_H

#include "plan.h"
#include "work.h"

struct engine {
    const struct plan *plan;
    const char *choice;
    char *device_name; /* NULL if the plan needs no device */

    struct client *client; /* NULL unless a server does the work */
    struct order first;    /* of the input in hand, kept in case that server goes away */

    gpuimg_device *device;
    struct chain chain;
    gpuimg_error failure; /* to take over from a server */
};

/* `choice` is one device, as --device names it. */
gpuimg_status engine_open(struct engine *engine, const struct plan *plan, const char *choice,
                          gpuimg_error *error);

/* As run_order, but takes over all of the order. */
gpuimg_status engine_run(struct engine *engine, struct order *order,
                         const struct receiver *receiver);

#endif
