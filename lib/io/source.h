/* Buffered input that never waits for more than it is asked for. */
#ifndef GI_IO_SOURCE_H
#define GI_IO_SOURCE_H

#include <gpuimg/status.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GI_END (-1)
#define GI_UNKNOWN_SIZE UINT64_MAX

/* Stands between a source and its descriptor. `read` gives 0 at the end, or with an errno. */
typedef struct gi_decompressor {
    size_t (*read)(struct gi_decompressor *decompressor, uint8_t *bytes, size_t maximum,
                   int *failure);
    void (*destroy)(struct gi_decompressor *decompressor);
    uint64_t bytes_left; /* the bytes it may yet give before it fails with EFBIG */
    const gpuimg_warning_handler *warnings; /* may be NULL */
} gi_decompressor;

/*
 * A failed read looks like the end of the input, so that decoders have one case to handle. It
 * leaves its errno in `failure`, which the reader reports in place of the decoder's message.
 */
typedef struct gi_source {
    int fd;
    gi_decompressor *decompressor; /* owned; may be NULL */
    int failure;
    bool ended;
    uint8_t *buffer;
    size_t capacity;
    size_t start, end; /* the bytes of the buffer that are not yet consumed; a zero follows */
} gi_source;

/* Frees the buffer and the decompressor. The descriptor stays open. */
void gi_source_release(gi_source *source);

/*
 * The next `count` bytes, not consumed, and valid until the next call; NULL if there are fewer.
 * The buffer grows only as bytes arrive, so `count` may come from an untrusted header.
 */
const uint8_t *gi_source_peek(gi_source *source, size_t count);

/* How many bytes can be peeked at without reading. */
static inline size_t gi_source_buffered(const gi_source *source)
{
    return source->end - source->start;
}

/* Consumes bytes that were peeked at. */
static inline void gi_source_consume(gi_source *source, size_t count)
{
    source->start += count;
}

/* The byte at `offset` from here, not consumed, or GI_END. */
static inline int gi_source_at(gi_source *source, size_t offset)
{
    if (offset >= gi_source_buffered(source) && !gi_source_peek(source, offset + 1))
        return GI_END;
    return source->buffer[source->start + offset];
}

/* Consumes one byte and returns it, or GI_END. */
static inline int gi_source_get(gi_source *source)
{
    const int byte = gi_source_at(source, 0);
    gi_source_consume(source, byte != GI_END);
    return byte;
}

/* These return false if there are fewer than `count` bytes. */
bool gi_source_read(gi_source *source, void *bytes, size_t count);
bool gi_source_skip(gi_source *source, uint64_t count);

/* Whether these bytes stand at `offset` from here. It waits for none after the first mismatch. */
bool gi_source_holds(gi_source *source, size_t offset, const char *bytes, size_t size);

/* A source of the next `maximum` bytes, which borrows them until `source` is used again. */
gi_source gi_source_ahead(gi_source *source, size_t maximum);

/* What is left of a regular file; GI_UNKNOWN_SIZE for anything else. */
uint64_t gi_source_remaining(const gi_source *source);

#endif
