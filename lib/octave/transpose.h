/* Transposes between Octave's order (planes of columns) and the library's (rows of pixels). */
#ifndef OCTAVE_TRANSPOSE_H
#define OCTAVE_TRANSPOSE_H

#include <gpuimg/image.h>

/* `type` is that of the planes: the image's own, or GPUIMG_F64 beside GPUIMG_F32. */
void transpose_to_image(const void *planes, gpuimg_type type, const gpuimg_image *image);
void transpose_to_planes(const gpuimg_image *image, void *planes, gpuimg_type type);

#endif
