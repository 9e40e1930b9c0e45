/* The table of mesh formats, and what they all require of a mesh. */
#include "io/mesh/mesh.h"

#include "base/size.h"

#include <math.h>

#define MESH(name) GI_FORMAT_NAMES(name, name), .available = true, .holds_meshes = true

static const gi_codec codecs[] = {
    {.format = {MESH("ply")}, .write_mesh = gi_ply_write},
    {.format = {MESH("obj")}, .write_mesh = gi_obj_write},
    {.format = {MESH("stl")}, .write_mesh = gi_stl_write, .holds_mesh = gi_stl_holds},
    {.format = {MESH("glb"), .holds_scenes = true},
     .write_mesh = gi_glb_write,
     .holds_mesh = gi_glb_holds},
};

const gpuimg_format *gpuimg_mesh_format_at(size_t index)
{
    return index < GI_COUNT(codecs) ? &codecs[index].format : NULL;
}

const gpuimg_format *gpuimg_mesh_format_find(const char *name)
{
    return gi_format_among(codecs, GI_COUNT(codecs), name);
}

static bool are_finite(const float *numbers, size_t count)
{
    unsigned strays = 0;
    for (size_t i = 0; i < count; i++)
        strays |= !isfinite(numbers[i]);
    return !strays;
}

static size_t largest(const uint32_t *indices, size_t count)
{
    uint32_t maximum = 0;
    for (size_t i = 0; i < count; i++)
        maximum = indices[i] > maximum ? indices[i] : maximum;
    return maximum;
}

gpuimg_status gi_mesh_check(const gi_codec *codec, const gpuimg_host_mesh *mesh,
                            gpuimg_error *error)
{
    if (mesh->vertex_count > UINT32_MAX)
        return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                       "a mesh of %zu vertices is too large for 32-bit indices; make a coarser one",
                       mesh->vertex_count);
    if (codec->holds_mesh && !codec->holds_mesh(mesh))
        return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                       "%s cannot hold a mesh of %zu vertices and %zu triangles; write ply",
                       codec->format.name, mesh->vertex_count, mesh->triangle_count);
    if ((mesh->vertex_count && !mesh->positions) || (mesh->triangle_count && !mesh->triangles))
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "the mesh lacks its positions or its triangles");
    const size_t last = largest(mesh->triangles, 3 * mesh->triangle_count);
    if (mesh->triangle_count && last >= mesh->vertex_count)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE,
                       "a triangle has the index %zu, but the mesh has %zu vertices", last,
                       mesh->vertex_count);
    if (!are_finite(mesh->positions, 3 * mesh->vertex_count))
        return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                       "a vertex of the mesh is not finite; check its spacing and units");
    return GPUIMG_OK;
}

gpuimg_status gi_mesh_write(const gi_codec *codec, int fd, const gpuimg_host_mesh *mesh,
                            gpuimg_error *error)
{
    gi_sink sink;
    GI_TRY(gi_sink_open(&sink, fd, error));
    codec->write_mesh(&sink, mesh);
    return gi_sink_close(&sink);
}
