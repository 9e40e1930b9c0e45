#include "io/deflate.h"

#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>

#if GI_HAVE_LIBDEFLATE
#include <libdeflate.h>
#endif

enum {
    ZLIB_QUICK_LEVEL = 4, /* the lowest that weighs one match against the next */
    ZLIB_MEMORY_LEVEL = 8,
};

static size_t deflate_by_zlib(int effort, int strategy, const uint8_t *bytes, size_t size,
                              bool is_last, uint8_t *packed)
{
    z_stream stream = {.next_in = bytes, .avail_in = (uInt)size};
    if (deflateInit2(&stream, effort, Z_DEFLATED, -MAX_WBITS, ZLIB_MEMORY_LEVEL, strategy) != Z_OK)
        return 0;
    stream.next_out = packed;
    stream.avail_out = (uInt)gi_deflate_bound(size);
    const int result = deflate(&stream, is_last ? Z_FINISH : Z_SYNC_FLUSH);
    const bool whole = result == (is_last ? Z_STREAM_END : Z_OK) && stream.avail_out > 0;
    const size_t packed_size = whole ? stream.total_out : 0;
    deflateEnd(&stream);
    return packed_size;
}

/* Level 1 asks for this only where repeats abound, and so gets more effort than level 3. */
static size_t deflate_thoroughly(unsigned level, const uint8_t *bytes, size_t size, bool is_last,
                                 uint8_t *packed)
{
#if GI_HAVE_LIBDEFLATE
    /* libdeflate is faster than zlib and goes further, but it always ends the stream. */
    if (is_last) {
        static const int efforts[GI_HIGHEST_LEVEL + 1] = {7, 7, 7, 4, 6, 7, 8, 10, 11, 12};
        struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(efforts[level]);
        if (!compressor)
            return 0;
        size = libdeflate_deflate_compress(compressor, bytes, size, packed, gi_deflate_bound(size));
        libdeflate_free_compressor(compressor);
        return size;
    }
#endif
    static const int efforts[GI_HIGHEST_LEVEL + 1] = {6, 6, 6, 4, 5, 6, 7, 8, 9, 9};
    return deflate_by_zlib(efforts[level], Z_FILTERED, bytes, size, is_last, packed);
}

#if GI_HAVE_ISAL

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

/* A window of four bytes, which sees runs of 8-bit pixels of any channel count. */
enum {
    RUN_WINDOW_BITS = 2,
};

enum {
    OPENING_BYTES = 16,
};

struct gi_deflater {
    struct isal_zstream stream;
    _Alignas(16) uint8_t workspace[ISAL_DEF_LVL1_DEFAULT];
};

uint32_t gi_crc32(uint32_t crc, const uint8_t *bytes, size_t size)
{
    return crc32_gzip_refl(crc, bytes, size);
}

uint32_t gi_adler32(uint32_t adler, const uint8_t *bytes, size_t size)
{
    return isal_adler32(adler, bytes, size);
}

/*
 * When ISA-L's main loop meets the first byte of a stream, it hashes the stream's address in place
 * of the data, and its output then differs from run to run. An opening too short for that loop is
 * therefore flushed on its own.
 */
static size_t deflate_by_isal(gi_deflater *deflater, gi_search search, const uint8_t *bytes,
                              size_t size, bool is_last, uint8_t *packed)
{
    struct isal_zstream *stream = &deflater->stream;
    isal_deflate_init(stream);
    stream->level = 1;
    stream->level_buf = deflater->workspace;
    stream->level_buf_size = sizeof deflater->workspace;
    stream->hist_bits = search == GI_SEARCH_RUNS ? RUN_WINDOW_BITS : ISAL_DEF_MAX_HIST_BITS;
    stream->next_in = (uint8_t *)bytes;
    stream->next_out = packed;
    stream->avail_out = (uint32_t)gi_deflate_bound(size);
    if (size > OPENING_BYTES) {
        stream->avail_in = OPENING_BYTES;
        stream->flush = SYNC_FLUSH;
        if (isal_deflate(stream) != COMP_OK)
            return 0;
    }
    stream->avail_in = (uint32_t)size - stream->total_in;
    stream->flush = is_last ? NO_FLUSH : SYNC_FLUSH;
    stream->end_of_stream = is_last;
    return isal_deflate(stream) == COMP_OK && stream->avail_out > 0 ? stream->total_out : 0;
}

#else

struct gi_deflater {
    char unused; /* zlib allocates its own workspace */
};

uint32_t gi_crc32(uint32_t crc, const uint8_t *bytes, size_t size)
{
    return (uint32_t)crc32(crc, bytes, (uInt)size);
}

uint32_t gi_adler32(uint32_t adler, const uint8_t *bytes, size_t size)
{
    return (uint32_t)adler32(adler, bytes, (uInt)size);
}

#endif

size_t gi_deflate_piece(gi_deflater *deflater, gi_method method, const uint8_t *bytes, size_t size,
                        bool is_last, uint8_t *packed)
{
    if (method.search == GI_SEARCH_THOROUGH)
        return deflate_thoroughly(method.level, bytes, size, is_last, packed);
#if GI_HAVE_ISAL
    if (method.level == 1)
        return deflate_by_isal(deflater, method.search, bytes, size, is_last, packed);
#endif
    (void)deflater;
    const int strategy = method.search == GI_SEARCH_RUNS ? Z_RLE : Z_FILTERED;
    return deflate_by_zlib(ZLIB_QUICK_LEVEL, strategy, bytes, size, is_last, packed);
}

gi_deflater *gi_deflater_create(void)
{
    return malloc(sizeof(gi_deflater));
}

void gi_deflater_destroy(gi_deflater *deflater)
{
    free(deflater);
}
