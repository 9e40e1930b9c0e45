/* Simplifying a mesh without changing its topology. */
#ifndef GI_MESH_SIMPLIFY_H
#define GI_MESH_SIMPLIFY_H

#include "mesh/editable.h"

/* Removes `surplus` triangles or one more; fewer if no edge is left that may collapse. */
gpuimg_status gi_simplify(gi_editable *mesh, size_t surplus, gpuimg_error *error);

#endif
