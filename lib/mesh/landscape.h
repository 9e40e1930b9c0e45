/* The graph of a complex function's modulus, as a closed solid with walls and a base. */
#ifndef GI_MESH_LANDSCAPE_H
#define GI_MESH_LANDSCAPE_H

#include "mesh/mesh.h"

typedef struct gi_solid {
    gi_vector low, high; /* the corners of its box, with low.z below 0 */
    double ceiling;      /* the modulus at high.z, where the graph is cut off; 0 lies at z = 0 */
} gi_solid;

/*
 * `values` has GPUIMG_C64 at 2 by 2 or more points, from the box's lowest x and highest y to the
 * opposite edges. `picture` has their colours in 8-bit RGB.
 */
gpuimg_status gi_landscape_mesh(gi_work *work, const gpuimg_array *values,
                                const gpuimg_array *picture, const gi_solid *solid,
                                gpuimg_mesh *mesh);

#endif
