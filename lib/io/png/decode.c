/* Reads the pixel stream of the common kinds of PNG, with every check that libpng makes. */
#include "io/png/pixels.h"

#include "base/image.h"
#include "base/size.h"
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
    gi_png_chunks *chunks;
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

/* Fills `output`, unless the stream or its chunks end first. */
static gpuimg_status inflate_into(struct decoder *decoder, gi_span *output, gpuimg_error *error)
{
    while (output->size > 0 && !decoder->stream_ended) {
        if (decoder->input.size == 0) {
            decoder->input = (gi_span){decoder->buffer, INPUT_SIZE};
            GI_TRY(gi_png_read_data(decoder->chunks, decoder->buffer, &decoder->input.size, error));
        }
        const size_t pending = decoder->input.size + output->size;
        const gi_inflated result = gi_inflate(decoder->inflater, &decoder->input, output);
        decoder->stream_ended = result == GI_INFLATED_ALL;
        if (result == GI_INFLATED_BAD_CHECKSUM)
            return GI_BAD_FILE(error, "the PNG is damaged: IDAT: incorrect data check");
        if (result == GI_INFLATED_BAD_DATA)
            return GI_BAD_FILE(error, "the PNG is damaged: IDAT: invalid compressed data");
        if (result == GI_INFLATED_SOME && decoder->input.size + output->size == pending)
            break;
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
        return gi_png_lacks_rows(decoder->chunks, error);
    for (size_t i = 0; i < rows; i += GI_FILTER_LANES)
        GI_TRY(restore_rows(decoder, decoder->band + i * (decoder->row_size + 1),
                            gi_min(GI_FILTER_LANES, rows - i), image, top + i, error));
    return GPUIMG_OK;
}

/* Reads on to the stream's checksum. Like libpng, this forgives some surplus pixels. */
static gpuimg_status finish_stream(struct decoder *decoder, gpuimg_error *error)
{
    const size_t size = decoder->band_rows * decoder->row_size;
    size_t dropped = 0;
    for (gi_span surplus = {0}; surplus.size == 0 && !decoder->stream_ended;) {
        if (dropped > GI_PNG_MAX_SURPLUS)
            return GI_BAD_FILE(error, "the PNG is damaged: too much image data");
        surplus = (gi_span){decoder->band, size};
        GI_TRY(inflate_into(decoder, &surplus, error));
        dropped += size - surplus.size;
    }
    if (dropped > 0 || decoder->input.size > 0)
        gi_defer_warning(&decoder->chunks->deferred,
                         "the PNG has data beyond its last row, which are "
                         "ignored; write it again to repair it");
    if (!decoder->stream_ended)
        gi_png_lacks_checksum(decoder->chunks);
    return GPUIMG_OK;
}

static gpuimg_status decode(struct decoder *decoder, gpuimg_image *image, gpuimg_error *error)
{
    decoder->row_size = gi_row_bytes(&image->layout);
    decoder->band_rows = gi_round_up(gi_divide_up(BAND_SIZE, decoder->row_size), GI_FILTER_LANES);
    decoder->band = calloc(decoder->band_rows, decoder->row_size + 1);
    decoder->line_stride = GI_FILTER_MARGIN + decoder->row_size + GI_FILTER_MARGIN;
    decoder->lines = calloc(GI_FILTER_LANES + 1, decoder->line_stride);
    decoder->inflater = gi_inflater_create(GI_WRAPPED_IN_ZLIB);
    if (!decoder->band || !decoder->lines || !decoder->inflater)
        return GI_NO_MEMORY(error);

    for (size_t top = 0; top < image->layout.height; top += decoder->band_rows)
        GI_TRY(read_band(decoder, image, top, error));
    return finish_stream(decoder, error);
}

gpuimg_status gi_png_read_pixels(gi_png_chunks *chunks, gpuimg_image *image, gpuimg_error *error)
{
    struct decoder *decoder = calloc(1, sizeof *decoder);
    if (!decoder)
        return GI_NO_MEMORY(error);
    decoder->chunks = chunks;
    const gpuimg_status status = decode(decoder, image, error);
    gi_inflater_destroy(decoder->inflater);
    free(decoder->lines);
    free(decoder->band);
    free(decoder);
    return status;
}
