#include "io/sink.h"

#include "base/size.h"
#include "io/deflate.h"
#include "io/output.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    GZIP_TRAILER = 8,
};

struct gi_gzip_stream {
    gi_deflater *deflater;
    gi_method method;
    uint32_t crc, size; /* of all data so far; gzip keeps the low 32 bits of the size */
    uint8_t packed[];
};

gpuimg_status gi_sink_open(gi_sink *sink, int fd, gpuimg_error *error)
{
    char *buffer = malloc(GI_SINK_SIZE);
    *sink = (gi_sink){.fd = fd, .error = error, .buffer = buffer, .next = buffer};
    return buffer ? GPUIMG_OK : GI_NO_MEMORY(error);
}

static gpuimg_status write_compressed(const gi_sink *sink, size_t size, bool is_last)
{
    struct gi_gzip_stream *gzip = sink->gzip;
    const uint8_t *bytes = (const uint8_t *)sink->buffer;
    gzip->crc = gi_crc32(gzip->crc, bytes, size);
    gzip->size += (uint32_t)size;
    size = gi_deflate_piece(gzip->deflater, gzip->method, bytes, size, is_last, gzip->packed);
    if (size == 0)
        return GI_NO_MEMORY(sink->error);
    gi_store_little(gzip->packed + size, 4, gzip->crc);
    gi_store_little(gzip->packed + size + 4, 4, gzip->size);
    return gi_write_all(sink->fd, gzip->packed, size + (is_last ? GZIP_TRAILER : 0), sink->error);
}

static void flush(gi_sink *sink, bool is_last)
{
    const size_t size = (size_t)(sink->next - sink->buffer);
    if (sink->status == GPUIMG_OK)
        sink->status = sink->gzip ? write_compressed(sink, size, is_last)
                                  : gi_write_all(sink->fd, sink->buffer, size, sink->error);
    sink->next = sink->buffer;
}

void gi_sink_flush(gi_sink *sink)
{
    flush(sink, false);
}

gpuimg_status gi_sink_close(gi_sink *sink)
{
    flush(sink, true);
    if (sink->gzip)
        gi_deflater_destroy(sink->gzip->deflater);
    free(sink->gzip);
    free(sink->buffer);
    return sink->status;
}

void gi_sink_start_gzip(gi_sink *sink, unsigned level)
{
    static const uint8_t header[10] = {0x1f, 0x8b, 8, [9] = 3}; /* deflate; no name or time; Unix */
    sink->next = mempcpy(gi_sink_reserve(sink), header, sizeof header);
    gi_sink_flush(sink);
    sink->gzip = calloc(1, sizeof *sink->gzip + gi_deflate_bound(GI_SINK_SIZE) + GZIP_TRAILER);
    if (sink->gzip) {
        sink->gzip->deflater = gi_deflater_create();
        sink->gzip->method =
            level > 1 ? (gi_method){GI_SEARCH_THOROUGH, level} : (gi_method){GI_SEARCH_REPEATS, 1};
    }
    if (sink->status == GPUIMG_OK && !(sink->gzip && sink->gzip->deflater))
        sink->status = GI_NO_MEMORY(sink->error);
}

void gi_sink_print(gi_sink *sink, const char *format, ...)
{
    char *text = gi_sink_reserve(sink);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, GI_LONGEST_RECORD, format, arguments);
    va_end(arguments);
    sink->next = text + strlen(text);
}

void gi_sink_words(gi_sink *sink, const void *words, size_t count)
{
    const size_t maximum = GI_LONGEST_RECORD / 4;
    for (size_t i = 0; i < count; i += maximum)
        sink->next = gi_put_words(gi_sink_reserve(sink), (const char *)words + 4 * i,
                                  gi_min(maximum, count - i));
}
