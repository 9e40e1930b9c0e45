/* Binary glTF 2.0: a chunk of JSON that describes lists, and a chunk that holds them in turn. */
#include "base/decimal.h"
#include "base/size.h"
#include "io/mesh/mesh.h"

#include <math.h>

enum {
    FILE_HEADER = 12,
    CHUNK_HEADER = 8,
    LONGEST_JSON = 4096,
    ITEM_SIZE = 12, /* a triangle, or a vertex in any of its lists */

    /* glTF's names for these are OpenGL's numbers. */
    UNSIGNED_INT = 5125,
    FLOAT = 5126,
    ARRAY_BUFFER = 34962,
    ELEMENT_ARRAY_BUFFER = 34963,
};

static size_t vertex_lists(const gpuimg_host_mesh *mesh)
{
    return 1 + (mesh->normals != NULL) + (mesh->colours != NULL);
}

/* An empty mesh gets one word, since VTK reads no file without this chunk. */
static uint64_t binary_size(const gpuimg_host_mesh *mesh)
{
    if (mesh->triangle_count == 0)
        return 4;
    return ITEM_SIZE * ((uint64_t)vertex_lists(mesh) * mesh->vertex_count + mesh->triangle_count);
}

bool gi_glb_holds(const gpuimg_host_mesh *mesh)
{
    return mesh->triangle_count <= UINT32_MAX && binary_size(mesh) <= UINT32_MAX - LONGEST_JSON;
}

static void print_vector(gi_sink *sink, const char *name, const float vector[3])
{
    char text[3][GI_FLOAT_TEXT_SIZE];
    for (size_t i = 0; i < 3; i++)
        gi_print_float(text[i], vector[i]);
    gi_sink_print(sink, ",\"%s\":[%s,%s,%s]", name, text[0], text[1], text[2]);
}

static void print_bounds(gi_sink *sink, const gpuimg_host_mesh *mesh)
{
    float low[3] = {INFINITY, INFINITY, INFINITY};
    float high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        for (size_t axis = 0; axis < 3; axis++) {
            const float value = mesh->positions[3 * i + axis];
            low[axis] = value < low[axis] ? value : low[axis];
            high[axis] = value > high[axis] ? value : high[axis];
        }
    }
    print_vector(sink, "min", low);
    print_vector(sink, "max", high);
}

/* Without a material of its own, a mesh is shown as metal, and from outside only. */
static void print_mesh(gi_sink *sink, const gpuimg_host_mesh *mesh)
{
    gi_sink_print(sink, "\"materials\":[{\"doubleSided\":true,"
                        "\"pbrMetallicRoughness\":{\"metallicFactor\":0,\"roughnessFactor\":0.5}}],"
                        "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0");
    if (mesh->normals)
        gi_sink_print(sink, ",\"NORMAL\":1");
    if (mesh->colours)
        gi_sink_print(sink, ",\"COLOR_0\":%zu", vertex_lists(mesh) - 1);
    gi_sink_print(sink, "},\"indices\":%zu,\"material\":0}]}],", vertex_lists(mesh));
}

static void print_lists(gi_sink *sink, const gpuimg_host_mesh *mesh)
{
    const size_t lists = vertex_lists(mesh);
    gi_sink_print(sink, "\"accessors\":[");
    for (size_t i = 0; i < lists; i++) {
        gi_sink_print(sink,
                      "{\"bufferView\":%zu,\"componentType\":%d,\"type\":\"VEC3\",\"count\":%zu", i,
                      FLOAT, mesh->vertex_count);
        if (i == 0)
            print_bounds(sink, mesh);
        gi_sink_print(sink, "},");
    }
    gi_sink_print(sink,
                  "{\"bufferView\":%zu,\"componentType\":%d,\"type\":\"SCALAR\",\"count\":%zu}],",
                  lists, UNSIGNED_INT, 3 * mesh->triangle_count);

    gi_sink_print(sink, "\"bufferViews\":[");
    for (size_t i = 0; i <= lists; i++)
        gi_sink_print(sink, "{\"buffer\":0,\"byteOffset\":%zu,\"byteLength\":%zu,\"target\":%d}%s",
                      i * ITEM_SIZE * mesh->vertex_count,
                      ITEM_SIZE * (i < lists ? mesh->vertex_count : mesh->triangle_count),
                      i < lists ? ARRAY_BUFFER : ELEMENT_ARRAY_BUFFER, i < lists ? "," : "],");
}

/* glTF has no empty lists, so without triangles the node has no mesh. */
static void print_json(gi_sink *sink, const gpuimg_host_mesh *mesh)
{
    gi_sink_print(sink, "{\"asset\":{\"version\":\"2.0\",\"generator\":\"gpuimg\"},"
                        "\"scene\":0,\"scenes\":[{\"nodes\":[0]}],");
    gi_sink_print(sink, "\"nodes\":[{\"name\":\"surface\"%s}],",
                  mesh->triangle_count ? ",\"mesh\":0" : "");
    if (mesh->triangle_count > 0) {
        print_mesh(sink, mesh);
        print_lists(sink, mesh);
    }
    gi_sink_print(sink, "\"buffers\":[{\"byteLength\":%zu}]}", (size_t)binary_size(mesh));
}

/* glTF's colours are linear light. */
static void write_colours(gi_sink *sink, const gpuimg_host_mesh *mesh)
{
    float light[UINT8_MAX + 1];
    for (size_t i = 0; i < GI_COUNT(light); i++) {
        const double level = (double)i / UINT8_MAX;
        light[i] = (float)(level <= 0.04045 ? level / 12.92 : pow((level + 0.055) / 1.055, 2.4));
    }
    for (size_t i = 0; i < 3 * mesh->vertex_count; i++)
        sink->next = gi_put_words(gi_sink_reserve(sink), &light[mesh->colours[i]], 1);
}

static char *put_word(char *bytes, uint64_t word)
{
    return gi_put_words(bytes, &(uint32_t){(uint32_t)word}, 1);
}

void gi_glb_write(gi_sink *sink, const gpuimg_host_mesh *mesh)
{
    /* The sink is fresh, so the headers stay in its buffer until the JSON's length is known. */
    char *header = sink->next;
    const char *json = sink->next += FILE_HEADER + CHUNK_HEADER;
    print_json(sink, mesh);
    while ((sink->next - json) % 4 != 0)
        *sink->next++ = ' ';
    const size_t json_size = (size_t)(sink->next - json);

    header = put_word(mempcpy(header, "glTF", 4), 2);
    header = put_word(header, FILE_HEADER + 2 * CHUNK_HEADER + json_size + binary_size(mesh));
    mempcpy(put_word(header, json_size), "JSON", 4);

    sink->next = mempcpy(put_word(gi_sink_reserve(sink), binary_size(mesh)), "BIN", 4);
    if (mesh->triangle_count == 0) {
        sink->next = put_word(sink->next, 0);
        return;
    }
    gi_sink_words(sink, mesh->positions, 3 * mesh->vertex_count);
    if (mesh->normals)
        gi_sink_words(sink, mesh->normals, 3 * mesh->vertex_count);
    if (mesh->colours)
        write_colours(sink, mesh);
    gi_sink_words(sink, mesh->triangles, 3 * mesh->triangle_count);
}
