/* Meshes from jobs, and what must hold of any mesh. Failures end the running test. */
#ifndef TESTS_SUPPORT_MESHES_H
#define TESTS_SUPPORT_MESHES_H

#include "base/vector.h"

#include <gpuimg/gpuimg.h>

typedef struct held_mesh {
    gpuimg_mesh lists;
    gpuimg_host_mesh view;
    gpuimg_status status; /* of the run */
} held_mesh;

/* Runs a job for its mesh. `volume` is NULL for a generator. */
held_mesh mesh_from(gpuimg_job *job, const gpuimg_host_volume *volume);

void mesh_free(held_mesh *mesh);

gi_vector mesh_position(const held_mesh *mesh, size_t vertex);
gi_vector mesh_normal(const held_mesh *mesh, size_t vertex);

/* Twice the area, along the normal that the winding gives. */
gi_vector mesh_facet(const held_mesh *mesh, size_t triangle);

double mesh_volume(const held_mesh *mesh);

/* Fails if a directed edge occurs twice. Returns how many lack their opposite. */
size_t mesh_open_edges(const held_mesh *mesh);

/* Fails if two vertices lie at one place. */
void assert_distinct_vertices(const held_mesh *mesh);

void assert_vectors_close(gi_vector got, gi_vector expected, double tolerance, const char *what);

double job_figure(const gpuimg_job *job, const char *name);

#endif
