/* Takes one channel of an image, or of a hyperstack. */
#ifndef GI_IO_CHANNEL_H
#define GI_IO_CHANNEL_H

#include <gpuimg/image.h>

/* Makes a grey image, without metadata, of one of each pixel's samples. */
gpuimg_status gi_extract_channel(const gpuimg_image *image, size_t channel, gpuimg_image *grey,
                                 gpuimg_error *error);

/* Reduces the image to that channel, or frees it if it is a page of another. */
gpuimg_status gi_keep_channel(gpuimg_image *image, size_t channel, gpuimg_error *error);

#endif
