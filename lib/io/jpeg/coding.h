/* The two libraries that code a JPEG's pixels: libjpeg, if the build has it, and stb. */
#ifndef GI_IO_JPEG_CODING_H
#define GI_IO_JPEG_CODING_H

#include "io/jpeg/parse.h"

enum {
    GI_JPEG_QUALITY = 95, /* above 90, stb keeps the colour channels at full resolution */
    GI_LIBJPEG_LONGEST_SIDE = 65500,
};

/* These allocate the image, and leave it to the caller even if they fail. */
gpuimg_status gi_libjpeg_decode(gi_jpeg *jpeg, gpuimg_image *image, gpuimg_error *error);
gpuimg_status gi_stb_decode_jpeg(gi_jpeg *jpeg, gpuimg_image *image, gpuimg_error *error);

gpuimg_status gi_libjpeg_encode(const gpuimg_image *image, gi_encoded *file, gpuimg_error *error);

#endif
