/* The structure of a JPEG file. */
#ifndef GI_IO_JPEG_H
#define GI_IO_JPEG_H

#include "io/stb.h"

enum gi_jpeg_marker {
    GI_JPEG_BASELINE_FRAME = 0xc0,
    GI_JPEG_PROGRESSIVE_FRAME = 0xc2,
    GI_JPEG_HUFFMAN_TABLES = 0xc4,
    GI_JPEG_LAST_FRAME = 0xcf,
    GI_JPEG_FIRST_RESTART = 0xd0,
    GI_JPEG_START_OF_IMAGE = 0xd8,
    GI_JPEG_END_OF_IMAGE = 0xd9,
    GI_JPEG_START_OF_SCAN = 0xda,
    GI_JPEG_APP0 = 0xe0,
    GI_JPEG_APP1 = 0xe1,
    GI_JPEG_APP2 = 0xe2,
    GI_JPEG_MARKER_PREFIX = 0xff,
};

enum {
    GI_JPEG_SEGMENT_HEADER = 4, /* the marker and the length */
};

/* Turns what stb wrote for a grey image into a file of one component. */
gpuimg_status gi_jpeg_drop_chroma(gi_encoded *file, const gpuimg_layout *layout,
                                  gpuimg_error *error);

#endif
