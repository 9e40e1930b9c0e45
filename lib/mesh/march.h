/* Isosurfaces by marching tetrahedra (Ghanem, section 4) or marching cubes. */
#ifndef GI_MESH_MARCH_H
#define GI_MESH_MARCH_H

#include "mesh/cases.h"
#include "mesh/field.h"
#include "mesh/mesh.h"

/* The boundary of the points where sign * value >= level. */
typedef struct gi_surface {
    float sign, level;
    uint32_t colour; /* 0xRRGGBB */

    /* These are filled in. In the mesh each surface is followed by its caps. */
    gi_mesh_counts first, size, caps;
} gi_surface;

/* Puts all the surfaces into one mesh. Its volume is what they enclose within the grid. */
gpuimg_status gi_march(gi_work *work, const gi_field *field, gi_march_method method, bool has_caps,
                       gi_surface *surfaces, size_t count, gpuimg_mesh *mesh,
                       gi_measures *measures);

/* The bytes that this takes on the device, apart from the mesh and its active points. */
uint64_t gi_march_memory(const gpuimg_layout *samples);

#endif
