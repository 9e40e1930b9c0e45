/* A command's connection to the server. Nothing here fails: at worst the server is of no help. */
#ifndef CLI_SERVE_CLIENT_H
#define CLI_SERVE_CLIENT_H

#include "exec/work.h"
#include "plan/plan.h"

struct client;

/* NULL unless a server takes the plan on. The caller frees the name. */
struct client *client_open(const struct plan *plan, const char *choice, char **device_name);

/* How far a run has come. */
struct run_state {
    size_t results;       /* that the receiver has had */
    gpuimg_status status; /* of the outcome */
};

/*
 * As run_work_item, but the work item is kept. Results get the metadata of `origin`, which the
 * server never sees. Returns false if the server gave no outcome.
 */
bool client_run(struct client *client, struct work_item *work, const gpuimg_data *origin,
                const struct receiver *receiver, struct run_state *state);

void client_close(struct client *client);

#endif
