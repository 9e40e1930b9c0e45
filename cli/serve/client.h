/* A command's connection to the server. Nothing here fails: at worst the server is of no help. */
#ifndef CLI_SERVE_CLIENT_H
#define CLI_SERVE_CLIENT_H

#include "plan.h"
#include "work.h"

struct client;

/* NULL unless a server takes the plan on. The caller frees the name. */
struct client *client_open(const struct plan *plan, const char *choice, char **device_name);

/* How far a run has come. */
struct tally {
    size_t results;       /* that the receiver has had */
    gpuimg_status status; /* of the outcome */
};

/*
 * As run_order, but the order stays whole. Results get the metadata of `origin`, which the server
 * never sees. Returns false if the server gave no outcome.
 */
bool client_run(struct client *client, struct order *order, const gpuimg_data *origin,
                const struct receiver *receiver, struct tally *tally);

void client_close(struct client *client);

#endif
