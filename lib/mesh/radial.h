/* A sphere, deformed so that its radius is the modulus of a function of the two angles. */
#ifndef GI_MESH_RADIAL_H
#define GI_MESH_RADIAL_H

#include "mesh/mesh.h"

/*
 * Tables of GPUIMG_C64. For N steps they have N + 1 rows, with theta from 0 to pi, and 2N columns,
 * with phi from 0 to just below 2 pi.
 */
typedef struct gi_spherical {
    gpuimg_array *values, *by_theta, *by_phi;
} gi_spherical;

gpuimg_status gi_spherical_make(gi_work *work, size_t steps, gi_spherical *tables);

/* The colours show the phase, in one of the schemes of render/schemes.h. */
gpuimg_status gi_radial_mesh(gi_work *work, const gi_spherical *tables, int scheme,
                             gpuimg_mesh *mesh);

#endif
