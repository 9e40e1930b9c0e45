/* Morphological reconstruction and watersheds, which all flood a relief: see
 * kernels/objects/flood.cl. */
#ifndef GI_OBJECTS_FLOOD_H
#define GI_OBJECTS_FLOOD_H

#include "parallel/grid.h"

/* Where the flood comes from. */
typedef enum gi_flooding {
    GI_FROM_BORDER,   /* fills basins: reconstruction by erosion. NaN drains, like the border */
    GI_FROM_MARKERS,  /* the watershed: the labels of `marker`, within `mask` */
    GI_FROM_PEAKS,    /* a region for each peak of distances, more than `height` above its saddle */
    GI_UNDER_MARKER,  /* reconstruction by dilation of `marker` */
    GI_UNDER_LOWERED, /* reconstruction by dilation of the image minus `height` */
} gi_flooding;

typedef struct gi_flood_params {
    gi_flooding flooding;
    bool corners;               /* pixels that share only an edge or a corner touch too */
    const gpuimg_array *marker; /* of the image's type, or of GPUIMG_U32 for the watershed */
    const gi_mask *mask;        /* or NULL */
    double height;
    const double *spacing; /* along x, y and z, for GI_FROM_PEAKS; otherwise NULL */
} gi_flood_params;

/*
 * Floods a grey image. The result has the image's layout, or is of GPUIMG_U32 if it holds labels.
 * Those of peaks are any numbers below gi_flood_label_limit; their image is discarded once read.
 */
gpuimg_status gi_flood(gi_work *work, const gpuimg_array *image, gi_dims grid,
                       const gi_flood_params *params, gpuimg_array **result);

size_t gi_flood_label_limit(gi_dims grid);

/*
 * Leaves a flood's buffers idle in the pool. They are a little larger than images of 32 bits, so
 * steps before the flood can use them, whereas the flood could not use theirs.
 */
gpuimg_status gi_flood_reserve(gi_work *work, gi_dims grid);

#endif
