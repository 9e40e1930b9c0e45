/* Connected components of packed masks, in two and three dimensions. */
#ifndef GI_PARALLEL_LABEL_H
#define GI_PARALLEL_LABEL_H

#include "parallel/grid.h"

/*
 * Numbers the objects from 1 in raster order, into an array of GPUIMG_U32. With `corners`, pixels
 * that share only an edge or a corner touch too. `objects` is as in gpuimg_label, and only for an
 * image's mask. Each of the three results may be NULL.
 */
gpuimg_status gi_label_mask(gi_work *work, const gi_mask *mask, bool corners, gpuimg_array **labels,
                            gpuimg_array **objects, size_t *count);

/*
 * Fills `result` with the bits `white`, except for the parts of `background` that are connected to
 * the border, which become 0.
 */
gpuimg_status gi_fill_holes(gi_work *work, const gi_mask *background, bool corners, uint32_t white,
                            gpuimg_array *result);

#endif
