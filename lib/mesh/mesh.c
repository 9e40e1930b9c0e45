#include "mesh/mesh.h"

#include "base/image.h"
#include "parallel/partials.h"

#include <stdlib.h>

extern const gi_source gi_cl_mesh_measure;

static gpuimg_status check_size(gi_mesh_counts size, gpuimg_error *error)
{
    if (size.vertices < UINT32_MAX && size.triangles < UINT32_MAX)
        return GPUIMG_OK;
    return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                   "the mesh would have %llu vertices and %llu triangles, too many for 32-bit "
                   "indices; choose another level, or a coarser grid",
                   (unsigned long long)size.vertices, (unsigned long long)size.triangles);
}

static gpuimg_status make_list(gi_work *work, gpuimg_type type, size_t length, gpuimg_array **list)
{
    return gi_array(work, &(gpuimg_layout){length, 1, 3, type}, list);
}

gpuimg_status gi_mesh_make(gi_work *work, gi_mesh_counts size, gpuimg_mesh *mesh)
{
    *mesh = (gpuimg_mesh){0};
    GI_TRY(check_size(size, work->error));
    if (size.triangles == 0)
        return GPUIMG_OK;
    GI_TRY(make_list(work, GPUIMG_F32, size.vertices, &mesh->positions));
    GI_TRY(make_list(work, GPUIMG_F32, size.vertices, &mesh->normals));
    GI_TRY(make_list(work, GPUIMG_U8, size.vertices, &mesh->colours));
    return make_list(work, GPUIMG_U32, size.triangles, &mesh->triangles);
}

void gi_mesh_discard(gi_work *work, gpuimg_mesh *mesh)
{
    gi_discard(work, mesh->positions);
    gi_discard(work, mesh->normals);
    gi_discard(work, mesh->colours);
    gi_discard(work, mesh->triangles);
    *mesh = (gpuimg_mesh){0};
}

static void *allocate_list(gpuimg_type type, size_t length)
{
    return calloc(gi_layout_bytes(&(gpuimg_layout){length, 1, 3, type}), 1);
}

gpuimg_status gi_mesh_lists_make(gi_mesh_counts size, gi_mesh_lists *lists, gpuimg_error *error)
{
    *lists = (gi_mesh_lists){size};
    GI_TRY(check_size(size, error));
    lists->positions = allocate_list(GPUIMG_F32, size.vertices);
    lists->normals = allocate_list(GPUIMG_F32, size.vertices);
    lists->colours = allocate_list(GPUIMG_U8, size.vertices);
    lists->triangles = allocate_list(GPUIMG_U32, size.triangles);
    return lists->positions && lists->normals && lists->colours && lists->triangles
               ? GPUIMG_OK
               : GI_NO_MEMORY(error);
}

gpuimg_status gi_mesh_lists_read(gi_work *work, const gpuimg_mesh *mesh, const gi_mesh_lists *lists)
{
    const gi_mesh_counts size = gi_mesh_size(mesh);
    if (size.triangles == 0)
        return GPUIMG_OK;
    GI_TRY(gi_read(work, mesh->positions, 0, 3 * size.vertices, lists->positions));
    GI_TRY(gi_read(work, mesh->normals, 0, 3 * size.vertices, lists->normals));
    GI_TRY(gi_read(work, mesh->colours, 0, 3 * size.vertices, lists->colours));
    return gi_read(work, mesh->triangles, 0, 3 * size.triangles, lists->triangles);
}

static gpuimg_status upload_list(gi_work *work, gpuimg_type type, size_t length, const void *items,
                                 gpuimg_array **list)
{
    return gi_array_from(work, &(gpuimg_layout){length, 1, 3, type}, items, list);
}

gpuimg_status gi_mesh_lists_upload(gi_work *work, const gi_mesh_lists *lists, gpuimg_mesh *mesh)
{
    const gi_mesh_counts size = lists->size;
    GI_TRY(upload_list(work, GPUIMG_F32, size.vertices, lists->positions, &mesh->positions));
    GI_TRY(upload_list(work, GPUIMG_F32, size.vertices, lists->normals, &mesh->normals));
    GI_TRY(upload_list(work, GPUIMG_U8, size.vertices, lists->colours, &mesh->colours));
    return upload_list(work, GPUIMG_U32, size.triangles, lists->triangles, &mesh->triangles);
}

void gi_mesh_lists_free(gi_mesh_lists *lists)
{
    free(lists->positions);
    free(lists->normals);
    free(lists->colours);
    free(lists->triangles);
}

gpuimg_status gi_mesh_measure(gi_work *work, const gpuimg_mesh *mesh, gi_gauge gauge,
                              gi_measures *measures)
{
    const size_t count = gi_mesh_size(mesh).triangles;
    *measures = (gi_measures){0};
    if (count == 0 || gauge.extent == 0)
        return GPUIMG_OK;
    gi_program *program = NULL;
    GI_TRY(gi_program_get(work, &gi_cl_mesh_measure, &program, "%s", ""));
    const size_t groups = gi_groups_for(program, count);
    const gi_float4 scaled_apex = gi_float4_of(gauge.apex, 1 / gauge.extent);
    const gi_float4 axis = gi_float4_of(gauge.axis, gi_length(gauge.axis));
    const gi_float4 gradient = gi_float4_of(gauge.gradient, 0);
    gpuimg_array *parts = NULL;
    GI_TRY(gi_list(work, GPUIMG_F32, 2 * groups, NULL, &parts));
    GI_TRY(GI_LAUNCH(work, program, "measure", groups, GI_ARRAY(mesh->positions),
                     GI_ARRAY(mesh->triangles), GI_LONG(count), GI_STRUCT(scaled_apex),
                     GI_STRUCT(axis), GI_STRUCT(gradient), GI_ARRAY(parts)));
    double sums[2];
    GI_TRY(gi_reduce_partials(work, parts, 2, GI_REDUCE_SUM, sums));
    *measures = (gi_measures){sums[0] / pow(scaled_apex.w, 2), sums[1] / pow(scaled_apex.w, 3)};
    return GPUIMG_OK;
}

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
