/* What files say about an image beyond its pixels. */
#ifndef GI_BASE_METADATA_H
#define GI_BASE_METADATA_H

#include <gpuimg/image.h>

struct gpuimg_metadata {
    char *description;
};

void gi_metadata_destroy(gpuimg_metadata *metadata);

#endif
