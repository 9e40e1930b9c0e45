/*
 * Reads a PNG's chunks for both decoders. Damage to the pixels, the palette or the transparency is
 * an error, and damage to any other chunk gets a warning.
 */
#ifndef GI_IO_PNG_CHUNKS_H
#define GI_IO_PNG_CHUNKS_H

#include "io/codec.h"
#include "io/exif.h"

enum {
    GI_PNG_CHUNK_HEADER = 8, /* the length and the name */
    GI_PNG_CRC = 4,
};

/* Starts as zero but for its source. */
typedef struct gi_png_chunks {
    gi_source *source;
    gpuimg_metadata metadata; /* from the chunks that older versions of libpng do not know */
    gi_exif exif;
    gi_deferred_warnings deferred;

    bool in_pixels; /* within an IDAT chunk */
    size_t left;    /* of its data */
    uint32_t crc;   /* of what came before */
    bool is_cut;    /* the file has ended before its IEND chunk */
} gi_png_chunks;

/* Before the pixels: takes chunks up to the next that libpng must see, which stays unread. */
gpuimg_status gi_png_take_ancillary(gi_png_chunks *chunks, bool is_indexed, gpuimg_error *error);

/* Enters the next chunk if it is an IDAT, and says whether it is. */
bool gi_png_enter_pixels(gi_png_chunks *chunks);

/* Reads the data of successive IDAT chunks. `*size` comes back smaller only at their end. */
gpuimg_status gi_png_read_data(gi_png_chunks *chunks, uint8_t *bytes, size_t *size,
                               gpuimg_error *error);

/* For a decoder that has run out of data: before the last row, and after it. */
gpuimg_status gi_png_lacks_rows(const gi_png_chunks *chunks, gpuimg_error *error);
void gi_png_lacks_checksum(gi_png_chunks *chunks);

/* Reads from the end of the pixel stream to the end of the file. */
gpuimg_status gi_png_read_trailer(gi_png_chunks *chunks, gpuimg_error *error);

#endif
