/* A field's values at the vertices of a mesh. */
#ifndef GI_MESH_PROBE_H
#define GI_MESH_PROBE_H

#include "mesh/field.h"

/* Makes a list of GPUIMG_F32, or of GPUIMG_C64 for a complex field. The mesh must not be empty. */
gpuimg_status gi_probe(gi_work *work, const gi_field *field, const gpuimg_mesh *mesh,
                       gpuimg_array **values);

#endif
