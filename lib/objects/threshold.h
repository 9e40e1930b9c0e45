/* From a grey image to an 8-bit mask. */
#ifndef GI_OBJECTS_THRESHOLD_H
#define GI_OBJECTS_THRESHOLD_H

#include "parallel/grid.h"

/* White where a sample is above the level, or with `takes_below` where it is not. NaN is black. */
gpuimg_status gi_threshold(gi_work *work, const gpuimg_array *image, gi_dims grid, double level,
                           bool takes_below, gpuimg_array **mask);

/* The same with Sauvola's level, from the mean and deviation in a box of these radii. */
gpuimg_status gi_sauvola(gi_work *work, const gpuimg_array *image, gi_dims grid,
                         const double radii[3], double k, bool takes_below, gpuimg_array **mask);

#endif
