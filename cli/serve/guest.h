/*
 * A client as the server knows it, from its bytes alone. Nothing here touches a file, a socket or
 * a device, and the line goes through the same parser and checks as it did in the client.
 */
#ifndef CLI_SERVE_GUEST_H
#define CLI_SERVE_GUEST_H

#include "chain.h"
#include "serve/protocol.h"

/* All zero at first. It points into the bytes of its HELLO, which must outlive it. */
struct guest {
    struct hello hello;
    struct request request;
    struct chain chain;
    bool has_input; /* an order has begun one */
};

/* Reads a HELLO after its topic. Refuses any other build than `build`. */
gpuimg_status guest_admit(struct guest *guest, struct wire *wire, const char *build,
                          gpuimg_error *error);

/* Reads an ORDER after its topic. It points into the wire; release its input, even if this fails.
 */
bool guest_read_order(struct guest *guest, struct wire *wire, struct order *order);

void guest_free(struct guest *guest);

#endif
