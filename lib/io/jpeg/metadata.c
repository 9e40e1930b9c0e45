#include "io/jpeg/metadata.h"

#include "base/size.h"
#include "io/bytes.h"
#include "io/output.h"

#include <math.h>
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
    EXIF_HEADER = 6,
};

static bool has_label(gi_jpeg_segment segment, int marker, const char *label)
{
    return segment.marker == marker && segment.size > strlen(label) &&
           memcmp(segment.data, label, strlen(label) + 1) == 0;
}

static void note_density(gi_jpeg_metadata *found, const uint8_t *jfif)
{
    static const gi_resolution_unit units[] = {GI_UNIT_NONE, GI_UNIT_INCH, GI_UNIT_CENTIMETRE};
    const uint32_t x = gi_load_big(jfif + JFIF_X, 2);
    const uint32_t y = gi_load_big(jfif + JFIF_Y, 2);
    /* Square pixels of no stated size are what a writer puts when it knows nothing. */
    if (jfif[JFIF_UNIT] < GI_COUNT(units) && (jfif[JFIF_UNIT] != 0 || x != y))
        found->resolution = (gi_resolution){x, y, units[jfif[JFIF_UNIT]]};
}

static void note_profile_piece(gi_jpeg_metadata *found, const uint8_t *file,
                               gi_jpeg_segment segment)
{
    /* Some writers give no number or count to a profile of one piece. */
    const size_t number = gi_max(segment.data[ICC_HEADER - 2], 1);
    found->piece_count = gi_max(found->piece_count, gi_max(segment.data[ICC_HEADER - 1], number));
    found->pieces[number - 1].start = (size_t)(segment.data + ICC_HEADER - file);
    found->pieces[number - 1].size = segment.size - ICC_HEADER;
}

void gi_jpeg_note_metadata(gi_jpeg_metadata *found, const uint8_t *file, gi_jpeg_segment segment)
{
    if (has_label(segment, GI_JPEG_APP2, ICC_LABEL) && segment.size > ICC_HEADER)
        note_profile_piece(found, file, segment);
    if (has_label(segment, GI_JPEG_APP0, "JFIF") && segment.size >= JFIF_SIZE)
        note_density(found, segment.data);
    /* Further EXIF segments continue the first, which has the tags that matter. */
    if (has_label(segment, GI_JPEG_APP1, "Exif") && segment.size > EXIF_HEADER &&
        !found->has_exif) {
        found->exif = gi_exif_parse(segment.data + EXIF_HEADER, segment.size - EXIF_HEADER);
        found->has_exif = true;
    }
    found->has_attachments |=
        has_label(segment, GI_JPEG_APP2, "MPF") ||
        (segment.marker == GI_JPEG_APP1 && memmem(segment.data, segment.size, ":Directory", 10));
}

static gpuimg_status join_profile(const gi_jpeg_metadata *found, const uint8_t *file,
                                  gpuimg_metadata *metadata, gi_deferred_warnings *deferred,
                                  gpuimg_error *error)
{
    for (size_t i = 0; i < found->piece_count; i++) {
        if (found->pieces[i].size == 0) {
            gi_defer_warning(deferred,
                             "part of the ICC profile is missing, so the profile is dropped; "
                             "check the colours");
            return GPUIMG_OK;
        }
    }
    for (size_t i = 0; i < found->piece_count; i++)
        GI_TRY(gi_metadata_append_profile(metadata, file + found->pieces[i].start,
                                          found->pieces[i].size, error));
    return GPUIMG_OK;
}

gpuimg_status gi_jpeg_apply_metadata(const gi_jpeg_metadata *found, const uint8_t *file,
                                     gpuimg_image *image, gi_deferred_warnings *deferred,
                                     gpuimg_error *error)
{
    GI_TRY(gi_metadata_attach(image, error));
    image->metadata->resolution = found->resolution;
    GI_TRY(join_profile(found, file, image->metadata, deferred, error));
    return gi_exif_apply(&found->exif, image, deferred, error);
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

static gpuimg_status write_profile(int fd, const gpuimg_metadata *metadata, unsigned colours,
                                   gpuimg_error *error)
{
    const size_t pieces = gi_divide_up(metadata->profile_size, ICC_PIECE);
    if (!gi_profile_fits(metadata, colours) || pieces > UINT8_MAX)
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

gpuimg_status gi_jpeg_write_with_metadata(int fd, const gi_encoded *file,
                                          const gpuimg_metadata *metadata, unsigned colours,
                                          gpuimg_error *error)
{
    const size_t jfif = 2 + GI_JPEG_SEGMENT_HEADER;
    const size_t rest = jfif + JFIF_SIZE;
    set_density(file->bytes + jfif, metadata->resolution);
    GI_TRY(gi_write_all(fd, file->bytes, rest, error));
    GI_TRY(write_profile(fd, metadata, colours, error));
    return gi_write_all(fd, file->bytes + rest, file->size - rest, error);
}
