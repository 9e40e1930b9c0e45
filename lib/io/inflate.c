#include "io/deflate.h"

#include <stdlib.h>
#include <string.h>

#if GI_HAVE_ISAL

#include "base/size.h"
#include "io/bytes.h"

#include <isa-l/igzip_lib.h>

struct gi_inflater {
    struct inflate_state state;
    uint8_t trailer[8]; /* the last bytes consumed: at the end of gzip, its checksum and size */
};

gi_inflater *gi_inflater_create(gi_wrapping wrapping)
{
    gi_inflater *inflater = calloc(1, sizeof *inflater);
    if (inflater) {
        isal_inflate_init(&inflater->state);
        inflater->state.crc_flag = wrapping == GI_WRAPPED_IN_GZIP ? ISAL_GZIP : ISAL_ZLIB;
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
    uint8_t *trailer = inflater->trailer;
    const size_t fresh = gi_min(input->size - state->avail_in, sizeof inflater->trailer);
    memmove(trailer, trailer + fresh, sizeof inflater->trailer - fresh);
    memcpy(trailer + sizeof inflater->trailer - fresh, state->next_in - fresh, fresh);
    *input = (gi_span){state->next_in, state->avail_in};
    *output = (gi_span){state->next_out, state->avail_out};

    if (result == ISAL_INCORRECT_CHECKSUM)
        return state->crc_flag == ISAL_GZIP && gi_load_little(trailer, 4) == state->crc
                   ? GI_INFLATED_BAD_LENGTH
                   : GI_INFLATED_BAD_CHECKSUM;
    if (result != ISAL_DECOMP_OK)
        return GI_INFLATED_BAD_DATA;
    return state->block_state == ISAL_BLOCK_FINISH ? GI_INFLATED_ALL : GI_INFLATED_SOME;
}

bool gi_inflater_has_all_data(const gi_inflater *inflater)
{
    return inflater->state.block_state == ISAL_CHECKSUM_CHECK;
}

#else

#include <zlib.h>

/* Bits of a stream's data_type. */
enum {
    IN_LAST_BLOCK = 64,
    AFTER_BLOCK = 128,
};

struct gi_inflater {
    z_stream stream;
    bool has_all_data;
};

gi_inflater *gi_inflater_create(gi_wrapping wrapping)
{
    gi_inflater *inflater = calloc(1, sizeof *inflater);
    const int window = MAX_WBITS + (wrapping == GI_WRAPPED_IN_GZIP ? 16 : 0);
    if (inflater && inflateInit2(&inflater->stream, window) == Z_OK)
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
    int result = Z_OK;
    do {
        result = inflate(stream, Z_BLOCK);
        inflater->has_all_data |=
            stream->data_type & IN_LAST_BLOCK && stream->data_type & AFTER_BLOCK;
    } while (result == Z_OK && stream->data_type & AFTER_BLOCK);
    *input = (gi_span){stream->next_in, stream->avail_in};
    *output = (gi_span){stream->next_out, stream->avail_out};

    if (result == Z_STREAM_END)
        return GI_INFLATED_ALL;
    if (result == Z_OK || result == Z_BUF_ERROR)
        return GI_INFLATED_SOME;
    if (stream->msg && strcmp(stream->msg, "incorrect length check") == 0)
        return GI_INFLATED_BAD_LENGTH;
    const bool is_checksum = stream->msg && strcmp(stream->msg, "incorrect data check") == 0;
    return is_checksum ? GI_INFLATED_BAD_CHECKSUM : GI_INFLATED_BAD_DATA;
}

bool gi_inflater_has_all_data(const gi_inflater *inflater)
{
    return inflater->has_all_data;
}

#endif
