/* Wavefront OBJ, with the common extension of a colour after each position. */
#include "base/decimal.h"
#include "io/mesh/mesh.h"

static char *print_vector(char *text, const float *vector)
{
    for (size_t i = 0; i < 3; i++) {
        *text++ = ' ';
        text = gi_print_float(text, vector[i]);
    }
    return text;
}

/* Four decimals, rounded up, give the same level to programs that round and to those that cut. */
static char *print_colour(char *text, const uint8_t *colour)
{
    for (size_t i = 0; i < 3; i++) {
        const unsigned fraction = (colour[i] * 10000U + UINT8_MAX - 1) / UINT8_MAX;
        char *point = stpcpy(text, fraction < 10000 ? " 0" : " 1");
        text = gi_print_whole(point, 10000 + fraction % 10000);
        *point = '.';
    }
    return text;
}

static char *print_corner(char *text, uint32_t index, bool has_normal)
{
    *text++ = ' ';
    char *end = gi_print_whole(text, index + 1ULL);
    return has_normal ? mempcpy(stpcpy(end, "//"), text, (size_t)(end - text)) : end;
}

static void end_line(gi_sink *sink, char *end)
{
    *end = '\n';
    sink->next = end + 1;
}

void gi_obj_write(gi_sink *sink, const gpuimg_host_mesh *mesh)
{
    gi_sink_print(sink, "# %zu vertices, %zu triangles\n", mesh->vertex_count,
                  mesh->triangle_count);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        char *text = print_vector(stpcpy(gi_sink_reserve(sink), "v"), mesh->positions + 3 * i);
        end_line(sink, mesh->colours ? print_colour(text, mesh->colours + 3 * i) : text);
    }
    for (size_t i = 0; mesh->normals && i < mesh->vertex_count; i++)
        end_line(sink, print_vector(stpcpy(gi_sink_reserve(sink), "vn"), mesh->normals + 3 * i));
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        char *text = stpcpy(gi_sink_reserve(sink), "f");
        for (size_t corner = 0; corner < 3; corner++)
            text = print_corner(text, mesh->triangles[3 * i + corner], mesh->normals != NULL);
        end_line(sink, text);
    }
}
