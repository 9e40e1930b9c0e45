/* Text files in a program whose locale has a decimal comma. */
#include "support/skip.h"
#include "volumes.h"

#include <locale.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* Few systems have such a locale installed, so one is made here. */
static void use_decimal_comma(void)
{
    save("comma.def", BLOB("LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\n"
                           "END LC_NUMERIC\n"));
    char *const command[] = {"localedef", "--quiet", "-c", "-i", "comma.def", "./comma", NULL};
    pid_t child = 0;
    if (posix_spawnp(&child, command[0], NULL, NULL, command, environ) == 0)
        waitpid(child, NULL, 0);
    setenv("LOCPATH", ".", 1);
    if (!setlocale(LC_NUMERIC, "comma"))
        skip_because("localedef made no locale with a decimal comma");
    assert_string_equal(localeconv()->decimal_point, ",");
}

TEST(numbers_keep_their_point)
{
    use_decimal_comma();
    save("a.cube",
         BLOB("a\nb\n0 0.5 0 0\n1 1.5 0 0\n1 0 1 0\n2 0 0 1\n0.25 1.500000000000000000001"));
    save("a.nrrd", BLOB("NRRD0004\ntype: float\ndimension: 3\nsizes: 1 1 2\nspacings: 1.5 1 1\n"
                        "space origin: (0.5,0,0)\nencoding: ascii\n\n0.25 1.5"));
    for (int i = 0; i < 2; i++) {
        gpuimg_host_volume volume = read_volume(i ? "a.nrrd" : "a.cube", NULL);
        assert_true(volume.volume.origin[0] == 0.5 && volume.volume.axes[0][0] == 1.5);
        expect_volume(volume, SHAPE(1, 1, 2), GPUIMG_F32, SAMPLES(0.25, 1.5));
    }
    gpuimg_image grid;
    assert_ok(gpuimg_read_grid(save("grid", BLOB("0.25 1.5")), NULL, &grid, &error));
    expect(grid, LAYOUT(2, 1, 1, GPUIMG_F64), SAMPLES(0.25, 1.5));
    expect(read_blob(BLOB("Pf 1 1 0.5\n\x3f\x80\0\0")), LAYOUT(1, 1, 1, GPUIMG_F32), SAMPLES(1));

    gpuimg_writer *writer = NULL;
    assert_ok(gpuimg_writer_open("a.obj", NULL, &writer, &error));
    const gpuimg_host_mesh point = {1, 0, (float[]){0.5F, 1234.5F, 0}};
    assert_ok(gpuimg_writer_put_mesh(writer, &point, &error));
    assert_ok(gpuimg_writer_commit(writer, &error));
    gpuimg_writer_close(writer);
    assert_file_is("a.obj", BLOB("# 1 vertices, 0 triangles\nv 0.5 1234.5 0\n"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(numbers_keep_their_point)};
    return RUN_SUITE(tests);
}
