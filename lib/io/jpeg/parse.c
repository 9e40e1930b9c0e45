#include "io/jpeg/parse.h"

#include "base/size.h"
#include "io/bytes.h"
#include "io/codec.h"

#include <string.h>

enum {
    HUFFMAN_LENGTHS = 16,
    MAX_HUFFMAN_CODES = 256,
};

static bool is_restart(int marker)
{
    return marker >= GI_JPEG_FIRST_RESTART && marker < GI_JPEG_START_OF_IMAGE;
}

/* Whether a segment says nothing of the pixels. JFIF's and Adobe's name the colour space. */
static bool is_ancillary(int marker)
{
    return marker > GI_JPEG_APP0 && marker != GI_JPEG_APP14;
}

/* Moves `offset` to the next byte that is a marker's prefix. Returns false if there is none. */
static bool find_prefix(gi_source *source, size_t *offset)
{
    for (const uint8_t *file; (file = gi_source_peek(source, *offset + 1));) {
        const size_t size = gi_source_buffered(source);
        const uint8_t *prefix = memchr(file + *offset, GI_JPEG_MARKER_PREFIX, size - *offset);
        *offset = prefix ? (size_t)(prefix - file) : size;
        if (prefix)
            return true;
    }
    return false;
}

/* What lies before the next marker. */
struct gap {
    size_t size; /* without the marker's own padding */
    size_t restarts;
    int marker; /* GI_END if the file ends instead */
};

/* Moves `offset` to the next marker that is no restart. */
static struct gap find_marker(gi_source *source, size_t *offset)
{
    const size_t start = *offset;
    struct gap gap = {0};
    for (; find_prefix(source, offset); *offset += GI_JPEG_MARKER_SIZE) {
        gap.size = *offset - start;
        while ((gap.marker = gi_source_at(source, *offset + 1)) == GI_JPEG_MARKER_PREFIX)
            ++*offset;
        if (gap.marker != 0 && !is_restart(gap.marker))
            return gap;
        gap.restarts += gap.marker != 0;
    }
    return (struct gap){*offset - start, gap.restarts, GI_END};
}

/* stb trusts the counts of codes in a table, and some of its versions overrun an array on them. */
static gpuimg_status check_huffman_tables(gi_jpeg_segment tables, gpuimg_error *error)
{
    for (size_t at = 0; at < tables.size;) {
        size_t codes = 0;
        for (size_t length = 1; length <= HUFFMAN_LENGTHS && at + length < tables.size; length++)
            codes += tables.data[at + length];
        at += 1 + HUFFMAN_LENGTHS + codes;
        if (codes > MAX_HUFFMAN_CODES || at > tables.size)
            return GI_BAD_FILE(error, "the JPEG is damaged: a Huffman table is invalid");
    }
    return GPUIMG_OK;
}

/* Sets `units` to the size of the scan that the segment begins, if it begins one. */
static gpuimg_status note_segment(gi_jpeg *jpeg, const uint8_t *file, gi_jpeg_segment segment,
                                  size_t *units, gpuimg_error *error)
{
    const int marker = segment.marker;
    if (!is_ancillary(marker)) {
        gi_encoded_append(&jpeg->stripped, segment.data - GI_JPEG_SEGMENT_HEADER,
                          GI_JPEG_SEGMENT_HEADER + segment.size);
        jpeg->ends_in_scan = marker == GI_JPEG_START_OF_SCAN;
    }
    if (marker == GI_JPEG_HUFFMAN_TABLES)
        return check_huffman_tables(segment, error);
    if (marker >= GI_JPEG_BASELINE_FRAME && marker <= GI_JPEG_LAST_FRAME &&
        marker != GI_JPEG_ARITHMETIC_TABLES)
        return gi_jpeg_read_frame(&jpeg->frame, segment, error);
    if (marker == GI_JPEG_START_OF_SCAN)
        return gi_jpeg_add_scan(&jpeg->frame, segment, units, error);
    if (marker == GI_JPEG_RESTART_INTERVAL && segment.size == 2)
        jpeg->restart_interval = gi_load_big(segment.data, 2);
    gi_jpeg_note_metadata(&jpeg->metadata, file, segment);
    return GPUIMG_OK;
}

/* Takes the segment whose marker is next. If the file ends within it, that is where `size` ends. */
static gpuimg_status take_segment(gi_source *source, gi_jpeg *jpeg, int marker, size_t *units,
                                  gpuimg_error *error)
{
    const size_t start = jpeg->size + GI_JPEG_MARKER_SIZE;
    const uint8_t *file = gi_source_peek(source, start + 2);
    const size_t length = file ? gi_load_big(file + start, 2) : 0;
    file = file ? gi_source_peek(source, start + length) : NULL;
    jpeg->size = file ? start + length : gi_source_buffered(source);
    if (!file)
        return marker >= GI_JPEG_APP0 ? GPUIMG_OK : GI_TRUNCATED(error, "JPEG data");
    if (length >= 2)
        return note_segment(jpeg, file, (gi_jpeg_segment){marker, file + start + 2, length - 2},
                            units, error);
    /* The bytes of such a length are then passed over as stray ones. */
    if (is_ancillary(marker))
        return GPUIMG_OK;
    return GI_BAD_FILE(error, "the JPEG is damaged: a segment has an invalid length");
}

gpuimg_status gi_jpeg_lacks_pixels(const gi_jpeg *jpeg, gpuimg_error *error)
{
    if (!jpeg->has_end_marker)
        return GI_TRUNCATED(error, "JPEG data");
    return GI_BAD_FILE(error, "the JPEG is damaged: its coded data end before its pixels do");
}

static gpuimg_status check_end(gi_jpeg *jpeg, gpuimg_error *error)
{
    const gi_jpeg_frame *frame = &jpeg->frame;
    if (jpeg->has_end_marker && frame->scans == 0)
        return GI_BAD_FILE(error, "the JPEG is damaged: it holds no image");
    /* Arithmetic decoding takes missing bytes for zeros, so only the marker shows that it ended. */
    const bool may_be_whole = gi_jpeg_has_all_scans(frame) && !frame->is_arithmetic;
    if (!(jpeg->has_end_marker ? gi_jpeg_has_all_components(frame) : may_be_whole))
        return gi_jpeg_lacks_pixels(jpeg, error);
    if (!gi_jpeg_has_all_scans(frame))
        gi_defer_warning(&jpeg->deferred,
                         "the progressive JPEG ends without its finest scans, so it may "
                         "lack detail; copy the file again if you can");
    if (!jpeg->has_end_marker)
        gi_defer_warning(&jpeg->deferred,
                         "the JPEG has no end marker, but all its pixels are there; "
                         "write it again to repair it");
    return jpeg->stripped.failed ? GI_NO_MEMORY(error) : GPUIMG_OK;
}

gpuimg_status gi_jpeg_parse(gi_source *source, gi_jpeg *jpeg, gpuimg_error *error)
{
    gi_encoded_append(&jpeg->stripped, "\xff\xd8", GI_JPEG_MARKER_SIZE);
    jpeg->size = GI_JPEG_MARKER_SIZE;
    for (size_t units = 0;;) {
        const size_t start = jpeg->size;
        const struct gap gap = find_marker(source, &jpeg->size);
        jpeg->has_end_marker = gap.marker == GI_JPEG_END_OF_IMAGE;
        if (units > 0 && jpeg->restart_interval > 0 &&
            gap.restarts < (units - 1) / jpeg->restart_interval) {
            jpeg->has_end_marker = gap.marker != GI_END;
            return gi_jpeg_lacks_pixels(jpeg, error);
        }
        if (units > 0)
            gi_encoded_append(&jpeg->stripped, gi_source_peek(source, start) + start, gap.size);
        else if (gap.size > 0)
            gi_defer_warning(&jpeg->deferred,
                             "stray bytes lie between the JPEG's segments, and are "
                             "ignored; write it again to repair it");
        if (gap.marker == GI_JPEG_START_OF_IMAGE && !gi_jpeg_has_all_scans(&jpeg->frame))
            return GI_BAD_FILE(error, "the JPEG is damaged: another image begins inside it");
        if (gap.marker == GI_END || gap.marker == GI_JPEG_START_OF_IMAGE || jpeg->has_end_marker)
            break;
        units = 0;
        GI_TRY(take_segment(source, jpeg, gap.marker, &units, error));
    }
    jpeg->size += jpeg->has_end_marker ? GI_JPEG_MARKER_SIZE : 0;
    gi_encoded_append(&jpeg->stripped, "\xff\xd9", GI_JPEG_MARKER_SIZE);
    return check_end(jpeg, error);
}
