/* Transposes and flips images that a file does not store row by row from the top left. */
#ifndef GI_IO_ORIENT_H
#define GI_IO_ORIENT_H

#include <gpuimg/image.h>

/* Sample (x, y, c) lies at origin + x * x_step + y * y_step + c * channel_step, in bytes. */
typedef struct gi_walk {
    const uint8_t *origin;
    ptrdiff_t x_step, y_step, channel_step;
} gi_walk;

/* Fills an allocated image. */
void gi_gather(gi_walk walk, gpuimg_image *image);

/* Turns an image upright, given an orientation of EXIF or TIFF. Any but 2 to 8 changes nothing. */
gpuimg_status gi_orient(gpuimg_image *image, unsigned orientation, gpuimg_error *error);

#endif
