/* From a mask to labels: connected components, split, selected by size and numbered. */
#ifndef GI_OBJECTS_LABELS_H
#define GI_OBJECTS_LABELS_H

#include "parallel/grid.h"

typedef struct gi_labelling {
    bool corners; /* pixels that share only an edge or a corner touch too */
    bool splits;
    double split_height;         /* in the unit of `spacing` */
    uint32_t min_size, max_size; /* in pixels, after splitting */
    bool clears_border;
    double expansion; /* comes last; in the unit of `spacing` */
    double spacing[3];
} gi_labelling;

/* Numbers the objects of non-black pixels from 1 in raster order, in an array of GPUIMG_U32. */
gpuimg_status gi_find_objects(gi_work *work, const gpuimg_array *image, gi_dims grid,
                              const gi_labelling *how, gpuimg_array **labels, size_t *count);

#endif
