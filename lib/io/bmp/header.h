/* The headers of a BMP file, in Windows's five versions and OS/2's two. */
#ifndef GI_IO_BMP_HEADER_H
#define GI_IO_BMP_HEADER_H

#include "base/metadata.h"
#include "io/source.h"

/* Offsets in a file with a Windows header. */
enum {
    GI_BMP_FILE_SIZE = 2,
    GI_BMP_PIXEL_OFFSET = 10,
    GI_BMP_INFO_SIZE = 14,
    GI_BMP_WIDTH = 18,
    GI_BMP_HEIGHT = 22,
    GI_BMP_PLANES = 26,
    GI_BMP_BITS = 28,
    GI_BMP_COMPRESSION = 30,
    GI_BMP_X_RESOLUTION = 38,
    GI_BMP_Y_RESOLUTION = 42,
    GI_BMP_COLOURS_USED = 46,
    GI_BMP_MASKS = 54, /* or, without masks, the palette of the commonest version */
    GI_BMP_COLOUR_SPACE = 70,
    GI_BMP_PROFILE_OFFSET = 126,
    GI_BMP_PROFILE_SIZE = 130,
};

/* Where a channel lies in a pixel of 16, 24 or 32 bits. */
typedef struct gi_bmp_field {
    unsigned shift, bits;
} gi_bmp_field;

typedef struct gi_bmp_header {
    gpuimg_layout layout; /* of the decoded image */
    bool is_top_down;
    unsigned bits;
    bool is_run_length_coded;
    size_t pixel_offset, file_size;

    size_t colours; /* in the palette, which a pixel of up to 8 bits indexes */
    uint8_t palette[256][3];
    gi_bmp_field fields[4]; /* of wider pixels: red, green, blue and alpha */
    bool alpha_may_be_unused;

    gi_resolution resolution;
    size_t profile_offset, profile_size;
} gi_bmp_header;

/* Peeks at all that comes before the pixels, and consumes nothing. */
gpuimg_status gi_bmp_read_header(gi_source *source, gi_bmp_header *header, gpuimg_error *error);

#endif
