/* All that can be settled and checked before the first image is read or a device is opened. */
#ifndef CLI_PLAN_H
#define CLI_PLAN_H

#include "route.h"
#include "step.h"

struct plan {
    const struct request *request;
    struct step step;
    struct input *inputs; /* of this shard */
    size_t input_count;
    bool is_batch;        /* all shards together have several inputs */
    struct route *routes; /* the main output, then the further ones that are wanted */
    size_t route_count;
};

gpuimg_status plan_make(struct plan *plan, const struct request *request, gpuimg_error *error);

#endif
