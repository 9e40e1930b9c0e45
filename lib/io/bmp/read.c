/*
 * Reading BMP. stb_image is no help here: it misplaces OS/2's palette and some headers' masks, and
 * takes missing bytes and colours from uninitialised memory.
 */
#include "base/image.h"
#include "base/size.h"
#include "io/bmp/header.h"
#include "io/bytes.h"
#include "io/deferred.h"
#include "io/formats.h"

#include <string.h>

/* What follows a count of zero in run-length coding. Higher values count literal pixels. */
enum {
    END_OF_ROW,
    END_OF_BITMAP,
    MOVE,
};

struct decoder {
    gi_source *source;
    gi_bmp_header header;
    size_t size; /* of the file, as far as it has been used */
    gpuimg_image *image;
    gi_deferred_warnings deferred;
    gpuimg_error *error;
};

/* `y` counts rows in the file's order. */
static void *row_of(const struct decoder *decoder, size_t y)
{
    const gi_bmp_header *header = &decoder->header;
    return gi_row(decoder->image, header->is_top_down ? y : header->layout.height - 1 - y);
}

/* Sets `count` pixels from (x, y) on. A run repeats the indices of its one byte. */
static gpuimg_status put_indices(const struct decoder *decoder, const uint8_t *bytes, bool is_run,
                                 size_t x, size_t y, size_t count)
{
    const gi_bmp_header *header = &decoder->header;
    const unsigned bits = header->bits;
    const unsigned channels = header->layout.channels;
    uint8_t *sample = (uint8_t *)row_of(decoder, y) + x * channels;
    for (size_t at = 0; at < count * bits; at += bits) {
        const unsigned index =
            bytes[is_run ? 0 : at / 8] >> (8 - bits - at % 8) & ((1U << bits) - 1);
        if (index >= header->colours)
            return GI_BAD_FILE(decoder->error,
                               "the BMP is damaged: a pixel has colour %u, but the palette has %zu",
                               index, header->colours);
        *sample++ = header->palette[index][0];
        if (channels == 3) {
            *sample++ = header->palette[index][1];
            *sample++ = header->palette[index][2];
        }
    }
    return GPUIMG_OK;
}

/* Repeats the field's bits to fill 16, so that its largest value is white. */
static unsigned widen(uint32_t pixel, gi_bmp_field field)
{
    unsigned value = (pixel >> field.shift << (16 - field.bits)) & UINT16_MAX;
    for (unsigned filled = field.bits; filled < 16; filled *= 2)
        value |= value >> filled;
    return value;
}

static bool has_whole_bytes(const gi_bmp_header *header)
{
    for (unsigned c = 0; c < header->layout.channels; c++)
        if (header->fields[c].bits != 8 || header->fields[c].shift % 8 != 0)
            return false;
    return true;
}

static void put_fields(const gi_bmp_header *header, const uint8_t *bytes, void *row)
{
    const size_t width = header->layout.width;
    const size_t channels = header->layout.channels;
    const size_t step = header->bits / 8;
    for (size_t c = 0; c < channels; c++) {
        const gi_bmp_field field = header->fields[c];
        if (has_whole_bytes(header))
            for (size_t x = 0; x < width; x++)
                ((uint8_t *)row)[x * channels + c] = bytes[x * step + field.shift / 8];
        else if (header->layout.type == GPUIMG_U8)
            for (size_t x = 0; x < width; x++)
                ((uint8_t *)row)[x * channels + c] =
                    (uint8_t)(widen(gi_load_little(bytes + x * step, step), field) >> 8);
        else
            for (size_t x = 0; x < width; x++)
                ((uint16_t *)row)[x * channels + c] =
                    (uint16_t)widen(gi_load_little(bytes + x * step, step), field);
    }
}

/* Without masks, the fourth byte of a pixel is alpha in some files, and zero in the others. */
static void make_opaque_if_blank(const gpuimg_image *image)
{
    const size_t size = gi_row_bytes(&image->layout);
    for (size_t y = 0; y < image->layout.height; y++)
        for (size_t i = 3; i < size; i += 4)
            if (((uint8_t *)gi_row(image, y))[i] != 0)
                return;
    for (size_t y = 0; y < image->layout.height; y++)
        for (size_t i = 3; i < size; i += 4)
            ((uint8_t *)gi_row(image, y))[i] = UINT8_MAX;
}

static size_t padded_row_size(const gi_bmp_header *header)
{
    return gi_divide_up(header->layout.width * header->bits, 32) * 4;
}

static gpuimg_status read_rows(struct decoder *decoder)
{
    const gi_bmp_header *header = &decoder->header;
    const gpuimg_layout *layout = &header->layout;
    const size_t row_size = padded_row_size(header);
    const size_t padding = row_size - gi_divide_up(layout->width * header->bits, 8);
    decoder->size = header->pixel_offset + row_size * layout->height;
    const uint8_t *file = gi_source_peek(decoder->source, decoder->size - padding);
    if (!file)
        return GI_TRUNCATED(decoder->error, "pixels");
    GI_TRY(gpuimg_image_alloc(layout, decoder->image, decoder->error));
    for (size_t y = 0; y < layout->height; y++) {
        const uint8_t *bytes = file + header->pixel_offset + y * row_size;
        if (header->bits <= 8)
            GI_TRY(put_indices(decoder, bytes, false, 0, y, layout->width));
        else
            put_fields(header, bytes, row_of(decoder, y));
    }
    if (header->alpha_may_be_unused)
        make_opaque_if_blank(decoder->image);
    return GPUIMG_OK;
}

/* The next `count` bytes of the file; NULL if there are fewer. */
static const uint8_t *take(struct decoder *decoder, size_t count)
{
    decoder->size += count;
    const uint8_t *file = gi_source_peek(decoder->source, decoder->size);
    return file ? file + decoder->size - count : NULL;
}

/* Some writers code a row's padding too. Without an image, this only checks the place. */
static gpuimg_status put_run(const struct decoder *decoder, const uint8_t *bytes, bool is_run,
                             size_t x, size_t y, size_t count)
{
    const gi_bmp_header *header = &decoder->header;
    const size_t width = header->layout.width;
    if (y >= header->layout.height || (x + count) * header->bits > 8 * padded_row_size(header))
        return GI_BAD_FILE(decoder->error, "the BMP is damaged: a run leaves the picture");
    if (!decoder->image->data || x >= width)
        return GPUIMG_OK;
    return put_indices(decoder, bytes, is_run, x, y, gi_min(count, width - x));
}

static gpuimg_status walk_runs(struct decoder *decoder)
{
    const gi_bmp_header *header = &decoder->header;
    decoder->size = header->pixel_offset;
    size_t x = 0;
    size_t y = 0;
    for (const uint8_t *code; (code = take(decoder, 2));) {
        const bool is_run = code[0] > 0;
        const size_t count = is_run ? code[0] : code[1];
        if (is_run || count > MOVE) {
            const uint8_t *bytes =
                is_run ? code + 1 : take(decoder, gi_divide_up(count * header->bits, 16) * 2);
            if (!bytes)
                break;
            GI_TRY(put_run(decoder, bytes, is_run, x, y, count));
            x += count;
        } else if (count == END_OF_BITMAP) {
            return GPUIMG_OK;
        } else if (count == END_OF_ROW) {
            x = 0;
            y++;
        } else if ((code = take(decoder, 2))) {
            x += code[0];
            y += code[1];
        }
    }
    if (y + (x >= header->layout.width) < header->layout.height)
        return GI_TRUNCATED(decoder->error, "pixels");
    return GPUIMG_OK;
}

/* The runs are checked before memory is taken. Pixels that they skip have the first colour. */
static gpuimg_status read_runs(struct decoder *decoder)
{
    const gpuimg_layout *layout = &decoder->header.layout;
    GI_TRY(walk_runs(decoder));
    GI_TRY(gpuimg_image_alloc(layout, decoder->image, decoder->error));
    for (size_t y = 0; y < layout->height; y++)
        GI_TRY(put_indices(decoder, &(uint8_t){0}, true, 0, y, layout->width));
    return walk_runs(decoder);
}

static gpuimg_status read_metadata(struct decoder *decoder)
{
    const gi_bmp_header *header = &decoder->header;
    GI_TRY(gi_metadata_attach(decoder->image, decoder->error));
    decoder->image->metadata->resolution = header->resolution;
    if (header->profile_size == 0)
        return GPUIMG_OK;
    const size_t end = header->profile_offset + header->profile_size;
    const uint8_t *file = gi_source_peek(decoder->source, end);
    if (!file) {
        gi_defer_warning(&decoder->deferred,
                         "the ICC profile lies beyond the end of the file, so it is "
                         "dropped; check the colours");
        return GPUIMG_OK;
    }
    decoder->size = gi_max(decoder->size, end);
    return gi_metadata_append_profile(decoder->image->metadata, file + header->profile_offset,
                                      header->profile_size, decoder->error);
}

/* Padding may lie between an image and the next of a stream, but the size may also be wrong. */
static void skip_to_end(struct decoder *decoder)
{
    gi_source *source = decoder->source;
    const size_t declared = decoder->header.file_size;
    bool is_whole = gi_source_skip(source, decoder->size);
    if (is_whole && declared > decoder->size)
        is_whole = !gi_source_holds(source, 0, "BM", 2) &&
                   gi_source_skip(source, declared - decoder->size);
    if (!is_whole)
        gi_defer_warning(&decoder->deferred,
                         "the BMP is shorter than its header says, but all its pixels "
                         "are there; write it again to repair it");
}

gpuimg_status gi_bmp_read(gpuimg_reader *reader, gpuimg_image *image, gpuimg_error *error)
{
    struct decoder decoder = {.source = &reader->source, .image = image, .error = error};
    GI_TRY(gi_bmp_read_header(decoder.source, &decoder.header, error));
    GI_TRY(gi_reader_check_limits(reader, &decoder.header.layout, error));
    GI_TRY(decoder.header.is_run_length_coded ? read_runs(&decoder) : read_rows(&decoder));
    GI_TRY(read_metadata(&decoder));
    skip_to_end(&decoder);
    gi_emit_deferred(&decoder.deferred, &reader->params.warnings);
    return GPUIMG_OK;
}
