/* The system's stb_image_write, which encodes colour BMP, and JPEG where libjpeg does not. */
#ifndef GI_IO_STB_H
#define GI_IO_STB_H

#include "io/codec.h"
#include "io/encoded.h"

typedef enum gi_stb_format {
    GI_STB_JPEG,
    GI_STB_BMP,
} gi_stb_format;

/* Refuses an image that stb could not write, or read again. */
gpuimg_status gi_stb_check_size(const gpuimg_layout *layout, gpuimg_error *error);

gpuimg_status gi_stb_encode(gi_stb_format format, const gpuimg_image *image, gi_encoded *file,
                            gpuimg_error *error);

#endif
