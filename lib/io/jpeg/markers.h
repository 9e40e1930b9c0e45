/* The markers of a JPEG file (ITU-T T.81, annex B). */
#ifndef GI_IO_JPEG_MARKERS_H
#define GI_IO_JPEG_MARKERS_H

#include <stddef.h>
#include <stdint.h>

enum gi_jpeg_marker {
    GI_JPEG_BASELINE_FRAME = 0xc0,
    GI_JPEG_HUFFMAN_TABLES = 0xc4,
    GI_JPEG_ARITHMETIC_TABLES = 0xcc,
    GI_JPEG_LAST_FRAME = 0xcf,
    GI_JPEG_FIRST_RESTART = 0xd0,
    GI_JPEG_START_OF_IMAGE = 0xd8,
    GI_JPEG_END_OF_IMAGE = 0xd9,
    GI_JPEG_START_OF_SCAN = 0xda,
    GI_JPEG_RESTART_INTERVAL = 0xdd,
    GI_JPEG_APP0 = 0xe0,
    GI_JPEG_APP1 = 0xe1,
    GI_JPEG_APP2 = 0xe2,
    GI_JPEG_APP14 = 0xee,
    GI_JPEG_MARKER_PREFIX = 0xff,
};

enum {
    GI_JPEG_MARKER_SIZE = 2,
    GI_JPEG_SEGMENT_HEADER = 4, /* the marker and the length */
};

/* What follows a marker and its length. */
typedef struct gi_jpeg_segment {
    int marker;
    const uint8_t *data;
    size_t size;
} gi_jpeg_segment;

#endif
