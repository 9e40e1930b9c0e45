/* Deflate and its checksums, from ISA-L and libdeflate where the build has them, else from zlib. */
#ifndef GI_IO_DEFLATE_H
#define GI_IO_DEFLATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Sizes here stay below 2^31. A CRC starts from 0, and an Adler-32 from 1. */
uint32_t gi_crc32(uint32_t crc, const uint8_t *bytes, size_t size);
uint32_t gi_adler32(uint32_t adler, const uint8_t *bytes, size_t size);

/* What the compressor looks for. */
typedef enum gi_search {
    GI_SEARCH_RUNS,     /* only what it has just seen, which costs the fewest bits to point at */
    GI_SEARCH_REPEATS,  /* anything in the last 32 KiB */
    GI_SEARCH_THOROUGH, /* the best of many such repeats, as libpng does: several times slower */
} gi_search;

#define GI_HIGHEST_LEVEL 9

typedef struct gi_method {
    gi_search search;
    unsigned level; /* of compression, as in gpuimg_write_params: from 1 */
} gi_method;

typedef struct gi_deflater gi_deflater;

/* NULL if memory runs out. */
gi_deflater *gi_deflater_create(void);
void gi_deflater_destroy(gi_deflater *deflater);

static inline size_t gi_deflate_bound(size_t size)
{
    return size + size / 8 + 1024;
}

/*
 * Compresses bytes into bare blocks that refer to nothing before them and end on a whole byte, so
 * that pieces can be joined. `packed` has space for the bound. Returns their size, or 0 on failure.
 */
size_t gi_deflate_piece(gi_deflater *deflater, gi_method method, const uint8_t *bytes, size_t size,
                        bool is_last, uint8_t *packed);

typedef struct gi_span {
    uint8_t *next;
    size_t size;
} gi_span;

typedef enum gi_inflated {
    GI_INFLATED_SOME, /* the input is used up, or the output is full */
    GI_INFLATED_ALL,  /* the stream has ended, and its checksum is right */
    GI_INFLATED_BAD_DATA,
    GI_INFLATED_BAD_CHECKSUM,
    GI_INFLATED_BAD_LENGTH, /* a gzip stream has ended with the right checksum, but a wrong size */
} gi_inflated;

typedef enum gi_wrapping {
    GI_WRAPPED_IN_ZLIB,
    GI_WRAPPED_IN_GZIP,
} gi_wrapping;

/* Decompresses one stream. */
typedef struct gi_inflater gi_inflater;

gi_inflater *gi_inflater_create(gi_wrapping wrapping);
void gi_inflater_destroy(gi_inflater *inflater);

/* Advances both spans. */
gi_inflated gi_inflate(gi_inflater *inflater, gi_span *input, gi_span *output);

/* Whether the last block has ended, so that at most the checksum is still to come. */
bool gi_inflater_has_all_data(const gi_inflater *inflater);

#endif
