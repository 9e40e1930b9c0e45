/* Cleaning isosurfaces for printing and the web. Each step keeps a mesh closed and manifold. */
#ifndef GI_MESH_CLEAN_H
#define GI_MESH_CLEAN_H

#include "mesh/editable.h"

/* The steps, in their order. Zero leaves one out. */
typedef struct gi_cleaning {
    size_t largest;         /* how many connected components of each surface stay */
    int rounds;             /* of smoothing */
    double fraction;        /* of the triangles that simplification leaves */
    gi_march_method method; /* that made the mesh */

    /* These are filled in. */
    bool is_closed;
    bool fell_short; /* clearly more triangles are left than that fraction */
} gi_cleaning;

/* Replaces the mesh that gi_march made of these surfaces. It must not be empty. */
gpuimg_status gi_clean(gi_work *work, gi_cleaning *cleaning, gi_surface *surfaces, size_t count,
                       gpuimg_mesh *mesh);

#endif
