/* The formats of meshes. */
#ifndef GI_IO_MESH_MESH_H
#define GI_IO_MESH_MESH_H

#include "io/codec.h"
#include "io/sink.h"

/* Refuses a mesh that the format cannot hold, or that no format could. */
gpuimg_status gi_mesh_check(const gi_codec *codec, const gpuimg_host_mesh *mesh,
                            gpuimg_error *error);

/* Writes a mesh that passed that check. */
gpuimg_status gi_mesh_write(const gi_codec *codec, int fd, const gpuimg_host_mesh *mesh,
                            gpuimg_error *error);

/* The functions behind the table of formats. */
void gi_ply_write(gi_sink *sink, const gpuimg_host_mesh *mesh);
void gi_obj_write(gi_sink *sink, const gpuimg_host_mesh *mesh);
bool gi_stl_holds(const gpuimg_host_mesh *mesh);
void gi_stl_write(gi_sink *sink, const gpuimg_host_mesh *mesh);
bool gi_glb_holds(const gpuimg_host_mesh *mesh);
void gi_glb_write(gi_sink *sink, const gpuimg_host_mesh *mesh);

#endif
