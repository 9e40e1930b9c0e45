/*
 * The case tables of marching tetrahedra and marching cubes: a cell's triangles, for each of the
 * 256 sets of inside corners.
 */
#ifndef GI_MESH_CASES_H
#define GI_MESH_CASES_H

#include "device/work.h"

typedef enum gi_march_method {
    GI_TETRAHEDRA,
    GI_CUBES,
} gi_march_method;

/* As cell_case in kernels/mesh/march.cl. */
typedef struct gi_cell_case {
    uint8_t count;
    uint8_t edges[39];
} gi_cell_case;

gpuimg_status gi_cases_upload(gi_work *work, gi_march_method method, bool is_left_handed,
                              gpuimg_array **cases);

#endif
