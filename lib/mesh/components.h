/* The connected components of a mesh. */
#ifndef GI_MESH_COMPONENTS_H
#define GI_MESH_COMPONENTS_H

#include "mesh/editable.h"

typedef struct gi_components {
    uint32_t
        *labels; /* for each vertex, from 0 in the order of first vertices; the caller frees it */
    size_t count;
} gi_components;

gpuimg_status gi_components_find(const gi_editable *mesh, gi_components *components,
                                 gpuimg_error *error);

/* Removes all but so many components of one surface: those with the largest areas, caps included.
 */
gpuimg_status gi_keep_largest(gi_editable *mesh, const gi_components *components,
                              const gi_surface *surface, size_t kept, gpuimg_error *error);

#endif
