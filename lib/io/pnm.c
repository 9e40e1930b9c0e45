/* The netpbm family: PBM, PGM and PPM, plain and raw, PAM and PFM. */
#include "base/image.h"
#include "base/number.h"
#include "base/size.h"
#include "io/bytes.h"
#include "io/formats.h"
#include "io/raster.h"
#include "io/text.h"

#include <stdio.h>
#include <string.h>

enum {
    WORD_SIZE = 48,
};

struct header {
    gi_source *source;
    gpuimg_layout layout;
    gi_raster raster;
    bool is_plain;
    bool saw_crlf, saw_lone_cr;
};

/* Stops at the line's end, and leaves it. */
static void skip_line(gi_source *source)
{
    for (int c; (c = gi_source_at(source, 0)) != GI_END && c != '\n' && c != '\r';)
        gi_source_consume(source, 1);
}

static void skip_space(struct header *header)
{
    gi_source *source = header->source;
    for (int c; (c = gi_source_at(source, 0)) == '#' || gi_is_space(c);) {
        gi_source_consume(source, 1);
        if (c == '#')
            skip_line(source);
        else if (c == '\r' && gi_source_at(source, 0) == '\n')
            header->saw_crlf = true;
        else if (c == '\r')
            header->saw_lone_cr = true;
    }
}

void gi_pnm_skip_space(gi_source *source)
{
    skip_space(&(struct header){.source = source});
}

static bool ends_word(int c)
{
    return c == GI_END || c == '#' || gi_is_space(c);
}

/* Takes the rest of a word, fit for quoting in a message. */
static void take_word(gi_source *source, char word[WORD_SIZE])
{
    size_t length = 0;
    while (length + 1 < WORD_SIZE && !ends_word(gi_source_at(source, 0))) {
        const int c = gi_source_get(source);
        word[length++] = (char)(c > ' ' && c <= '~' ? c : '?');
    }
    word[length] = '\0';
}

static gpuimg_status read_word(struct header *header, char word[WORD_SIZE], gpuimg_error *error)
{
    skip_space(header);
    take_word(header->source, word);
    return gi_source_at(header->source, 0) == GI_END ? GI_TRUNCATED(error, "header") : GPUIMG_OK;
}

static gpuimg_status read_field(struct header *header, const char *name, size_t maximum,
                                size_t *value, gpuimg_error *error)
{
    char word[WORD_SIZE];
    GI_TRY(read_word(header, word, error));
    *value = 0;
    const char *digit = word;
    for (; gi_is_digit(*digit); digit++)
        if (!gi_checked_mul(*value, 10, value) || !gi_checked_add(*value, *digit - '0', value))
            break;
    if (*digit || *value == 0)
        return GI_BAD_FILE(error, "the header's %s is \"%s\"; it must be a positive whole number",
                           name, word);
    if (*value > maximum)
        return GI_BAD_FILE(error, "the header's %s is %s; at most %zu is supported", name, word,
                           maximum);
    return GPUIMG_OK;
}

static gi_raster integer_raster(gpuimg_type type)
{
    return (gi_raster){.encoding = {GI_UNSIGNED, type == GPUIMG_U8 ? 8 : 16, .big_endian = true}};
}

static const gi_raster bit_raster = {.encoding = {GI_UNSIGNED, 1, true}, .inverted = true};

static gpuimg_status read_maxval(struct header *header, gpuimg_error *error)
{
    size_t maxval = 0;
    GI_TRY(read_field(header, "maxval", UINT16_MAX, &maxval, error));
    header->layout.maxval = (unsigned)maxval;
    header->layout.type = maxval > UINT8_MAX ? GPUIMG_U16 : GPUIMG_U8;
    header->raster = integer_raster(header->layout.type);
    return GPUIMG_OK;
}

/* Only the sign is used: programs disagree on what the magnitude means. */
static gpuimg_status read_pfm_scale(struct header *header, gpuimg_error *error)
{
    char word[WORD_SIZE];
    GI_TRY(read_word(header, word, error));
    double scale = 0;
    const char *end = gi_parse_number(word, &scale);
    if (!end || *end || scale == 0)
        return GI_BAD_FILE(error, "the header's scale is \"%s\"; it must be a nonzero number",
                           word);
    header->layout.type = GPUIMG_F32;
    header->raster = (gi_raster){.encoding = {GI_FLOAT, 32, scale > 0}, .bottom_up = true};
    return GPUIMG_OK;
}

static gpuimg_status read_pam_field(struct header *header, const char *key, gpuimg_error *error)
{
    if (strcmp(key, "WIDTH") == 0)
        return read_field(header, "width", SIZE_MAX, &header->layout.width, error);
    if (strcmp(key, "HEIGHT") == 0)
        return read_field(header, "height", SIZE_MAX, &header->layout.height, error);
    if (strcmp(key, "MAXVAL") == 0)
        return read_maxval(header, error);
    if (strcmp(key, "DEPTH") == 0) {
        size_t depth = 0;
        GI_TRY(read_field(header, "depth", 4, &depth, error));
        header->layout.channels = (unsigned)depth;
        return GPUIMG_OK;
    }
    if (strcmp(key, "TUPLTYPE") != 0)
        return GI_BAD_FILE(error, "the PAM header has an unknown field \"%s\"", key);

    /* The depth tells the channels, except that four inks would pass for RGB and alpha. */
    while (gi_source_at(header->source, 0) == ' ')
        gi_source_consume(header->source, 1);
    char type[WORD_SIZE];
    take_word(header->source, type);
    if (strcmp(type, "CMYK") == 0)
        return GI_BAD_FILE(error, "CMYK is not supported in PAM files; convert it to RGB first");
    skip_line(header->source);
    return GPUIMG_OK;
}

static gpuimg_status read_pam_header(struct header *header, gpuimg_error *error)
{
    char key[WORD_SIZE];
    for (;;) {
        GI_TRY(read_word(header, key, error));
        if (strcmp(key, "ENDHDR") == 0)
            break;
        GI_TRY(read_pam_field(header, key, error));
    }
    const gpuimg_layout *layout = &header->layout;
    if (!layout->width || !layout->height || !layout->channels || !layout->maxval)
        return GI_BAD_FILE(error, "the PAM header lacks one of WIDTH, HEIGHT, DEPTH and MAXVAL");
    return GPUIMG_OK;
}

static gpuimg_status read_header(struct header *header, gpuimg_error *error)
{
    gi_source_consume(header->source, gi_text_lead(header->source) + 1);
    const int kind = gi_source_get(header->source);
    if (kind == '7')
        return read_pam_header(header, error);

    header->is_plain = kind >= '1' && kind <= '3';
    header->layout.channels = kind == '3' || kind == '6' || kind == 'F' ? 3 : 1;
    GI_TRY(read_field(header, "width", SIZE_MAX, &header->layout.width, error));
    GI_TRY(read_field(header, "height", SIZE_MAX, &header->layout.height, error));
    if (kind == 'f' || kind == 'F')
        return read_pfm_scale(header, error);
    if (kind != '1' && kind != '4')
        return read_maxval(header, error);
    header->raster = bit_raster;
    gi_encoding_choose_type(bit_raster.encoding, false, &header->layout);
    return GPUIMG_OK;
}

/*
 * One white-space character ends a raw header, and the first pixel may look like another. So an LF
 * after a CR is judged by the header's other line ends or, failing those, by the file's size.
 */
static void skip_header_end(const struct header *header)
{
    gi_source *source = header->source;
    if (gi_source_at(source, 0) == '#')
        skip_line(source);
    if (gi_source_get(source) != '\r' || header->saw_lone_cr || gi_source_at(source, 0) != '\n')
        return;
    const gpuimg_layout *layout = &header->layout;
    const size_t row = gi_encoded_size(header->raster.encoding, layout->width * layout->channels);
    if (header->saw_crlf || gi_source_remaining(source) != row * layout->height)
        gi_source_consume(source, 1);
}

static gpuimg_status sample_too_large(const gpuimg_layout *layout, size_t y, gpuimg_error *error)
{
    return GI_BAD_FILE(error, "row %zu has a sample above the maxval of %u; correct the header", y,
                       layout->maxval);
}

static gpuimg_status bad_plain_sample(struct header *header, size_t y, gpuimg_error *error)
{
    char word[WORD_SIZE];
    take_word(header->source, word);
    if (!*word)
        return GI_BAD_FILE(error, "the file is truncated: it ends in row %zu of %zu", y,
                           header->layout.height);
    return GI_BAD_FILE(error, "row %zu has \"%s\" among its samples; only %s may stand there", y,
                       word, header->raster.inverted ? "0 and 1" : "whole numbers and spaces");
}

/* `y` counts from 1, for messages. */
static gpuimg_status read_plain_sample(struct header *header, size_t y, unsigned *value,
                                       gpuimg_error *error)
{
    gi_source *source = header->source;
    skip_space(header);
    int c = gi_source_at(source, 0);
    if (header->raster.inverted) {
        if (c != '0' && c != '1')
            return bad_plain_sample(header, y, error);
        *value = gi_source_get(source) == '0';
        return GPUIMG_OK;
    }
    size_t length = 0;
    for (*value = 0; gi_is_digit(c); c = gi_source_at(source, ++length)) {
        *value = *value * 10 + (unsigned)(c - '0');
        if (*value > header->layout.maxval)
            return sample_too_large(&header->layout, y, error);
    }
    if (length == 0 || !ends_word(c))
        return bad_plain_sample(header, y, error);
    gi_source_consume(source, length);
    return GPUIMG_OK;
}

static gpuimg_status read_plain(struct header *header, gpuimg_image *image, gpuimg_error *error)
{
    const gpuimg_layout *layout = &header->layout;
    const size_t samples = layout->width * layout->channels;
    if (gi_source_remaining(header->source) / layout->height < samples)
        return GI_TOO_SHORT(error, layout);
    GI_TRY(gpuimg_image_alloc(layout, image, error));
    for (size_t y = 0; y < layout->height; y++) {
        void *row = gi_row(image, y);
        for (size_t i = 0; i < samples; i++) {
            unsigned value = 0;
            GI_TRY(read_plain_sample(header, y + 1, &value, error));
            if (layout->type == GPUIMG_U8)
                ((uint8_t *)row)[i] = (uint8_t)value;
            else
                ((uint16_t *)row)[i] = (uint16_t)value;
        }
    }
    return GPUIMG_OK;
}

static unsigned largest_sample(gpuimg_type type, const void *row, size_t count)
{
    uint8_t narrow = 0;
    uint16_t wide = 0;
    if (type == GPUIMG_U8)
        for (const uint8_t *sample = row; count--; sample++)
            narrow = *sample > narrow ? *sample : narrow;
    else
        for (const uint16_t *sample = row; count--; sample++)
            wide = *sample > wide ? *sample : wide;
    return narrow | wide;
}

static gpuimg_status check_maxval(const gpuimg_image *image, gpuimg_error *error)
{
    const gpuimg_layout *layout = &image->layout;
    if (layout->maxval == 0 || layout->maxval == UINT8_MAX || layout->maxval == UINT16_MAX)
        return GPUIMG_OK;
    const size_t samples = layout->width * layout->channels;
    for (size_t y = 0; y < layout->height; y++)
        if (largest_sample(layout->type, gi_row(image, y), samples) > layout->maxval)
            return sample_too_large(layout, y + 1, error);
    return GPUIMG_OK;
}

gpuimg_status gi_pnm_read(gpuimg_reader *reader, gpuimg_image *image, gpuimg_error *error)
{
    struct header header = {.source = &reader->source};
    GI_TRY(read_header(&header, error));
    GI_TRY(gi_reader_check_limits(reader, &header.layout, error));
    if (header.is_plain)
        return read_plain(&header, image, error);
    reader->may_be_mangled = header.saw_crlf;
    skip_header_end(&header);
    GI_TRY(gi_raster_read(header.source, header.raster, &header.layout, image, error));
    return check_maxval(image, error);
}

static gpuimg_status write_image(const gpuimg_writer *writer, const char *header, gi_raster raster,
                                 const gpuimg_image *image, gpuimg_error *error)
{
    GI_TRY(gi_write_all(writer->output.fd, header, strlen(header), error));
    return gi_raster_write(writer->output.fd, raster, image, error);
}

gpuimg_status gi_pbm_write(gpuimg_writer *writer, const gpuimg_image *image, gpuimg_error *error)
{
    char header[64];
    snprintf(header, sizeof header, "P4\n%zu %zu\n", image->layout.width, image->layout.height);
    return write_image(writer, header, bit_raster, image, error);
}

gpuimg_status gi_pnm_write(gpuimg_writer *writer, const gpuimg_image *image, gpuimg_error *error)
{
    const gpuimg_layout *layout = &image->layout;
    char header[64];
    snprintf(header, sizeof header, "P%c\n%zu %zu\n%u\n", layout->channels == 1 ? '5' : '6',
             layout->width, layout->height, layout->maxval);
    return write_image(writer, header, integer_raster(layout->type), image, error);
}

gpuimg_status gi_pam_write(gpuimg_writer *writer, const gpuimg_image *image, gpuimg_error *error)
{
    const gpuimg_layout *layout = &image->layout;
    const char *grey = layout->maxval == 1 ? "BLACKANDWHITE" : "GRAYSCALE";
    char header[160];
    snprintf(header, sizeof header,
             "P7\nWIDTH %zu\nHEIGHT %zu\nDEPTH %u\nMAXVAL %u\nTUPLTYPE %s%s\nENDHDR\n",
             layout->width, layout->height, layout->channels, layout->maxval,
             gi_colours(layout) == 1 ? grey : "RGB", gi_has_alpha(layout) ? "_ALPHA" : "");
    return write_image(writer, header, integer_raster(layout->type), image, error);
}

gpuimg_status gi_pfm_write(gpuimg_writer *writer, const gpuimg_image *image, gpuimg_error *error)
{
    const gpuimg_layout *layout = &image->layout;
    const gi_raster raster = {.encoding = {GI_FLOAT, 32, .big_endian = false}, .bottom_up = true};
    char header[64];
    snprintf(header, sizeof header, "P%c\n%zu %zu\n-1.0\n", layout->channels == 1 ? 'f' : 'F',
             layout->width, layout->height);
    return write_image(writer, header, raster, image, error);
}
