/* Metadata to and from the tags of a TIFF page. */
#ifndef GI_IO_TIFF_TAGS_H
#define GI_IO_TIFF_TAGS_H

#include "base/metadata.h"

#include <tiffio.h>

/* Colour and resolution. `bits` is the page's bits per sample. */
gpuimg_status gi_tiff_read_tags(TIFF *tiff, unsigned bits, gpuimg_metadata *metadata,
                                gpuimg_error *error);
gpuimg_status gi_tiff_write_tags(TIFF *tiff, unsigned bits, const gpuimg_image *image,
                                 gpuimg_error *error);

/* ImageJ and OME describe a whole stack, on its first page. These accept NULL. */
bool gi_is_imagej_description(const char *description);
bool gi_is_stack_description(const char *description);

/* The number of images that an ImageJ description declares; 0 if it declares none. */
size_t gi_imagej_images(const char *description);

/* These return a new string, or NULL if memory runs out. */
char *gi_description_for_type(const char *description, gpuimg_type type);
char *gi_description_for_pages(const char *description, size_t pages);

#endif
