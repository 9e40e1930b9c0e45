/* A JPEG's resolution, ICC profile and EXIF tags. */
#ifndef GI_IO_JPEG_METADATA_H
#define GI_IO_JPEG_METADATA_H

#include "io/encoded.h"
#include "io/exif.h"
#include "io/jpeg/markers.h"

/* What the segments have said so far. Starts as all zero. */
typedef struct gi_jpeg_metadata {
    gi_resolution resolution;
    gi_exif exif;
    bool has_exif;
    bool has_attachments; /* previews, depth maps and gain maps follow as further JPEGs */
    size_t piece_count;
    struct {
        size_t start, size;
    } pieces[UINT8_MAX]; /* of the profile, within the file */
} gi_jpeg_metadata;

/* `file` points to the first byte of the JPEG that holds the segment. */
void gi_jpeg_note_metadata(gi_jpeg_metadata *found, const uint8_t *file, gi_jpeg_segment segment);

/* Gives the decoded image its metadata, and turns it upright. */
gpuimg_status gi_jpeg_apply_metadata(const gi_jpeg_metadata *found, const uint8_t *file,
                                     gpuimg_image *image, gi_deferred_warnings *deferred,
                                     gpuimg_error *error);

/* Writes an encoder's file, which begins with a JFIF segment and has so many components. */
gpuimg_status gi_jpeg_write_with_metadata(int fd, const gi_encoded *file,
                                          const gpuimg_metadata *metadata, unsigned colours,
                                          gpuimg_error *error);

#endif
