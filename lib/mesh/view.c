/* A mesh as the host sees it. */
#include "base/status.h"

#include <gpuimg/value.h>

static gpuimg_status view_list(gpuimg_array *list, gpuimg_image *view, gpuimg_error *error)
{
    *view = (gpuimg_image){0};
    return list ? gpuimg_array_view(list, view, error) : GPUIMG_OK;
}

gpuimg_status gpuimg_mesh_view(const gpuimg_mesh *mesh, gpuimg_host_mesh *view, gpuimg_error *error)
{
    gpuimg_image positions, normals, colours, triangles;
    GI_TRY(view_list(mesh->positions, &positions, error));
    GI_TRY(view_list(mesh->normals, &normals, error));
    GI_TRY(view_list(mesh->colours, &colours, error));
    GI_TRY(view_list(mesh->triangles, &triangles, error));
    *view = (gpuimg_host_mesh){
        .vertex_count = positions.layout.width,
        .triangle_count = triangles.layout.width,
        .positions = positions.data,
        .normals = normals.data,
        .colours = colours.data,
        .triangles = triangles.data,
    };
    return GPUIMG_OK;
}
