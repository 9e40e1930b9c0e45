/* A file is written whole or not at all. */
#include "fixtures.h"
#include "support/skip.h"

#include "io/output.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static uint8_t letter = 'a';
static const gpuimg_image pixel = {{1, 1, 1, GPUIMG_U8}, &letter, 1};

#define PIXEL_FILE "P5\n1 1\n255\na"

static void assert_no_temporary_file(void)
{
    glob_t found;
    assert_int_equal(glob(".gpuimg*", 0, NULL, &found), GLOB_NOMATCH);
    globfree(&found);
}

static mode_t mode_of(const char *path)
{
    struct stat facts = {0};
    assert_int_equal(lstat(path, &facts), 0);
    return facts.st_mode;
}

TEST(the_path_changes_only_on_commit)
{
    for (int commits = 0; commits < 2; commits++) {
        gpuimg_writer *writer = NULL;
        assert_ok(gpuimg_writer_open(save("a.pgm", BLOB("old")), NULL, &writer, &error));
        assert_ok(gpuimg_writer_put(writer, &pixel, &error));
        assert_ok(gpuimg_writer_put(writer, &pixel, &error));
        assert_file_is("a.pgm", BLOB("old"));
        if (!gpuimg_writer_temporary_path(writer))
            assert_no_temporary_file();
        if (commits)
            assert_ok(gpuimg_writer_commit(writer, &error));
        gpuimg_writer_close(writer);
        assert_file_is("a.pgm", commits ? BLOB(PIXEL_FILE PIXEL_FILE) : BLOB("old"));
        assert_no_temporary_file();
    }
}

TEST(a_new_file_never_has_another_name)
{
    const int events = inotify_init1(IN_NONBLOCK);
    assert_true(inotify_add_watch(events, ".", IN_CREATE) >= 0);
    gi_output output;
    assert_ok(gi_output_open(&output, "fresh", &error));
    const bool is_nameless = !output.temporary;
    assert_ok(gi_write_all(output.fd, "new", 3, &error));
    assert_ok(gi_output_commit(&output, &error));
    gi_output_close(&output);
    assert_file_is("fresh", BLOB("new"));

    _Alignas(struct inotify_event) char first[sizeof(struct inotify_event) + 256];
    assert_true(read(events, first, sizeof first) > 0);
    close(events);
    if (is_nameless)
        assert_string_equal(first + offsetof(struct inotify_event, name), "fresh");
}

TEST(a_named_temporary_file_does_the_same)
{
    for (int commits = 0; commits < 2; commits++) {
        gi_output output;
        assert_ok(gi_output_open_named(&output, save("a", BLOB("old")), &error));
        assert_ok(gi_write_all(output.fd, "new", 3, &error));
        assert_file_is(output.temporary, BLOB("new"));
        if (commits)
            assert_ok(gi_output_commit(&output, &error));
        gi_output_close(&output);
        assert_file_is("a", commits ? BLOB("new") : BLOB("old"));
        assert_no_temporary_file();
    }
}

TEST(permissions_are_the_old_files_or_the_umasks)
{
    const mode_t before = umask(027);
    write_file("fresh.pgm", &pixel);
    assert_int_equal(mode_of("fresh.pgm") & 0777, 0640);
    chmod("fresh.pgm", 0606);
    write_file("fresh.pgm", &pixel);
    assert_int_equal(mode_of("fresh.pgm") & 0777, 0606);
    umask(before);

    chmod(save("locked.pgm", BLOB("old")), 0444);
    assert_fails(gpuimg_write_image("locked.pgm", NULL, &pixel, &error), GPUIMG_ERROR_INPUT,
                 "read-only");
    assert_file_is("locked.pgm", BLOB("old"));
}

TEST(symbolic_links_are_written_through)
{
    assert_int_equal(mkdir("folder", 0777), 0);
    assert_int_equal(symlink("folder/hop", "link.pgm"), 0);
    assert_int_equal(symlink("real", "folder/hop"), 0);
    for (int exists = 0; exists < 2; exists++) {
        write_file("link.pgm", &pixel);
        assert_true(S_ISLNK(mode_of("link.pgm")) && S_ISLNK(mode_of("folder/hop")));
        assert_file_is("folder/real", BLOB(PIXEL_FILE));
        save("folder/real", BLOB("old"));
    }
    assert_int_equal(symlink("loop.pgm", "loop.pgm"), 0);
    assert_fails(gpuimg_write_image("loop.pgm", NULL, &pixel, &error), GPUIMG_ERROR_INPUT, "link");
}

TEST(a_fifo_gets_each_image_at_once)
{
    assert_int_equal(mkfifo("fifo.pgm", 0666), 0);
    const int fd = open("fifo.pgm", O_RDONLY | O_NONBLOCK);
    gpuimg_writer *writer = NULL;
    assert_ok(gpuimg_writer_open("fifo.pgm", NULL, &writer, &error));
    assert_ok(gpuimg_writer_put(writer, &pixel, &error));
    char received[32] = "";
    assert_int_equal(read(fd, received, sizeof received), strlen(PIXEL_FILE));
    assert_string_equal(received, PIXEL_FILE);
    assert_ok(gpuimg_writer_commit(writer, &error));
    gpuimg_writer_close(writer);
    assert_true(S_ISFIFO(mode_of("fifo.pgm")));
    close(fd);
}

TEST(a_descriptors_path_adds_to_its_file)
{
    const int fd = open(save("log", BLOB("old")), O_WRONLY | O_APPEND);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", fd);
    assert_ok(gpuimg_write_image(path, GPUIMG_WRITE_PARAMS(.format = gpuimg_format_find("pgm")),
                                 &pixel, &error));
    assert_file_is("log", BLOB("old" PIXEL_FILE));
    close(fd);
}

static gpuimg_status write_under_limit(const gpuimg_format *format, const gpuimg_image *image)
{
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, usual.rlim_max});
    const gpuimg_status status =
        gpuimg_write_image("a", GPUIMG_WRITE_PARAMS(.format = format, .threads = 2), image, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    return status;
}

TEST(a_failed_write_leaves_the_old_file_in_any_format)
{
    gpuimg_image image = random_image(LAYOUT(1500, 1500, 1, GPUIMG_U8), 1);
    const gpuimg_format *format = NULL;
    for (size_t i = 0; (format = gpuimg_format_at(i)); i++) {
        if (!format->available)
            continue;
        save("a", BLOB("old"));
        assert_fails(write_under_limit(format, &image), GPUIMG_ERROR_INPUT, "File too large");
        assert_file_is("a", BLOB("old"));
        assert_no_temporary_file();
    }
    gpuimg_image_free(&image);
}

TEST(a_full_disk_is_reported_and_ends_the_writer)
{
    const int fd = open("/dev/full", O_WRONLY);
    if (fd < 0)
        skip_because("there is no /dev/full");
    gpuimg_writer *writer = NULL;
    assert_ok(gpuimg_writer_open_fd(fd, GPUIMG_WRITE_PARAMS(.format = gpuimg_format_find("png")),
                                    &writer, &error));
    assert_fails(gpuimg_writer_put(writer, &pixel, &error), GPUIMG_ERROR_INPUT, "free some space");
    assert_fails(gpuimg_writer_commit(writer, &error), GPUIMG_ERROR_INPUT, "failed");
    gpuimg_writer_close(writer);
    assert_int_equal(close(fd), 0);
}

TEST(misuse_is_explained)
{
    gpuimg_writer *writer = NULL;
    assert_fails(gpuimg_writer_open("a.gif", NULL, &writer, &error), GPUIMG_ERROR_USAGE,
                 "`format`");
    assert_fails(gpuimg_writer_open_fd(1, NULL, &writer, &error), GPUIMG_ERROR_USAGE, "`format`");
    assert_fails(gpuimg_writer_open("missing/a.png", NULL, &writer, &error), GPUIMG_ERROR_INPUT,
                 "create its folder");
    assert_null(writer);

    assert_ok(gpuimg_writer_open("once.PNG", NULL, &writer, &error));
    assert_fails(gpuimg_writer_commit(writer, &error), GPUIMG_ERROR_USAGE, "no image");
    assert_ok(gpuimg_writer_put(writer, &pixel, &error));
    assert_fails(gpuimg_writer_put(writer, &pixel, &error), GPUIMG_ERROR_USAGE, "holds one image");
    gpuimg_writer_close(writer);
    assert_int_not_equal(access("once.PNG", F_OK), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_path_changes_only_on_commit),
        cmocka_unit_test(a_new_file_never_has_another_name),
        cmocka_unit_test(a_named_temporary_file_does_the_same),
        cmocka_unit_test(permissions_are_the_old_files_or_the_umasks),
        cmocka_unit_test(symbolic_links_are_written_through),
        cmocka_unit_test(a_fifo_gets_each_image_at_once),
        cmocka_unit_test(a_descriptors_path_adds_to_its_file),
        cmocka_unit_test(a_failed_write_leaves_the_old_file_in_any_format),
        cmocka_unit_test(a_full_disk_is_reported_and_ends_the_writer),
        cmocka_unit_test(misuse_is_explained),
    };
    return RUN_SUITE(tests);
}
