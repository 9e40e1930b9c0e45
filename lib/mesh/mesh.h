/* Making and measuring meshes on the device, and moving them to and from the host. */
#ifndef GI_MESH_MESH_H
#define GI_MESH_MESH_H

#include "base/vector.h"
#include "device/work.h"
#include "render/scene.h"

/* Makes all four lists, not initialised; or none, if there is no triangle. Refuses a mesh that 32
 * bits could not number. */
gpuimg_status gi_mesh_make(gi_work *work, gi_mesh_counts size, gpuimg_mesh *mesh);

/* Releases the lists that belong to the work, and leaves the mesh empty. */
void gi_mesh_discard(gi_work *work, gpuimg_mesh *mesh);

/* A mesh's lists in host memory, padded as on the device. */
typedef struct gi_mesh_lists {
    gi_mesh_counts size;
    float (*positions)[3], (*normals)[3];
    uint8_t (*colours)[3];
    uint32_t (*triangles)[3];
} gi_mesh_lists;

/* Refuses a size as gi_mesh_make does. Free the lists even after a failure. */
gpuimg_status gi_mesh_lists_make(gi_mesh_counts size, gi_mesh_lists *lists, gpuimg_error *error);

/* Fills the beginning of the lists from a mesh. */
gpuimg_status gi_mesh_lists_read(gi_work *work, const gpuimg_mesh *mesh,
                                 const gi_mesh_lists *lists);

/* The lists must not be empty. */
gpuimg_status gi_mesh_lists_upload(gi_work *work, const gi_mesh_lists *lists, gpuimg_mesh *mesh);

void gi_mesh_lists_free(gi_mesh_lists *lists);

typedef struct gi_measures {
    double area;
    double volume; /* under the triangles, as the gauge says: the enclosed one, if closed */
} gi_measures;

/* How to add up the volume under the triangles, which matters only if the mesh is open. */
typedef struct gi_gauge {
    double extent;            /* roughly the largest coordinate */
    gi_vector apex;           /* of cones; or a point of the plane on which prisms stand */
    gi_vector axis, gradient; /* of prisms and of their heights, with a product of 1; else zero */
} gi_gauge;

gpuimg_status gi_mesh_measure(gi_work *work, const gpuimg_mesh *mesh, gi_gauge gauge,
                              gi_measures *measures);

#endif
