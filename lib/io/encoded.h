/* A growing byte buffer, which collects an encoded file in memory. */
#ifndef GI_IO_ENCODED_H
#define GI_IO_ENCODED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct gi_encoded {
    uint8_t *bytes; /* to be freed, even after a failure */
    size_t size, capacity;
    bool failed; /* memory ran out, so some bytes are missing */
} gi_encoded;

void gi_encoded_append(gi_encoded *file, const void *bytes, size_t size);

#endif
