/* The exact Euclidean distance transform. */
#ifndef GI_OBJECTS_DISTANCE_H
#define GI_OBJECTS_DISTANCE_H

#include "parallel/grid.h"

/*
 * The distance from each pixel to the nearest black one, as floats; infinite if there is none.
 * `spacing` is the length of a step along x, y and z.
 */
gpuimg_status gi_distances(gi_work *work, const gpuimg_array *image, gi_dims grid,
                           const double spacing[3], gpuimg_array **distances);

/* Gives each pixel within `radius` of a label the nearest one. Both arrays are of GPUIMG_U32. */
gpuimg_status gi_expand_labels(gi_work *work, const gpuimg_array *labels, gi_dims grid,
                               const double spacing[3], double radius, gpuimg_array **expanded);

#endif
