/* The system's stb_image and stb_image_write, which serve JPEG and BMP. */
#ifndef GI_IO_STB_H
#define GI_IO_STB_H

#include "io/codec.h"

/*
 * Decodes and consumes the next `size` bytes, which the caller has peeked at and checked: stb takes
 * missing bytes for zeros. `channels` is 0 for as many as the file has. The metadata is kept.
 */
gpuimg_status gi_stb_decode(gpuimg_reader *reader, size_t size, unsigned channels,
                            gpuimg_image *image, gpuimg_error *error);

/* A whole file in memory. */
typedef struct gi_encoded {
    uint8_t *bytes; /* to be freed, even after a failure */
    size_t size, capacity;
    bool failed;
} gi_encoded;

typedef enum gi_stb_format {
    GI_STB_JPEG,
    GI_STB_BMP,
} gi_stb_format;

/* Refuses an image that stb could not write, or read again. */
gpuimg_status gi_stb_check_size(const gpuimg_layout *layout, gpuimg_error *error);

gpuimg_status gi_stb_encode(gi_stb_format format, const gpuimg_image *image, gi_encoded *file,
                            gpuimg_error *error);

#endif
