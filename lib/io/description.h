/* The descriptions in which ImageJ and OME say what the pages of a TIFF are. */
#ifndef GI_IO_DESCRIPTION_H
#define GI_IO_DESCRIPTION_H

#include <gpuimg/image.h>

/* ImageJ and OME describe a whole stack, on its first page. These accept NULL. */
bool gi_is_imagej_description(const char *description);
bool gi_is_stack_description(const char *description);

/* The number of images that an ImageJ description declares; 0 if it declares none. */
size_t gi_imagej_images(const char *description);

/* These return a new string, or NULL if memory runs out. */
char *gi_description_for_type(const char *description, gpuimg_type type);
char *gi_description_for_pages(const char *description, size_t pages);

/* The value on one of ImageJ's lines, or of an attribute of OME's first Pixels; or else NULL. */
const char *gi_description_value(const char *description, const char *key, size_t *length);

#endif
