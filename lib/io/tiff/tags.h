/* Reads and writes the colour and resolution tags of a TIFF page. */
#ifndef GI_IO_TIFF_TAGS_H
#define GI_IO_TIFF_TAGS_H

#include "base/metadata.h"

#include <tiffio.h>

/* Colour and resolution. `bits` is the page's bits per sample. */
gpuimg_status gi_tiff_read_tags(TIFF *tiff, unsigned bits, gpuimg_metadata *metadata,
                                gpuimg_error *error);
gpuimg_status gi_tiff_write_tags(TIFF *tiff, unsigned bits, const gpuimg_image *image,
                                 gpuimg_error *error);

#endif
