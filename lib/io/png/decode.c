/* Reads the pixel stream of the common kinds of PNG, with every check that libpng makes. */
#include "io/png/pixels.h"

#include "base/image.h"
#include "base/size.h"
#include "io/bytes.h"
#include "io/deflate.h"
#include "io/png/filter.h"

#include <stdlib.h>
#include <string.h>

/* The inflater has a cost per call, so it gets more at a time than the usual chunk or row. */
enum {
    INPUT_SIZE = 64 << 10,
    BAND_SIZE = 128 << 10,
};

struct decoder {
    gi_source *source;
    char chunk[5];     /* the name of the chunk being read */
    size_t chunk_left; /* its data that is still unread */
    uint32_t crc;

    gi_inflater *inflater;
    gi_span input;
    bool stream_ended;

    size_t row_size;
    size_t band_rows;
    uint8_t *band; /* rows as inflated, each after its filter's byte */
    size_t line_stride;
    uint8_t *lines; /* the last row restored and the next sixteen, with their margins */
    uint8_t buffer[INPUT_SIZE];
};

static bool in_chunk(const struct decoder *decoder, const char *name)
{
    return strcmp(decoder->chunk, name) == 0;
}

static gpuimg_status begin_chunk(struct decoder *decoder, const uint8_t *header,
                                 gpuimg_error *error)
{
    decoder->chunk_left = gi_load_big(header, 4);
    decoder->crc = gi_crc32(0, header + 4, 4);
    memcpy(decoder->chunk, header + 4, 4);
    const char *letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    if (decoder->chunk_left > INT32_MAX || strspn(decoder->chunk, letters) != 4)
        return GI_BAD_FILE(error, "the PNG is damaged: a chunk has an invalid header");
    return GPUIMG_OK;
}

static gpuimg_status read_chunk_data(struct decoder *decoder, uint8_t *bytes, size_t size,
                                     gpuimg_error *error)
{
    if (!gi_source_read(decoder->source, bytes, size))
        return GI_TRUNCATED(error, "chunks");
    decoder->crc = gi_crc32(decoder->crc, bytes, size);
    decoder->chunk_left -= size;
    return GPUIMG_OK;
}

/* Passes over the rest of the chunk, and checks it. */
static gpuimg_status end_chunk(struct decoder *decoder, gpuimg_error *error)
{
    uint8_t bytes[4096];
    while (decoder->chunk_left > 0)
        GI_TRY(read_chunk_data(decoder, bytes, gi_min(sizeof bytes, decoder->chunk_left), error));
    if (!gi_source_read(decoder->source, bytes, GI_PNG_CRC))
        return GI_TRUNCATED(error, "chunks");
    if (gi_load_big(bytes, GI_PNG_CRC) != decoder->crc)
        return GI_BAD_FILE(error, "the PNG is damaged: %s: CRC error", decoder->chunk);
    return GPUIMG_OK;
}

static gpuimg_status next_chunk(struct decoder *decoder, gpuimg_error *error)
{
    GI_TRY(end_chunk(decoder, error));
    uint8_t header[GI_PNG_CHUNK_HEADER];
    if (!gi_source_read(decoder->source, header, sizeof header))
        return GI_TRUNCATED(error, "chunks");
    return begin_chunk(decoder, header, error);
}

/* Leaves the input empty only when the IDAT chunks are over. */
static gpuimg_status refill_input(struct decoder *decoder, gpuimg_error *error)
{
    size_t filled = 0;
    while (filled < INPUT_SIZE && in_chunk(decoder, "IDAT")) {
        const size_t size = gi_min(INPUT_SIZE - filled, decoder->chunk_left);
        GI_TRY(read_chunk_data(decoder, decoder->buffer + filled, size, error));
        filled += size;
        if (decoder->chunk_left == 0)
            GI_TRY(next_chunk(decoder, error));
    }
    decoder->input = (gi_span){decoder->buffer, filled};
    return GPUIMG_OK;
}

/* Fills `output`, unless the stream ends first. */
static gpuimg_status inflate_into(struct decoder *decoder, gi_span *output, gpuimg_error *error)
{
    while (output->size > 0 && !decoder->stream_ended) {
        if (decoder->input.size == 0)
            GI_TRY(refill_input(decoder, error));
        const size_t pending = decoder->input.size + output->size;
        const gi_inflated result = gi_inflate(decoder->inflater, &decoder->input, output);
        decoder->stream_ended = result == GI_INFLATED_ALL;
        if (result == GI_INFLATED_BAD_CHECKSUM)
            return GI_BAD_FILE(error, "the PNG is damaged: IDAT: incorrect data check");
        if (result == GI_INFLATED_BAD_DATA)
            return GI_BAD_FILE(error, "the PNG is damaged: IDAT: invalid compressed data");
        if (result == GI_INFLATED_SOME && decoder->input.size + output->size == pending)
            return GI_BAD_FILE(error, "the PNG is damaged: not enough image data");
    }
    return GPUIMG_OK;
}

static uint8_t *line(const struct decoder *decoder, size_t index)
{
    return decoder->lines + index * decoder->line_stride + GI_FILTER_MARGIN;
}

/* Restores up to sixteen rows of the band as the image's rows from `top` on. */
static gpuimg_status restore_rows(const struct decoder *decoder, const uint8_t *filtered,
                                  size_t rows, gpuimg_image *image, size_t top, gpuimg_error *error)
{
    const gpuimg_layout *layout = &image->layout;
    const size_t size = decoder->row_size;
    uint8_t filters[GI_FILTER_LANES] = {0};
    for (size_t i = 0; i < rows; i++, filtered += size + 1) {
        filters[i] = filtered[0];
        if (filters[i] > GI_FILTER_PAETH)
            return GI_BAD_FILE(error, "the PNG is damaged: row %zu has no valid filter", top + i);
        memcpy(line(decoder, i + 1), filtered + 1, size);
    }
    gi_unfilter_rows(filters, line(decoder, 1), decoder->line_stride, size, gi_pixel_bytes(layout));
    for (size_t i = 0; i < rows; i++)
        gi_decode_samples(gi_png_encoding(layout), line(decoder, i + 1),
                          layout->width * layout->channels, layout->type, gi_row(image, top + i));
    memcpy(line(decoder, 0), line(decoder, rows), size);
    return GPUIMG_OK;
}

static gpuimg_status read_band(struct decoder *decoder, gpuimg_image *image, size_t top,
                               gpuimg_error *error)
{
    const size_t rows = gi_min(decoder->band_rows, image->layout.height - top);
    gi_span output = {decoder->band, rows * (decoder->row_size + 1)};
    GI_TRY(inflate_into(decoder, &output, error));
    if (output.size > 0)
        return GI_BAD_FILE(error, "the PNG is damaged: not enough image data");
    for (size_t i = 0; i < rows; i += GI_FILTER_LANES)
        GI_TRY(restore_rows(decoder, decoder->band + i * (decoder->row_size + 1),
                            gi_min(GI_FILTER_LANES, rows - i), image, top + i, error));
    return GPUIMG_OK;
}

/* Like libpng, this forgives some surplus pixels, and passes over the chunks that it may ignore. */
static gpuimg_status read_to_end(struct decoder *decoder, gpuimg_error *error)
{
    const size_t size = decoder->band_rows * decoder->row_size;
    for (size_t dropped = 0; !decoder->stream_ended; dropped += size) {
        if (dropped > GI_PNG_MOST_SURPLUS)
            return GI_BAD_FILE(error, "the PNG is damaged: too much image data");
        gi_span surplus = {decoder->band, size};
        GI_TRY(inflate_into(decoder, &surplus, error));
    }
    while (!in_chunk(decoder, "IEND")) {
        const bool is_critical = decoder->chunk[0] <= 'Z';
        if (is_critical && !in_chunk(decoder, "IDAT") && !in_chunk(decoder, "PLTE"))
            return GI_BAD_FILE(error, "the PNG is damaged: %s: out of place", decoder->chunk);
        GI_TRY(next_chunk(decoder, error));
    }
    return end_chunk(decoder, error);
}

static gpuimg_status decode(struct decoder *decoder, const uint8_t *header, gpuimg_image *image,
                            gpuimg_error *error)
{
    decoder->row_size = gi_row_bytes(&image->layout);
    decoder->band_rows = gi_round_up(gi_divide_up(BAND_SIZE, decoder->row_size), GI_FILTER_LANES);
    decoder->band = calloc(decoder->band_rows, decoder->row_size + 1);
    decoder->line_stride = GI_FILTER_MARGIN + decoder->row_size + GI_FILTER_MARGIN;
    decoder->lines = calloc(GI_FILTER_LANES + 1, decoder->line_stride);
    decoder->inflater = gi_inflater_create(GI_WRAPPED_IN_ZLIB);
    if (!decoder->band || !decoder->lines || !decoder->inflater)
        return GI_NO_MEMORY(error);

    GI_TRY(begin_chunk(decoder, header, error));
    for (size_t top = 0; top < image->layout.height; top += decoder->band_rows)
        GI_TRY(read_band(decoder, image, top, error));
    return read_to_end(decoder, error);
}

gpuimg_status gi_png_read_pixels(gi_source *source, const uint8_t header[GI_PNG_CHUNK_HEADER],
                                 gpuimg_image *image, gpuimg_error *error)
{
    struct decoder *decoder = calloc(1, sizeof *decoder);
    if (!decoder)
        return GI_NO_MEMORY(error);
    decoder->source = source;
    const gpuimg_status status = decode(decoder, header, image, error);
    gi_inflater_destroy(decoder->inflater);
    free(decoder->lines);
    free(decoder->band);
    free(decoder);
    return status;
}
