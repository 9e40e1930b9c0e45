/* The triangles of a cell, for each of the 256 ways in which its corners can be inside. */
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
