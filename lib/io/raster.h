/* Reads and writes uncompressed rows of samples, as in a PNM, PFM or NPY file. */
#ifndef GI_IO_RASTER_H
#define GI_IO_RASTER_H

#include "io/codec.h"
#include "io/samples.h"

typedef struct gi_raster {
    gi_encoding encoding;
    bool bottom_up;
    bool inverted; /* 0 is white; for one-bit samples */
} gi_raster;

/* Allocates an image of a checked layout, and fills it. */
gpuimg_status gi_raster_read(gi_source *source, gi_raster raster, const gpuimg_layout *layout,
                             gpuimg_image *image, gpuimg_error *error);

gpuimg_status gi_raster_write(int fd, gi_raster raster, const gpuimg_image *image,
                              gpuimg_error *error);

#endif
