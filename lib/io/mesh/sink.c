#include "io/mesh/sink.h"

#include "base/size.h"
#include "io/output.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

gpuimg_status gi_sink_open(gi_sink *sink, int fd, gpuimg_error *error)
{
    char *buffer = malloc(GI_SINK_SIZE);
    *sink = (gi_sink){.fd = fd, .error = error, .buffer = buffer, .next = buffer};
    return buffer ? GPUIMG_OK : GI_NO_MEMORY(error);
}

void gi_sink_flush(gi_sink *sink)
{
    const size_t size = (size_t)(sink->next - sink->buffer);
    if (sink->status == GPUIMG_OK)
        sink->status = gi_write_all(sink->fd, sink->buffer, size, sink->error);
    sink->next = sink->buffer;
}

gpuimg_status gi_sink_close(gi_sink *sink)
{
    gi_sink_flush(sink);
    free(sink->buffer);
    return sink->status;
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
