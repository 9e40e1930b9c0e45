/*
 * Sends and receives messages over a packet socket. A short one is the packet itself. A long one,
 * with pixels in it, lies in shared memory that is sealed against change, and the packet only
 * brings its descriptor.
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

/* The buffer of a message that is being written. All zero is an empty one. */
struct message_buffer {
    size_t size;
    size_t buffered; /* the last of those bytes, which are in `bytes` */
    bool has_memory, has_failed;
    int memory;
    unsigned char bytes[PACKET_SIZE];
};

/* A failure shows in buffer_send. */
void buffer_add(struct message_buffer *buffer, const void *bytes, size_t size);

/* Sends the message, and ends it. Unless `may_wait`, it is dropped if the other side is behind with
 * its reading. */
bool buffer_send(struct message_buffer *buffer, int socket, bool may_wait);

#endif
