/* Buffered output for files of many small records, with gzip compression if wanted. */
#ifndef GI_IO_SINK_H
#define GI_IO_SINK_H

#include "base/status.h"
#include "io/bytes.h"

#include <string.h>

enum {
    GI_SINK_SIZE = 256 << 10,
    GI_LONGEST_RECORD = 1024,
};

/* After a failure it drops what it is given, so that only gi_sink_close needs checking. */
typedef struct gi_sink {
    int fd;
    gpuimg_status status;
    gpuimg_error *error;
    char *buffer;
    char *next; /* where the next record goes; the caller moves it past what it wrote */
    struct gi_gzip_stream *gzip; /* NULL until compression starts */
} gi_sink;

gpuimg_status gi_sink_open(gi_sink *sink, int fd, gpuimg_error *error);
void gi_sink_flush(gi_sink *sink);
gpuimg_status gi_sink_close(gi_sink *sink);

/* Makes all that follows one gzip stream. `level` is the compression of gpuimg_write_params. */
void gi_sink_start_gzip(gi_sink *sink, unsigned level);

/* Returns `next`, with room behind it for GI_LONGEST_RECORD bytes. */
static inline char *gi_sink_reserve(gi_sink *sink)
{
    if (sink->next - sink->buffer > GI_SINK_SIZE - GI_LONGEST_RECORD)
        gi_sink_flush(sink);
    return sink->next;
}

/* Adds one record of text. Floats would follow the locale: see gi_print_float. */
GI_PRINTF(2) void gi_sink_print(gi_sink *sink, const char *format, ...);

/* Adds any number of 32-bit integers or floats, little-endian. */
void gi_sink_words(gi_sink *sink, const void *words, size_t count);

/* The same within a record. Returns their end. */
static inline char *gi_put_words(char *bytes, const void *words, size_t count)
{
    memcpy(bytes, words, 4 * count);
    for (size_t i = 0; GI_HOST_IS_BIG_ENDIAN && i < count; i++) {
        uint8_t *word = (uint8_t *)bytes + 4 * i;
        gi_store_little(word, 4, gi_load_big(word, 4));
    }
    return bytes + 4 * count;
}

#endif
