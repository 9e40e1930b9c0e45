#include "support/meshes.h"

#include "support/suite.h"

#include <string.h>

static gpuimg_status keep_mesh(void *user, const gpuimg_result *result, gpuimg_error *error)
{
    held_mesh *held = user;
    assert_int_equal(result->value.kind, GPUIMG_MESH);
    held->lists = *result->value.mesh;
    gpuimg_array_retain(held->lists.positions);
    gpuimg_array_retain(held->lists.normals);
    gpuimg_array_retain(held->lists.colours);
    gpuimg_array_retain(held->lists.triangles);
    return gpuimg_mesh_view(&held->lists, &held->view, error);
}

held_mesh mesh_from(gpuimg_job *job, const gpuimg_host_volume *volume)
{
    held_mesh held = {0};
    gpuimg_volume on_device = volume ? volume->volume : (gpuimg_volume){0};
    on_device.samples = volume ? to_device(&volume->samples) : NULL;
    const gpuimg_value input = {GPUIMG_VOLUME, .volume = &on_device};
    gpuimg_job_prefer_mesh(job, true);
    held.status = gpuimg_job_run(job, device, volume ? &input : NULL,
                                 GPUIMG_SINK(.put = keep_mesh, .user = &held), &last_error);
    gpuimg_array_release(on_device.samples);
    return held;
}

void mesh_free(held_mesh *mesh)
{
    gpuimg_array_release(mesh->lists.positions);
    gpuimg_array_release(mesh->lists.normals);
    gpuimg_array_release(mesh->lists.colours);
    gpuimg_array_release(mesh->lists.triangles);
}

static gi_vector triple_at(const float *list, size_t item)
{
    return (gi_vector){list[3 * item], list[3 * item + 1], list[3 * item + 2]};
}

gi_vector mesh_position(const held_mesh *mesh, size_t vertex)
{
    assert_true(vertex < mesh->view.vertex_count);
    return triple_at(mesh->view.positions, vertex);
}

gi_vector mesh_normal(const held_mesh *mesh, size_t vertex)
{
    return triple_at(mesh->view.normals, vertex);
}

gi_vector mesh_facet(const held_mesh *mesh, size_t triangle)
{
    const uint32_t *corners = mesh->view.triangles + 3 * triangle;
    const gi_vector a = mesh_position(mesh, corners[0]);
    return gi_cross(gi_minus(mesh_position(mesh, corners[1]), a),
                    gi_minus(mesh_position(mesh, corners[2]), a));
}

double mesh_volume(const held_mesh *mesh)
{
    double volume = 0;
    for (size_t i = 0; i < mesh->view.triangle_count; i++)
        volume += gi_dot(mesh_facet(mesh, i), mesh_position(mesh, mesh->view.triangles[3 * i])) / 6;
    return volume;
}

static int compare_edges(const void *a, const void *b)
{
    return memcmp(a, b, 2 * sizeof(uint32_t));
}

size_t mesh_open_edges(const held_mesh *mesh)
{
    const size_t count = 3 * mesh->view.triangle_count;
    uint32_t(*edges)[2] = calloc(count + 1, sizeof *edges);
    for (size_t i = 0; i < count; i++) {
        edges[i][0] = mesh->view.triangles[i];
        edges[i][1] = mesh->view.triangles[i - i % 3 + (i + 1) % 3];
    }
    qsort(edges, count, sizeof *edges, compare_edges);
    size_t open = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t opposite[] = {edges[i][1], edges[i][0]};
        assert_int_not_equal(opposite[0], opposite[1]);
        assert_true(i == 0 || compare_edges(edges[i - 1], edges[i]) != 0);
        open += !bsearch(opposite, edges, count, sizeof *edges, compare_edges);
    }
    free(edges);
    return open;
}

static int compare_places(const void *a, const void *b)
{
    for (const float *p = a, *q = b; p < (const float *)a + 3; p++, q++)
        if (*p != *q)
            return *p < *q ? -1 : 1;
    return 0;
}

void assert_distinct_vertices(const held_mesh *mesh)
{
    const size_t count = mesh->view.vertex_count;
    float(*places)[3] = calloc(count + 1, sizeof *places);
    for (size_t i = 0; i < count; i++)
        memcpy(places[i], mesh->view.positions + 3 * i, sizeof *places);
    qsort(places, count, sizeof *places, compare_places);
    for (size_t i = 1; i < count; i++)
        assert_int_not_equal(compare_places(places[i - 1], places[i]), 0);
    free(places);
}

void assert_vectors_close(gi_vector got, gi_vector expected, double tolerance, const char *what)
{
    if (!(gi_length(gi_minus(got, expected)) <= tolerance))
        fail_msg("%s is (%g, %g, %g), not (%g, %g, %g)", what, got.x, got.y, got.z, expected.x,
                 expected.y, expected.z);
}

double job_figure(const gpuimg_job *job, const char *name)
{
    const gpuimg_field *field = gpuimg_record_find(gpuimg_job_figures(job), name);
    assert_true(field && isfinite(field->number));
    return field ? field->number : NAN;
}
