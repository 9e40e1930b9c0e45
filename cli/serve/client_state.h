/*
 * The server's state for one client, made from its messages alone. Nothing here touches a file, a
 * socket or a device, and the line goes through the same parser and checks as it did in the client.
 */
#ifndef CLI_SERVE_CLIENT_STATE_H
#define CLI_SERVE_CLIENT_STATE_H

#include "exec/chain.h"
#include "serve/protocol.h"

/* All zero at first. It points into the bytes of its HELLO, which must outlive it. */
struct client_state {
    struct hello hello;
    struct request request;
    struct chain chain;
    bool has_input; /* a work item has begun one */
};

/* Reads a HELLO after its topic. Refuses any other build than `build`. */
gpuimg_status client_state_read_hello(struct client_state *client, struct wire *wire,
                                      const char *build, gpuimg_error *error);

/* Reads a WORK after its topic. It points into the wire; release its input and side inputs, even
 * after a failure.
 */
bool client_state_read_work(struct client_state *client, struct wire *wire, struct work_item *work);

void client_state_free(struct client_state *client);

#endif
