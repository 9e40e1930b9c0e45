/* A picture of what was labelled. */
#ifndef GI_OBJECTS_OVERLAY_H
#define GI_OBJECTS_OVERLAY_H

#include "parallel/grid.h"

/* Draws each slice's outlines on a grey image with its contrast stretched, as 8-bit RGB. */
gpuimg_status gi_draw_outlines(gi_work *work, const gpuimg_array *labels,
                               const gpuimg_array *ground, gi_dims grid, gpuimg_array **picture);

#endif
