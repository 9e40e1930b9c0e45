/* Mesh files, read back by hand. */
#include "fixtures.h"

#include "io/bytes.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

static const float positions[] = {0, 0, 0, 2, 0, 0, 0, 0.1F, 0, -1e-20F, 3e20F, 1};
static const float normals[] = {0, 0, 1, 0, 1, 0, 1, 0, 0, 0.6F, 0.8F, 0};
static const uint8_t colours[] = {0, 128, 255, 1, 2, 3, 4, 5, 6, 7, 8, 9};
static const uint32_t triangles[] = {0, 1, 2, 3, 3, 1};
static const gpuimg_host_mesh full = {4, 2, positions, normals, colours, triangles};
static const gpuimg_host_mesh bare = {4, 2, positions, NULL, NULL, triangles};
static const gpuimg_host_mesh empty = {0};

static gpuimg_status write_mesh(const char *path, const gpuimg_host_mesh *mesh)
{
    gpuimg_writer *writer = NULL;
    assert_ok(gpuimg_writer_open(path, NULL, &writer, &error));
    gpuimg_status status = gpuimg_writer_put_mesh(writer, mesh, &error);
    if (status == GPUIMG_OK)
        status = gpuimg_writer_commit(writer, &error);
    gpuimg_writer_close(writer);
    return status;
}

/* A written file, to be taken apart from its start. */
struct file {
    uint8_t *bytes;
    size_t size, at;
};

static struct file written(const char *path, const gpuimg_host_mesh *mesh)
{
    struct file file = {0};
    assert_ok(write_mesh(path, mesh));
    file.bytes = load(path, &file.size);
    return file;
}

static void take(struct file *file, blob wanted)
{
    assert_in_range(wanted.size, 0, file->size - file->at);
    assert_memory_equal(file->bytes + file->at, wanted.bytes, wanted.size);
    file->at += wanted.size;
}

static uint32_t take_word(struct file *file)
{
    assert_in_range(4, 0, file->size - file->at);
    file->at += 4;
    return gi_load_little(file->bytes + file->at - 4, 4);
}

static void take_words(struct file *file, const void *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        assert_memory_equal(&(uint32_t){take_word(file)}, (const char *)words + 4 * i, 4);
}

static void finish(struct file *file)
{
    assert_int_equal(file->at, file->size);
    free(file->bytes);
}

#define PLY(vertices)                                                 \
    "ply\nformat binary_little_endian 1.0\nelement vertex " #vertices \
    "\nproperty float x\nproperty float y\nproperty float z\n"
#define PLY_FACES(faces) \
    "element face " #faces "\nproperty list uchar int vertex_indices\nend_header\n"

TEST(ply_has_a_record_for_each_vertex_and_triangle)
{
    struct file file = written("a.ply", &full);
    take(&file,
         BLOB(PLY(4) "property float nx\nproperty float ny\nproperty float nz\n"
                     "property uchar red\nproperty uchar green\nproperty uchar blue\n" PLY_FACES(
                         2)));
    for (size_t i = 0; i < 12; i += 3) {
        take_words(&file, positions + i, 3);
        take_words(&file, normals + i, 3);
        take(&file, (blob){colours + i, 3});
    }
    for (size_t i = 0; i < 6; i += 3) {
        take(&file, BLOB("\3"));
        take_words(&file, triangles + i, 3);
    }
    finish(&file);
    assert_ok(write_mesh("a.ply", &empty));
    assert_file_is("a.ply", BLOB(PLY(0) PLY_FACES(0)));
}

TEST(obj_counts_from_one)
{
    assert_ok(write_mesh("a.obj", &full));
    assert_file_is("a.obj", BLOB("# 4 vertices, 2 triangles\n"
                                 "v 0 0 0 0.0000 0.5020 1.0000\n"
                                 "v 2 0 0 0.0040 0.0079 0.0118\n"
                                 "v 0 0.1 0 0.0157 0.0197 0.0236\n"
                                 "v -1e-20 3e20 1 0.0275 0.0314 0.0353\n"
                                 "vn 0 0 1\nvn 0 1 0\nvn 1 0 0\nvn 0.6 0.8 0\n"
                                 "f 1//1 2//2 3//3\nf 4//4 4//4 2//2\n"));
    assert_ok(write_mesh("a.obj", &bare));
    assert_file_is("a.obj", BLOB("# 4 vertices, 2 triangles\nv 0 0 0\nv 2 0 0\nv 0 0.1 0\n"
                                 "v -1e-20 3e20 1\nf 1 2 3\nf 4 4 2\n"));
}

TEST(stl_gives_a_triangle_without_area_a_finite_normal)
{
    struct file file = written("a.STL", &full);
    assert_memory_not_equal(file.bytes, "solid", 5);
    file.at = 80;
    assert_int_equal(take_word(&file), 2);
    for (size_t i = 0; i < 2; i++) {
        for (size_t axis = 0; axis < 3; axis++)
            assert_int_equal(take_word(&file) << 1, i == 0 && axis == 2 ? 0x7f000000 : 0);
        for (size_t corner = 0; corner < 3; corner++)
            take_words(&file, positions + 3 * (size_t)triangles[3 * i + corner], 3);
        take(&file, BLOB("\0\0"));
    }
    finish(&file);
    file = written("a.stl", &empty);
    file.at = 80;
    assert_int_equal(take_word(&file), 0);
    finish(&file);
}

static void take_json(struct file *file, const char *words)
{
    take(file, BLOB("glTF\2\0\0\0"));
    assert_int_equal(take_word(file), file->size);
    const uint32_t length = take_word(file);
    assert_int_equal(length % 4, 0);
    take(file, BLOB("JSON"));
    assert_contains((char *)file->bytes + file->at, words);
    file->at += length;
}

TEST(glb_has_bounds_and_linear_colours)
{
    struct file file = written("a.glb", &full);
    take_json(&file, "\"count\":4,\"min\":[-1e-20,0,0],\"max\":[2,3e20,1]}");
    assert_int_equal(take_word(&file), 3 * sizeof positions + sizeof triangles);
    take(&file, BLOB("BIN\0"));
    take_words(&file, positions, 12);
    take_words(&file, normals, 12);
    static const double light[] = {0, 0.2158605, 1, 0.0003035};
    for (size_t i = 0; i < 12; i++) {
        float found = 0;
        memcpy(&found, &(uint32_t){take_word(&file)}, sizeof found);
        assert_true(i >= GI_COUNT(light) || fabs(found - light[i]) < 1e-7);
    }
    take_words(&file, triangles, 6);
    finish(&file);

    file = written("a.glb", &empty);
    take_json(&file, "\"surface\"}],\"buffers\":[{\"byteLength\":4}]");
    take(&file, BLOB("\4\0\0\0BIN\0\0\0\0\0"));
    finish(&file);
}

TEST(a_mesh_longer_than_the_buffer_arrives_whole)
{
    enum {
        TRIANGLES = 50000
    };
    static uint32_t many[3 * TRIANGLES];
    for (size_t i = 0; i < GI_COUNT(many); i++)
        many[i] = (uint32_t)(i * i / 7 % 4);
    const gpuimg_host_mesh mesh = {4, TRIANGLES, positions, NULL, NULL, many};
    struct file file = written("a.glb", &mesh);
    take_json(&file, "{\"POSITION\":0},\"indices\":1");
    file.at += 8 + sizeof positions;
    take_words(&file, many, GI_COUNT(many));
    finish(&file);
    assert_int_equal(symlink("/dev/full", "full.stl"), 0);
    assert_fails(write_mesh("full.stl", &mesh), GPUIMG_ERROR_INPUT, "free some space");
}

TEST(what_a_format_cannot_hold_is_refused)
{
    const size_t beyond = (size_t)UINT32_MAX + 1;
    assert_fails(write_mesh("b.ply", &(gpuimg_host_mesh){beyond}), GPUIMG_ERROR_INPUT, "32-bit");
    assert_fails(write_mesh("b.stl", &(gpuimg_host_mesh){3, beyond}), GPUIMG_ERROR_INPUT,
                 "write ply");
    assert_fails(write_mesh("b.glb", &(gpuimg_host_mesh){3, beyond / 12}), GPUIMG_ERROR_INPUT,
                 "write ply");
    assert_fails(write_mesh("b.obj", &(gpuimg_host_mesh){3, 2, positions, .triangles = triangles}),
                 GPUIMG_ERROR_USAGE, "index 3");
    assert_fails(write_mesh("b.obj", &(gpuimg_host_mesh){1, 0, (float[]){0, NAN, 0}}),
                 GPUIMG_ERROR_INPUT, "not finite");
    assert_fails(write_mesh("b.png", &full), GPUIMG_ERROR_USAGE, "cannot hold a mesh");
    assert_int_not_equal(access("b.obj", F_OK), 0);

    gpuimg_writer *writer = NULL;
    assert_ok(gpuimg_writer_open("b", GPUIMG_WRITE_PARAMS(.format = gpuimg_mesh_format_find("PLY")),
                                 &writer, &error));
    const gpuimg_image pixel = {{1, 1, 1, GPUIMG_U8}, &(uint8_t){0}, 1};
    assert_fails(gpuimg_writer_put(writer, &pixel, &error), GPUIMG_ERROR_USAGE, "not images");
    assert_fails(gpuimg_writer_commit(writer, &error), GPUIMG_ERROR_USAGE, "no mesh");
    assert_ok(gpuimg_writer_put_mesh(writer, &full, &error));
    assert_fails(gpuimg_writer_put_mesh(writer, &full, &error), GPUIMG_ERROR_USAGE, "one mesh");
    gpuimg_writer_close(writer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ply_has_a_record_for_each_vertex_and_triangle),
        cmocka_unit_test(obj_counts_from_one),
        cmocka_unit_test(stl_gives_a_triangle_without_area_a_finite_normal),
        cmocka_unit_test(glb_has_bounds_and_linear_colours),
        cmocka_unit_test(a_mesh_longer_than_the_buffer_arrives_whole),
        cmocka_unit_test(what_a_format_cannot_hold_is_refused),
    };
    return RUN_SUITE(tests);
}
