/*
 * JPEG. stb codes the pixels and ignores the rest, so the segments are walked here: for the
 * metadata, for the size before anything is allocated, and to find where the image ends.
 */
#include "io/jpeg.h"
#include "base/image.h"
#include "base/size.h"
#include "io/bytes.h"
#include "io/exif.h"
#include "io/formats.h"
#include "io/orient.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ICC_LABEL "ICC_PROFILE"

enum {
    /* A JFIF segment's data: its label, a version, the unit, two densities, a thumbnail's size. */
    JFIF_UNIT = 7,
    JFIF_X = 8,
    JFIF_Y = 10,
    JFIF_SIZE = 14,
    /* A profile comes in pieces, each after a label, its number and their count. */
    ICC_HEADER = sizeof ICC_LABEL + 2,
    ICC_PIECE = UINT16_MAX - 2 - ICC_HEADER,
    /* A block of 64 samples costs at least one bit, and may stand for twice as many pixels. */
    MOST_PIXELS_PER_BYTE = 1024,
};

struct segment {
    int marker;
    const uint8_t *data;
    size_t size;
};

struct survey {
    size_t size; /* of the bytes walked */
    gpuimg_layout layout;
    gpuimg_metadata *metadata;
    gi_exif exif;
    bool has_scan;
    bool has_attachments; /* previews, depth maps and gain maps follow as further JPEGs */
};

static bool has_label(struct segment segment, int marker, const char *label)
{
    return segment.marker == marker && segment.size > strlen(label) &&
           memcmp(segment.data, label, strlen(label) + 1) == 0;
}

static gpuimg_status note_frame(struct survey *survey, struct segment frame, gpuimg_error *error)
{
    if (frame.size < 6 || survey->layout.type)
        return GI_BAD_FILE(error, "the JPEG is damaged: its frame header is invalid");
    if (frame.marker > GI_JPEG_PROGRESSIVE_FRAME || frame.data[0] != 8)
        return GI_BAD_FILE(error, "lossless, arithmetic and 12-bit JPEG are not supported; "
                                  "convert it to PNG first");
    survey->layout = (gpuimg_layout){
        .height = gi_load_big(frame.data + 1, 2),
        .width = gi_load_big(frame.data + 3, 2),
        .channels = frame.data[5] == 1 ? 1 : 3,
        .type = GPUIMG_U8,
    };
    return GPUIMG_OK;
}

/* stb trusts the counts of codes in a table, and some of its versions overrun an array on them. */
static gpuimg_status check_huffman_tables(struct segment tables, gpuimg_error *error)
{
    for (size_t at = 0; at < tables.size;) {
        size_t codes = 0;
        for (size_t length = 1; length <= 16 && at + length < tables.size; length++)
            codes += tables.data[at + length];
        at += 17 + codes;
        if (codes > 256 || at > tables.size)
            return GI_BAD_FILE(error, "the JPEG is damaged: a Huffman table is invalid");
    }
    return GPUIMG_OK;
}

static void note_density(gpuimg_metadata *metadata, const uint8_t *jfif)
{
    static const gi_unit units[] = {GI_UNIT_NONE, GI_UNIT_INCH, GI_UNIT_CENTIMETRE};
    const uint32_t x = gi_load_big(jfif + JFIF_X, 2);
    const uint32_t y = gi_load_big(jfif + JFIF_Y, 2);
    /* Square pixels of no stated size are what a writer puts when it knows nothing. */
    if (jfif[JFIF_UNIT] < GI_COUNT(units) && (jfif[JFIF_UNIT] != 0 || x != y))
        metadata->resolution = (gi_resolution){x, y, units[jfif[JFIF_UNIT]]};
}

static gpuimg_status note_segment(struct survey *survey, struct segment segment,
                                  gpuimg_error *error)
{
    if (segment.marker == GI_JPEG_HUFFMAN_TABLES)
        return check_huffman_tables(segment, error);
    if (segment.marker >= GI_JPEG_BASELINE_FRAME && segment.marker <= GI_JPEG_LAST_FRAME)
        return note_frame(survey, segment, error);
    if (has_label(segment, GI_JPEG_APP2, ICC_LABEL) && segment.size > ICC_HEADER)
        return gi_metadata_append_profile(survey->metadata, segment.data + ICC_HEADER,
                                          segment.size - ICC_HEADER, error);
    if (has_label(segment, GI_JPEG_APP0, "JFIF") && segment.size >= JFIF_SIZE)
        note_density(survey->metadata, segment.data);
    if (has_label(segment, GI_JPEG_APP1, "Exif") && segment.size > 6)
        survey->exif = gi_exif_parse(segment.data + 6, segment.size - 6);
    survey->has_scan |= segment.marker == GI_JPEG_START_OF_SCAN;
    survey->has_attachments |=
        has_label(segment, GI_JPEG_APP2, "MPF") ||
        (segment.marker == GI_JPEG_APP1 && memmem(segment.data, segment.size, ":Directory", 10));
    return GPUIMG_OK;
}

/* Moves past coded data, its restart marks and padding. Returns the next marker, or GI_END. */
static int next_marker(gi_source *source, size_t *offset)
{
    for (int previous = 0;;) {
        const int byte = gi_source_at(source, (*offset)++);
        const bool is_restart = byte >= GI_JPEG_FIRST_RESTART && byte < GI_JPEG_START_OF_IMAGE;
        if (byte == GI_END || (previous == GI_JPEG_MARKER_PREFIX && byte != 0 &&
                               byte != GI_JPEG_MARKER_PREFIX && !is_restart))
            return byte;
        previous = byte;
    }
}

static gpuimg_status walk_segments(gi_source *source, struct survey *survey, gpuimg_error *error)
{
    survey->size = 2;
    for (int marker; (marker = next_marker(source, &survey->size)) != GI_JPEG_END_OF_IMAGE;) {
        if (marker == GI_JPEG_START_OF_IMAGE)
            return GI_BAD_FILE(error, "the JPEG is damaged: another image begins inside it");
        const uint8_t *file = marker == GI_END ? NULL : gi_source_peek(source, survey->size + 2);
        const size_t length = file ? gi_load_big(file + survey->size, 2) : 0;
        file = file ? gi_source_peek(source, survey->size + length) : NULL;
        if (!file)
            return GI_TRUNCATED(error, "JPEG data");
        if (length < 2)
            return GI_BAD_FILE(error, "the JPEG is damaged: a segment has an invalid length");
        const struct segment segment = {marker, file + survey->size + 2, length - 2};
        GI_TRY(note_segment(survey, segment, error));
        survey->size += length;
    }
    if (!survey->layout.type || !survey->has_scan)
        return GI_BAD_FILE(error, "the JPEG is damaged: it holds no image");
    return GPUIMG_OK;
}

gpuimg_status gi_jpeg_read(gpuimg_reader *reader, gpuimg_image *image, gpuimg_error *error)
{
    GI_TRY(gi_metadata_attach(image, error));
    struct survey survey = {.metadata = image->metadata};
    GI_TRY(walk_segments(&reader->source, &survey, error));
    const gpuimg_layout *layout = &survey.layout;
    GI_TRY(gi_reader_admit(reader, layout, error));
    if (layout->width * layout->height / MOST_PIXELS_PER_BYTE > survey.size)
        return GI_TOO_SHORT(error, layout);

    if (survey.metadata->resolution.x == 0)
        survey.metadata->resolution = survey.exif.resolution;
    reader->ended = survey.has_attachments;
    GI_TRY(gi_stb_decode(reader, survey.size, layout->channels, image, error));
    return gi_orient(image, survey.exif.orientation, error);
}

static void set_density(uint8_t *jfif, gi_resolution resolution)
{
    /* Densities are whole numbers, and those per inch round more finely. */
    const bool metric = resolution.unit == GI_UNIT_CENTIMETRE &&
                        resolution.x == floor(resolution.x) && resolution.y == floor(resolution.y);
    uint32_t xy[2];
    if (!gi_resolution_round(resolution, metric ? resolution.unit : GI_UNIT_INCH, UINT16_MAX, xy))
        return;
    jfif[JFIF_UNIT] = (uint8_t)((resolution.unit != GI_UNIT_NONE) + metric);
    gi_store_big(jfif + JFIF_X, 2, xy[0]);
    gi_store_big(jfif + JFIF_Y, 2, xy[1]);
}

static gpuimg_status write_profile(int fd, const gpuimg_image *image, gpuimg_error *error)
{
    const gpuimg_metadata *metadata = gi_metadata_of(image);
    const size_t pieces = gi_divide_up(metadata->profile_size, ICC_PIECE);
    if (!gi_profile_fits(metadata, image->layout.channels) || pieces > UINT8_MAX)
        return GPUIMG_OK;
    for (size_t i = 0; i < pieces; i++) {
        const size_t size = gi_min(ICC_PIECE, metadata->profile_size - i * ICC_PIECE);
        uint8_t header[GI_JPEG_SEGMENT_HEADER + ICC_HEADER] = {GI_JPEG_MARKER_PREFIX, GI_JPEG_APP2};
        gi_store_big(header + 2, 2, (uint32_t)(2 + ICC_HEADER + size));
        memcpy(header + GI_JPEG_SEGMENT_HEADER, ICC_LABEL, sizeof ICC_LABEL);
        header[sizeof header - 2] = (uint8_t)(i + 1);
        header[sizeof header - 1] = (uint8_t)pieces;
        GI_TRY(gi_write_all(fd, header, sizeof header, error));
        GI_TRY(gi_write_all(fd, metadata->profile + i * ICC_PIECE, size, error));
    }
    return GPUIMG_OK;
}

/* stb's file begins with its JFIF segment, which a profile must follow. */
static gpuimg_status write_with_metadata(int fd, const gi_encoded *file, const gpuimg_image *image,
                                         gpuimg_error *error)
{
    const size_t jfif = 2 + GI_JPEG_SEGMENT_HEADER;
    const size_t rest = jfif + JFIF_SIZE;
    set_density(file->bytes + jfif, gi_metadata_of(image)->resolution);
    GI_TRY(gi_write_all(fd, file->bytes, rest, error));
    GI_TRY(write_profile(fd, image, error));
    return gi_write_all(fd, file->bytes + rest, file->size - rest, error);
}

gpuimg_status gi_jpeg_write(gpuimg_writer *writer, const gpuimg_image *image, gpuimg_error *error)
{
    gi_encoded file = {0};
    gpuimg_status status = gi_stb_encode(GI_STB_JPEG, image, &file, error);
    if (status == GPUIMG_OK && image->layout.channels == 1)
        status = gi_jpeg_drop_chroma(&file, &image->layout, error);
    if (status == GPUIMG_OK)
        status = write_with_metadata(writer->output.fd, &file, image, error);
    free(file.bytes);
    return status;
}
