/*
 * Serialises values between two copies of one program. Each function here writes its value or
 * reads it, as the wire says, so that a message is described once. Reading checks everything,
 * allocates nothing, and leaves texts and pixels where they lie.
 */
#ifndef CLI_SERVE_WIRE_H
#define CLI_SERVE_WIRE_H

#include "serve/message.h"

#include <gpuimg/io.h>

struct wire {
    struct message_buffer *buffer; /* set to write */
    const unsigned char *bytes;    /* set to read; aligned like a message */
    size_t size, at;
    bool is_broken; /* once set, all that is read is zero */
};

struct wire wire_reading(const struct message *message);

/* Breaks a wire that is being read, unless `is_valid`. */
void wire_require(struct wire *wire, bool is_valid);

/* For values in which any bits make sense. */
void wire_bytes(struct wire *wire, void *value, size_t size);
#define WIRE_PLAIN(wire, value) wire_bytes(wire, &(value), sizeof(value))

void wire_count(struct wire *wire, size_t *count, size_t maximum);

/* Returns what was written or read, for enumerations. */
unsigned wire_choice(struct wire *wire, unsigned choice, unsigned last);

void wire_flag(struct wire *wire, bool *flag);

/* A name is never NULL. A text or a format may be. */
void wire_name(struct wire *wire, char **text);
void wire_text(struct wire *wire, char **text);
void wire_format(struct wire *wire, const gpuimg_format **format);

/* Returns where the bytes lie, or NULL if they are not there to be read. */
const void *wire_block(struct wire *wire, const void *bytes, size_t size, size_t alignment);

#endif
