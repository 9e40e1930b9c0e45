/*
 * The case table of marching tetrahedra: a cell's triangles, for each of the 256 sets of inside
 * corners.
 */
#ifndef GI_MESH_CASES_H
#define GI_MESH_CASES_H

#include "device/work.h"

/* As cell_case in kernels/mesh/march.cl. */
typedef struct gi_cell_case {
    uint8_t count;
    uint8_t edges[39];
} gi_cell_case;

gpuimg_status gi_cases_upload(gi_work *work, bool is_left_handed, gpuimg_array **cases);

#endif
