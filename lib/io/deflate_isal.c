#include "io/deflate.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>

/* A window of four bytes, which sees runs of 8-bit pixels of any channel count. */
enum {
    RUN_WINDOW_BITS = 2,
};

struct gi_deflater {
    struct isal_zstream stream;
    _Alignas(16) uint8_t workspace[ISAL_DEF_LVL1_DEFAULT];
};

struct gi_inflater {
    struct inflate_state state;
};

uint32_t gi_crc32(uint32_t crc, const uint8_t *bytes, size_t size)
{
    return crc32_gzip_refl(crc, bytes, size);
}

uint32_t gi_adler32(uint32_t adler, const uint8_t *bytes, size_t size)
{
    return isal_adler32(adler, bytes, size);
}

gi_deflater *gi_deflater_create(void)
{
    return malloc(sizeof(gi_deflater));
}

void gi_deflater_destroy(gi_deflater *deflater)
{
    free(deflater);
}

size_t gi_deflate_piece(gi_deflater *deflater, gi_search search, const uint8_t *bytes, size_t size,
                        bool is_last, uint8_t *packed)
{
    struct isal_zstream *stream = &deflater->stream;
    isal_deflate_stateless_init(stream);
    stream->level = 1;
    stream->level_buf = deflater->workspace;
    stream->level_buf_size = sizeof deflater->workspace;
    stream->hist_bits = search == GI_SEARCH_RUNS ? RUN_WINDOW_BITS : ISAL_DEF_MAX_HIST_BITS;
    stream->flush = is_last ? NO_FLUSH : FULL_FLUSH;
    stream->end_of_stream = is_last;
    stream->next_in = (uint8_t *)bytes;
    stream->avail_in = (uint32_t)size;
    stream->next_out = packed;
    stream->avail_out = (uint32_t)gi_deflate_bound(size);
    return isal_deflate_stateless(stream) == COMP_OK ? stream->total_out : 0;
}

gi_inflater *gi_inflater_create(void)
{
    gi_inflater *inflater = calloc(1, sizeof *inflater);
    if (inflater) {
        isal_inflate_init(&inflater->state);
        inflater->state.crc_flag = ISAL_ZLIB;
    }
    return inflater;
}

void gi_inflater_destroy(gi_inflater *inflater)
{
    free(inflater);
}

gi_inflated gi_inflate(gi_inflater *inflater, gi_span *input, gi_span *output)
{
    struct inflate_state *state = &inflater->state;
    state->next_in = input->next;
    state->avail_in = (uint32_t)input->size;
    state->next_out = output->next;
    state->avail_out = (uint32_t)output->size;
    const int result = isal_inflate(state);
    *input = (gi_span){state->next_in, state->avail_in};
    *output = (gi_span){state->next_out, state->avail_out};

    if (result == ISAL_INCORRECT_CHECKSUM)
        return GI_INFLATED_BAD_CHECKSUM;
    if (result != ISAL_DECOMP_OK)
        return GI_INFLATED_BAD_DATA;
    return state->block_state == ISAL_BLOCK_FINISH ? GI_INFLATED_ALL : GI_INFLATED_SOME;
}
