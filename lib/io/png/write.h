/* The parts of a PNG file that a still picture and an animation share. */
#ifndef GI_IO_PNG_WRITE_H
#define GI_IO_PNG_WRITE_H

#include "io/png/pixels.h"

/* Writes the signature, and the chunks that describe the image. */
gpuimg_status gi_png_write_header(int fd, const gpuimg_image *image, gpuimg_error *error);

gpuimg_status gi_png_write_end(int fd, gpuimg_error *error);

#endif
