/*
 * Strings of bytes over a socket of packets. A short one is the packet itself. A long one, with
 * pixels in it, lies in shared memory that is sealed against change, and the packet only brings its
 * descriptor.
 */
#ifndef CLI_SERVE_MESSAGE_H
#define CLI_SERVE_MESSAGE_H

#include <stdbool.h>
#include <stddef.h>

enum {
    MESSAGE_ALIGNMENT = 256, /* of the first byte; enough for a driver to use pixels in place */
    PACKET_SIZE = 16384,
};

struct message {
    unsigned char *bytes; /* only to be read */
    size_t size;
    bool is_mapped;
};

/* Waits for the next one. NULL if the other side has gone, or sent something else. */
struct message *message_receive(int socket);

void message_free(struct message *message);

/* A message that is being written. All zero is an empty one. */
struct draft {
    size_t size;
    size_t buffered; /* the last of those bytes, which are in `buffer` */
    bool has_memory, has_failed;
    int memory;
    unsigned char buffer[PACKET_SIZE];
};

/* A failure shows in draft_send. */
void draft_add(struct draft *draft, const void *bytes, size_t size);

/* Ends the draft. Unless `may_wait`, it is dropped if the other side is behind with its reading. */
bool draft_send(struct draft *draft, int socket, bool may_wait);

#endif
