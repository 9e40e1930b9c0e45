/* Binary STL: each triangle with its own normal and its own copy of its corners. */
#include "io/mesh/mesh.h"

#include <math.h>

bool gi_stl_holds(const gpuimg_host_mesh *mesh)
{
    return mesh->triangle_count <= UINT32_MAX;
}

/* In doubles, which no product of floats overflows. A triangle without area gets zero. */
static void find_normal(const float *const corners[3], float normal[3])
{
    double u[3];
    double v[3];
    for (size_t i = 0; i < 3; i++) {
        u[i] = (double)corners[1][i] - corners[0][i];
        v[i] = (double)corners[2][i] - corners[0][i];
    }
    const double cross[3] = {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2],
                             u[0] * v[1] - u[1] * v[0]};
    const double length = sqrt(cross[0] * cross[0] + cross[1] * cross[1] + cross[2] * cross[2]);
    const double scale = length > 0 ? 1 / length : 0;
    for (size_t i = 0; i < 3; i++)
        normal[i] = (float)(cross[i] * scale);
}

void gi_stl_write(gi_sink *sink, const gpuimg_host_mesh *mesh)
{
    /* Readers take it for the text form if it begins with "solid", or has too few NULs. */
    static const char title[80] = "binary STL from gpuimg";
    sink->next = mempcpy(gi_sink_reserve(sink), title, sizeof title);
    gi_sink_words(sink, &(uint32_t){(uint32_t)mesh->triangle_count}, 1);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const float *corners[3];
        for (size_t corner = 0; corner < 3; corner++)
            corners[corner] = mesh->positions + 3 * (size_t)mesh->triangles[3 * i + corner];
        float normal[3];
        find_normal(corners, normal);

        char *next = gi_put_words(gi_sink_reserve(sink), normal, 3);
        for (size_t corner = 0; corner < 3; corner++)
            next = gi_put_words(next, corners[corner], 3);
        const uint16_t no_attributes = 0;
        sink->next = mempcpy(next, &no_attributes, sizeof no_attributes);
    }
}
