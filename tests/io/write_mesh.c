/* Writes an octahedron, or with a second argument an empty mesh, for other programs to read. */
#include <gpuimg/io.h>

#include <stdio.h>

int main(int argc, char **argv)
{
    static const float positions[] = {0.1F, 0,  0, -0.1F, 0, 0, 0, 2, 0,
                                      0,    -2, 0, 0,     0, 3, 0, 0, -3};
    static const float normals[] = {1, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1};
    static const uint32_t triangles[] = {0, 2, 4, 2, 1, 4, 1, 3, 4, 3, 0, 4,
                                         2, 0, 5, 1, 2, 5, 3, 1, 5, 0, 3, 5};
    uint8_t colours[18];
    for (size_t i = 0; i < sizeof colours; i++)
        colours[i] = (uint8_t)(15 * i);
    const gpuimg_host_mesh octahedron = {6, 8, positions, normals, colours, triangles};
    const gpuimg_host_mesh empty = {0};

    gpuimg_error error = {.message = "usage: write_mesh FILE [empty]"};
    gpuimg_writer *writer = NULL;
    const bool failed = argc < 2 || gpuimg_writer_open(argv[1], NULL, &writer, &error) ||
                        gpuimg_writer_put_mesh(writer, argc > 2 ? &empty : &octahedron, &error) ||
                        gpuimg_writer_commit(writer, &error);
    gpuimg_writer_close(writer);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    return failed;
}
