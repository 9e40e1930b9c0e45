/* What a microscope's TIFF says of the size of its voxels and the order of its pages. */
#ifndef GI_IO_VOLUME_CALIBRATION_H
#define GI_IO_VOLUME_CALIBRATION_H

#include "base/metadata.h"

#include <gpuimg/value.h>

/* The pages run through `inner` data sets, then through the slices, then through further sets. */
typedef struct gi_paging {
    size_t inner, slices, sets;
} gi_paging;

/* Sets the axes and the unit, if the metadata give them. */
void gi_calibrate(const gpuimg_metadata *metadata, gpuimg_volume *volume);

/* Without a description that fits the file, all pages are the slices of one set. */
gi_paging gi_paging_of(const gpuimg_metadata *metadata);

/* The metres in a unit such as "mm", "micron" or "Å"; 0 for any other word. */
double gi_metres_in(const char *name, size_t length);

#endif
