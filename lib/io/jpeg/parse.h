/* Walks a JPEG's segments: to find where it ends, and to check it before anything is decoded. */
#ifndef GI_IO_JPEG_PARSE_H
#define GI_IO_JPEG_PARSE_H

#include "io/jpeg/frame.h"
#include "io/jpeg/metadata.h"
#include "io/source.h"

/* Starts as all zero. */
typedef struct gi_jpeg {
    size_t size;         /* in the source */
    gi_encoded stripped; /* the file with only what a decoder needs, and always an end marker */
    bool has_end_marker;
    bool ends_in_scan; /* coded data come just before the end marker of `stripped` */
    size_t restart_interval;
    gi_jpeg_frame frame;
    gi_jpeg_metadata metadata;
    gi_deferred_warnings deferred;
} gi_jpeg;

/* Peeks at the whole file, and consumes none of it. */
gpuimg_status gi_jpeg_parse(gi_source *source, gi_jpeg *jpeg, gpuimg_error *error);

/* For a decoder that has run out of coded data. */
gpuimg_status gi_jpeg_lacks_pixels(const gi_jpeg *jpeg, gpuimg_error *error);

#endif
