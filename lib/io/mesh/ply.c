/* Binary PLY: a header of text, then a record for each vertex and each triangle. */
#include "io/mesh/mesh.h"

static void write_header(gi_sink *sink, const gpuimg_host_mesh *mesh)
{
    gi_sink_print(sink, "ply\nformat binary_little_endian 1.0\nelement vertex %zu\n",
                  mesh->vertex_count);
    gi_sink_print(sink, "property float x\nproperty float y\nproperty float z\n");
    if (mesh->normals)
        gi_sink_print(sink, "property float nx\nproperty float ny\nproperty float nz\n");
    if (mesh->colours)
        gi_sink_print(sink, "property uchar red\nproperty uchar green\nproperty uchar blue\n");
    /* Some programs know only signed indices. */
    gi_sink_print(sink, "element face %zu\nproperty list uchar %s vertex_indices\nend_header\n",
                  mesh->triangle_count, mesh->vertex_count > INT32_MAX ? "uint" : "int");
}

void gi_ply_write(gi_sink *sink, const gpuimg_host_mesh *mesh)
{
    write_header(sink, mesh);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        char *next = gi_put_words(gi_sink_reserve(sink), mesh->positions + 3 * i, 3);
        if (mesh->normals)
            next = gi_put_words(next, mesh->normals + 3 * i, 3);
        if (mesh->colours)
            next = mempcpy(next, mesh->colours + 3 * i, 3);
        sink->next = next;
    }
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        char *record = gi_sink_reserve(sink);
        *record = 3;
        sink->next = gi_put_words(record + 1, mesh->triangles + 3 * i, 3);
    }
}
