/* Making and measuring meshes on the device. */
#ifndef GI_MESH_MESH_H
#define GI_MESH_MESH_H

#include "base/vector.h"
#include "device/work.h"
#include "render/scene.h"

/* Makes all four lists, not initialised; or none, if there is no triangle. Refuses a mesh that 32
 * bits could not number. */
gpuimg_status gi_mesh_make(gi_work *work, gi_mesh_counts size, gpuimg_mesh *mesh);

typedef struct gi_measures {
    double area;
    double volume; /* of the cones from the apex to the triangles: the enclosed one, if closed */
} gi_measures;

/* `extent` is roughly the largest coordinate. */
gpuimg_status gi_mesh_measure(gi_work *work, const gpuimg_mesh *mesh, gi_vector apex, double extent,
                              gi_measures *measures);

#endif
