#include "io/source.h"

#include "base/memory.h"
#include "base/size.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BUFFER_SIZE = 64 << 10,
    LARGEST_READ = 1 << 30,
};

void gi_source_release(gi_source *source)
{
    if (source->decompressor)
        source->decompressor->destroy(source->decompressor);
    source->decompressor = NULL;
    free(source->buffer);
    source->buffer = NULL;
    source->capacity = source->start = source->end = 0;
}

/* Waits for at least one byte. Returns how many came; 0 at the end. */
static size_t read_some(gi_source *source, uint8_t *bytes, size_t maximum)
{
    if (source->decompressor && !source->ended) {
        const size_t count =
            source->decompressor->read(source->decompressor, bytes, maximum, &source->failure);
        source->ended = count == 0;
        return count;
    }
    while (!source->ended) {
        const ssize_t count = read(source->fd, bytes, gi_min(maximum, LARGEST_READ));
        if (count > 0)
            return (size_t)count;
        if (count < 0 && errno == EAGAIN) {
            poll(&(struct pollfd){.fd = source->fd, .events = POLLIN}, 1, -1);
        } else if (count == 0 || errno != EINTR) {
            source->failure = count < 0 ? errno : 0;
            source->ended = true;
        }
    }
    return 0;
}

static bool reserve(gi_source *source)
{
    if (source->start > 0) {
        memmove(source->buffer, source->buffer + source->start, gi_source_buffered(source));
        source->end -= source->start;
        source->start = 0;
        source->buffer[source->end] = 0;
    }
    uint8_t *buffer =
        gi_grow(source->buffer, &source->capacity, gi_max(source->end + 2, BUFFER_SIZE), 1);
    if (!buffer) {
        source->failure = ENOMEM;
        source->ended = true;
        return false;
    }
    source->buffer = buffer;
    return true;
}

const uint8_t *gi_source_peek(gi_source *source, size_t count)
{
    while (gi_source_buffered(source) < gi_max(count, 1)) {
        if (source->ended || !reserve(source))
            return NULL;
        source->end +=
            read_some(source, source->buffer + source->end, source->capacity - source->end - 1);
        source->buffer[source->end] = 0;
    }
    return source->buffer + source->start;
}

bool gi_source_read(gi_source *source, void *bytes, size_t count)
{
    for (uint8_t *next = bytes; count > 0;) {
        size_t taken = 0;
        if (gi_source_buffered(source) == 0 && count >= BUFFER_SIZE) {
            taken = read_some(source, next, count);
        } else if (gi_source_peek(source, 1)) {
            taken = gi_min(count, gi_source_buffered(source));
            memcpy(next, source->buffer + source->start, taken);
            gi_source_consume(source, taken);
        }
        if (taken == 0)
            return false;
        next += taken;
        count -= taken;
    }
    return true;
}

bool gi_source_skip(gi_source *source, uint64_t count)
{
    while (count > 0 && gi_source_peek(source, 1)) {
        const size_t taken =
            count < gi_source_buffered(source) ? count : gi_source_buffered(source);
        gi_source_consume(source, taken);
        count -= taken;
    }
    return count == 0;
}

bool gi_source_holds(gi_source *source, size_t offset, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (gi_source_at(source, offset + i) != (uint8_t)bytes[i])
            return false;
    return true;
}

gi_source gi_source_ahead(gi_source *source, size_t maximum)
{
    gi_source_peek(source, maximum);
    return (gi_source){
        .fd = -1,
        .ended = true,
        .buffer = source->buffer,
        .start = source->start,
        .end = source->start + gi_min(gi_source_buffered(source), maximum),
    };
}

uint64_t gi_source_remaining(const gi_source *source)
{
    struct stat file;
    const off_t position = lseek(source->fd, 0, SEEK_CUR);
    if (source->decompressor || position < 0 || fstat(source->fd, &file) != 0 ||
        !S_ISREG(file.st_mode) || file.st_size < position)
        return GI_UNKNOWN_SIZE;
    return (uint64_t)(file.st_size - position) + gi_source_buffered(source);
}
