/* The search for the smallest file. libdeflate does it faster than zlib, and goes further. */
#include "io/deflate.h"

#define ZLIB_CONST
#include <zlib.h>

#if GI_HAVE_LIBDEFLATE

#include <libdeflate.h>
#include <string.h>

/* What inflate says in `data_type`. */
enum {
    UNUSED_BITS = 63,
    IN_LAST_BLOCK = 64,
    BETWEEN_BLOCKS = 128,
};

/* Finds the bits at which a stream's last block begins and ends. */
static bool find_last_block(const uint8_t *packed, size_t size, size_t *start, size_t *end)
{
    z_stream stream = {.next_in = packed, .avail_in = (uInt)size};
    int result = inflateInit2(&stream, -MAX_WBITS);
    for (*start = *end = 0; result == Z_OK && *end == 0;) {
        uint8_t discarded[32 << 10];
        stream.next_out = discarded;
        stream.avail_out = sizeof discarded;
        result = inflate(&stream, Z_BLOCK);
        if (stream.data_type & BETWEEN_BLOCKS)
            *(stream.data_type & IN_LAST_BLOCK ? end : start) =
                8 * stream.total_in - (stream.data_type & UNUSED_BITS);
    }
    inflateEnd(&stream);
    return result == Z_OK;
}

/* libdeflate always ends its stream. Unmarks the last block, and pads with an empty stored one. */
static size_t leave_open(uint8_t *packed, size_t size)
{
    size_t start = 0;
    size_t end = 0;
    if (!find_last_block(packed, size, &start, &end))
        return 0;
    static const uint8_t no_length[4] = {0, 0, 0xff, 0xff};
    packed[start / 8] &= (uint8_t) ~(1U << start % 8);
    packed[end / 8] = end % 8 ? packed[end / 8] & ((1U << end % 8) - 1) : 0;
    packed[end / 8 + 1] = 0;
    const size_t aligned = (end + 3 + 7) / 8;
    memcpy(packed + aligned, no_length, sizeof no_length);
    return aligned + sizeof no_length;
}

size_t gi_deflate_thoroughly(unsigned level, const uint8_t *bytes, size_t size, bool is_last,
                             uint8_t *packed)
{
    static const int efforts[GI_HIGHEST_LEVEL + 1] = {7, 7, 7, 4, 6, 7, 8, 10, 11, 12};
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(efforts[level]);
    if (!compressor)
        return 0;
    const size_t packed_size =
        libdeflate_deflate_compress(compressor, bytes, size, packed, gi_deflate_bound(size) - 8);
    libdeflate_free_compressor(compressor);
    return is_last || packed_size == 0 ? packed_size : leave_open(packed, packed_size);
}

#else

size_t gi_deflate_thoroughly(unsigned level, const uint8_t *bytes, size_t size, bool is_last,
                             uint8_t *packed)
{
    static const int efforts[GI_HIGHEST_LEVEL + 1] = {6, 6, 6, 4, 5, 6, 7, 8, 9, 9};
    return gi_deflate_by_zlib(efforts[level], Z_FILTERED, bytes, size, is_last, packed);
}

#endif
