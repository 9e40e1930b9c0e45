#include "io/deflate.h"

#include <stdlib.h>
#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

/* The lowest level that weighs one match against the next, and zlib's usual memory. */
enum {
    LEVEL = 4,
    MEMORY_LEVEL = 8,
};

struct gi_deflater {
    z_stream streams[2]; /* by gi_search */
};

struct gi_inflater {
    z_stream stream;
};

uint32_t gi_crc32(uint32_t crc, const uint8_t *bytes, size_t size)
{
    return (uint32_t)crc32(crc, bytes, (uInt)size);
}

uint32_t gi_adler32(uint32_t adler, const uint8_t *bytes, size_t size)
{
    return (uint32_t)adler32(adler, bytes, (uInt)size);
}

static bool start_deflating(z_stream *stream, int strategy)
{
    return deflateInit2(stream, LEVEL, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL, strategy) == Z_OK;
}

gi_deflater *gi_deflater_create(void)
{
    gi_deflater *deflater = calloc(1, sizeof *deflater);
    if (deflater && start_deflating(&deflater->streams[GI_SEARCH_RUNS], Z_RLE) &&
        start_deflating(&deflater->streams[GI_SEARCH_REPEATS], Z_FILTERED))
        return deflater;
    gi_deflater_destroy(deflater);
    return NULL;
}

void gi_deflater_destroy(gi_deflater *deflater)
{
    if (!deflater)
        return;
    deflateEnd(&deflater->streams[GI_SEARCH_RUNS]);
    deflateEnd(&deflater->streams[GI_SEARCH_REPEATS]);
    free(deflater);
}

size_t gi_deflate_piece(gi_deflater *deflater, gi_search search, const uint8_t *bytes, size_t size,
                        bool is_last, uint8_t *packed)
{
    z_stream *stream = &deflater->streams[search];
    deflateReset(stream);
    stream->next_in = bytes;
    stream->avail_in = (uInt)size;
    stream->next_out = packed;
    stream->avail_out = (uInt)gi_deflate_bound(size);
    const int result = deflate(stream, is_last ? Z_FINISH : Z_SYNC_FLUSH);
    const bool whole = result == (is_last ? Z_STREAM_END : Z_OK) && stream->avail_out > 0;
    return whole ? stream->total_out : 0;
}

gi_inflater *gi_inflater_create(void)
{
    gi_inflater *inflater = calloc(1, sizeof *inflater);
    if (inflater && inflateInit(&inflater->stream) == Z_OK)
        return inflater;
    free(inflater);
    return NULL;
}

void gi_inflater_destroy(gi_inflater *inflater)
{
    if (inflater)
        inflateEnd(&inflater->stream);
    free(inflater);
}

gi_inflated gi_inflate(gi_inflater *inflater, gi_span *input, gi_span *output)
{
    z_stream *stream = &inflater->stream;
    stream->next_in = input->next;
    stream->avail_in = (uInt)input->size;
    stream->next_out = output->next;
    stream->avail_out = (uInt)output->size;
    const int result = inflate(stream, Z_NO_FLUSH);
    *input = (gi_span){input->next + (input->size - stream->avail_in), stream->avail_in};
    *output = (gi_span){stream->next_out, stream->avail_out};

    if (result == Z_STREAM_END)
        return GI_INFLATED_ALL;
    if (result == Z_OK || result == Z_BUF_ERROR)
        return GI_INFLATED_SOME;
    const bool is_checksum = stream->msg && strcmp(stream->msg, "incorrect data check") == 0;
    return is_checksum ? GI_INFLATED_BAD_CHECKSUM : GI_INFLATED_BAD_DATA;
}
