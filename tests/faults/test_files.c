/* Every reader and writer, with memory and disk space running out. */
#include "io/volumes.h"
#include "support/skip.h"
#include "trial.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define TARGET "out/file"
#define OLD_CONTENT BLOB("what was there")

enum {
    VISITS = 4
};

static const char *corpus;

static gpuimg_status read_images(const void *path)
{
    gpuimg_reader *reader = NULL;
    gpuimg_status status = gpuimg_reader_open(path, NULL, &reader, &error);
    for (bool has_more = status == GPUIMG_OK; has_more;) {
        gpuimg_image image;
        status = gpuimg_reader_next(reader, &image, &error);
        has_more = image.data != NULL;
        note_image(&image);
        gpuimg_image_free(&image);
    }
    gpuimg_reader_close(reader);
    return status;
}

static gpuimg_status note_and_free(gpuimg_status status, gpuimg_image *image)
{
    note_image(image);
    gpuimg_image_free(image);
    return status;
}

static gpuimg_status read_mask(const void *path)
{
    gpuimg_image image;
    return note_and_free(gpuimg_read_mask(path, NULL, &image, &error), &image);
}

static gpuimg_status read_grid(const void *path)
{
    gpuimg_image image;
    return note_and_free(gpuimg_read_grid(path, NULL, &image, &error), &image);
}

static gpuimg_status read_lattice(const void *path)
{
    gpuimg_host_volume host;
    const gpuimg_status status = gpuimg_read_volume(path, NULL, &host, &error);
    note_image(&host.samples);
    note(host.volume.axes, sizeof host.volume.axes);
    note(&host.volume.atom_count, sizeof host.volume.atom_count);
    gpuimg_host_volume_free(&host);
    return status;
}

static void try_reader(gpuimg_status (*read)(const void *), const char *path)
{
    try_faults(&(trial){path, path, read, .visits = VISITS});
}

/* Tries a reader on those files of the fuzz corpus that it takes. */
static void try_corpus(gpuimg_status (*read)(const void *))
{
    glob_t files;
    size_t taken = 0;
    assert_int_equal(glob(corpus, 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        if (read(files.gl_pathv[i]) == GPUIMG_OK) {
            try_reader(read, files.gl_pathv[i]);
            taken++;
        }
    }
    globfree(&files);
    assert_true(taken > 0);
}

TEST(reading_the_corpus)
{
    try_corpus(read_images);
    try_corpus(read_lattice);
    try_corpus(read_mask);
    try_corpus(read_grid);
}

TEST(reading_volumes_of_several_files)
{
    assert_int_equal(mkdir("slices", 0777), 0);
    save("slices/1.pgm", BLOB("P2 1 1 255 1\n"));
    append_gzip("slices/2.pgm.gz", BLOB("P2 1 1 255 2\n"), 1);
    try_reader(read_lattice, "slices");
    save("data", BLOB("12"));
    try_reader(read_lattice, save_text("NRRD0004\ntype: uchar\ndimension: 3\nsizes: 1 1 2\n"
                                       "encoding: raw\ndata file: data\n"));
}

typedef struct writing {
    gpuimg_write_params params;
    const gpuimg_image *image; /* NULL for a mesh */
    bool is_stream;
    size_t slices; /* 0 unless the image is a volume's samples */
} writing;

static gpuimg_status put_all(gpuimg_writer *writer, const writing *what)
{
    static const float corners[] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    static const uint8_t colours[9] = {255};
    static const uint32_t triangle[] = {0, 1, 2};
    static const gpuimg_host_mesh mesh = {3, 1, corners, corners, colours, triangle};
    if (what->slices) {
        const gpuimg_host_volume volume = {
            *what->image,
            {.slices = what->slices, .origin = {1}, .axes = {{2}, {0, 2}, {0, 0, 3}}}};
        GI_TRY(gpuimg_writer_put_volume(writer, &volume, &error));
        return gpuimg_writer_commit(writer, &error);
    }
    if (what->params.format->holds_many)
        GI_TRY(gpuimg_writer_put(writer, what->image, &error));
    GI_TRY(what->image ? gpuimg_writer_put(writer, what->image, &error)
                       : gpuimg_writer_put_mesh(writer, &mesh, &error));
    return gpuimg_writer_commit(writer, &error);
}

/* Stands for a pipe, in that it is opened before and never renamed. */
static int stream;

static gpuimg_status write_all(const void *subject)
{
    const writing *what = subject;
    gpuimg_writer *writer = NULL;
    GI_TRY(what->is_stream ? gpuimg_writer_open_fd(stream, &what->params, &writer, &error)
                           : gpuimg_writer_open(TARGET, &what->params, &writer, &error));
    const gpuimg_status status = put_all(writer, what);
    gpuimg_writer_close(writer);
    return status;
}

static void inspect_folder(const void *subject, gpuimg_status status)
{
    const writing *what = subject;
    assert_int_equal(count_files("out"), 1);
    if (status != GPUIMG_OK || what->is_stream)
        assert_file_is(TARGET, OLD_CONTENT);
    size_t size = 0;
    uint8_t *bytes = load(what->is_stream ? "stream" : TARGET, &size);
    note(bytes, size);
    save("written", (blob){bytes, size});
    free(bytes);
    save(TARGET, OLD_CONTENT);
    assert_int_equal(ftruncate(stream, 0), 0);
}

static void try_slices(const gpuimg_format *format, unsigned compression, const gpuimg_image *image,
                       size_t slices)
{
    mkdir("out", 0777);
    save(TARGET, OLD_CONTENT);
    stream = open("stream", O_WRONLY | O_CREAT | O_APPEND, 0666);
    for (int is_stream = 0; is_stream < 2; is_stream++) {
        const writing what = {
            *GPUIMG_WRITE_PARAMS(.format = format, .threads = 3, .compression = compression), image,
            is_stream, slices};
        try_faults(&(trial){format->name, &what, write_all, inspect_folder, VISITS});
    }
    close(stream);
    if (image)
        try_reader(slices ? read_lattice : read_images, "written");
}

static void try_writer(const gpuimg_format *format, unsigned compression, const gpuimg_image *image)
{
    try_slices(format, compression, image, 0);
}

static bool can_hold(const gpuimg_format *format, const gpuimg_image *image)
{
    return gpuimg_write_image("held", GPUIMG_WRITE_PARAMS(.format = format), image, NULL) ==
           GPUIMG_OK;
}

TEST(writing_and_reading_every_format_of_images)
{
    const gpuimg_layout layouts[] = {
        {9, 7, 1, GPUIMG_U8, 1},
        {9, 7, 1, GPUIMG_U16, 999},
        {9, 7, 3, GPUIMG_U8},
        {9, 7, 3, GPUIMG_F32},
    };
    for (size_t i = 0; i < GI_COUNT(layouts); i++) {
        gpuimg_image image = random_image(layouts[i], i);
        add_metadata(&image, 400);
        const gpuimg_format *format = NULL;
        for (size_t k = 0; (format = gpuimg_format_at(k)); k++)
            if (format->available && can_hold(format, &image))
                try_writer(format, 0, &image);
        gpuimg_image_free(&image);
    }
}

TEST(writing_and_reading_every_format_of_volumes)
{
    gpuimg_image image = random_image(LAYOUT(5, 12, 1, GPUIMG_U8), 1);
    const gpuimg_format *format = NULL;
    for (size_t i = 0; (format = gpuimg_volume_format_at(i)); i++)
        for (unsigned compression = 1; format->available && compression <= 2; compression++)
            try_slices(format, compression, &image, 3);
    gpuimg_image_free(&image);
}

/* Copies each volume of the file "series" in the format of that name. */
static gpuimg_status copy_volumes(const void *name)
{
    gpuimg_reader *reader = NULL;
    gpuimg_writer *writer = NULL;
    gpuimg_status status = gpuimg_reader_open(
        "series", GPUIMG_READ_PARAMS(.mode = GPUIMG_READ_VOLUMES), &reader, &error);
    if (status == GPUIMG_OK)
        status = gpuimg_writer_open("copy",
                                    GPUIMG_WRITE_PARAMS(.format = gpuimg_volume_format_find(name)),
                                    &writer, &error);
    for (bool has_more = status == GPUIMG_OK; has_more;) {
        gpuimg_host_volume volume;
        status = gpuimg_reader_next_volume(reader, &volume, &error);
        note_image(&volume.samples);
        if (volume.samples.data)
            status = gpuimg_writer_put_volume(writer, &volume, &error);
        has_more = volume.samples.data && status == GPUIMG_OK;
        gpuimg_host_volume_free(&volume);
    }
    if (status == GPUIMG_OK)
        status = gpuimg_writer_commit(writer, &error);
    gpuimg_writer_close(writer);
    gpuimg_reader_close(reader);
    return status;
}

/* Each copy is the next one's source, so that both formats are read and written. */
TEST(copying_a_time_series)
{
    static const char *const formats[] = {"nifti", "tiff", "tiff", "nifti"};
    uint8_t file[352 + 12] = {0x5c, 1, [40] = 4, 0,        2,           0,   1,  0,
                              2,    0, 3,        [70] = 2, [344] = 'n', '+', '1'};
    save("series", (blob){file, sizeof file});
    for (size_t i = 0; i < GI_COUNT(formats) && gpuimg_volume_format_find(formats[i])->available;
         i++) {
        try_reader(copy_volumes, formats[i]);
        assert_int_equal(copy_volumes(formats[i]), GPUIMG_OK);
        assert_int_equal(rename("copy", "series"), 0);
    }
}

TEST(writing_a_png_in_strips)
{
    gpuimg_image image = random_image(LAYOUT(1000, 600, 1, GPUIMG_U8), 1);
    try_writer(gpuimg_format_find("png"), 1, &image);
    try_writer(gpuimg_format_find("png"), 4, &image);
    gpuimg_image_free(&image);
}

/* The corpus has a file for each dialect, and for bands, labels and georeferencing. */
TEST(writing_what_each_tiff_of_the_corpus_says)
{
    const gpuimg_format *tiff = gpuimg_format_find("tiff");
    if (!tiff->available)
        skip_because("built without TIFF");
    glob_t files;
    size_t taken = 0;
    assert_int_equal(glob(corpus, 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        gpuimg_reader *reader = NULL;
        gpuimg_image image = {0};
        if (gpuimg_reader_open(files.gl_pathv[i], GPUIMG_READ_PARAMS(.keep_u32 = true), &reader,
                               NULL) == GPUIMG_OK &&
            gpuimg_reader_format(reader) == tiff &&
            gpuimg_reader_next(reader, &image, NULL) == GPUIMG_OK) {
            try_writer(tiff, 5, &image);
            taken++;
        }
        gpuimg_image_free(&image);
        gpuimg_reader_close(reader);
    }
    globfree(&files);
    assert_true(taken > 0);
}

TEST(writing_every_format_of_meshes)
{
    const gpuimg_format *format = NULL;
    for (size_t i = 0; (format = gpuimg_mesh_format_at(i)); i++)
        try_writer(format, 0, NULL);
}

/* Takes a pattern for the files of the fuzz corpus. */
int main(int argc, char **argv)
{
    corpus = argv[argc - 1];
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reading_the_corpus),
        cmocka_unit_test(reading_volumes_of_several_files),
        cmocka_unit_test(writing_and_reading_every_format_of_images),
        cmocka_unit_test(writing_and_reading_every_format_of_volumes),
        cmocka_unit_test(copying_a_time_series),
        cmocka_unit_test(writing_a_png_in_strips),
        cmocka_unit_test(writing_what_each_tiff_of_the_corpus_says),
        cmocka_unit_test(writing_every_format_of_meshes),
    };
    return RUN_SUITE(tests);
}
