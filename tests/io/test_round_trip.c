/* What must hold of every format in the table. */
#include "damage.h"

#include <unistd.h>

static const char *write_as(const char *format, const gpuimg_image *image, bool keep_values)
{
    const gpuimg_write_params *params =
        GPUIMG_WRITE_PARAMS(.format = gpuimg_format_find(format), .keep_values = keep_values);
    unlink("image");
    assert_ok(gpuimg_write_image("image", params, image, &error));
    return "image";
}

static bool is_available(const char *format)
{
    return gpuimg_format_find(format)->available;
}

/* The image is a view into a wider one, with the maxval left out where that may be done. */
static void assert_survives(const char *format, gpuimg_layout layout)
{
    gpuimg_layout wider = layout;
    wider.width += layout.height % 2;
    gpuimg_image whole = random_image(wider, layout.width + layout.channels);
    const gpuimg_image view = {layout, whole.data, whole.stride};
    gpuimg_image read = read_file(write_as(format, &view, false));
    assert_images_equal(&read, &view);
    gpuimg_image_free(&read);
    gpuimg_image_free(&whole);
}

TEST(random_images_survive_every_format_that_holds_them)
{
    static const struct {
        const char *format;
        const char *channels;
        gpuimg_type type;
        unsigned maxval;
    } cases[] = {
        {"png", "1234", GPUIMG_U8},   {"png", "1234", GPUIMG_U16},
        {"png", "1", GPUIMG_U8, 1},   {"png", "1", GPUIMG_U8, 3},
        {"png", "1", GPUIMG_U8, 15},  {"pbm", "1", GPUIMG_U8, 1},
        {"pnm", "1234", GPUIMG_U8},   {"pnm", "1234", GPUIMG_U8, 1},
        {"pnm", "13", GPUIMG_F32},    {"pnm", "1234", GPUIMG_U16, 4095},
        {"pam", "1234", GPUIMG_U16},  {"npy", "1234", GPUIMG_U8},
        {"npy", "1234", GPUIMG_U16},  {"npy", "1234", GPUIMG_F32},
        {"npy", "1234", GPUIMG_F64},  {"tiff", "1234", GPUIMG_U8},
        {"tiff", "1234", GPUIMG_U16}, {"tiff", "1234", GPUIMG_F32},
        {"tiff", "13", GPUIMG_F64},   {"tiff", "1", GPUIMG_U8, 1},
        {"bmp", "134", GPUIMG_U8},    {"apng", "1234", GPUIMG_U16},
    };
    static const size_t sizes[][2] = {{1, 1}, {1, 37}, {37, 1}, {64, 16}, {67, 33}, {40001, 17}};
    for (size_t i = 0; i < GI_COUNT(cases); i++)
        for (const char *c = cases[i].channels; *c && is_available(cases[i].format); c++)
            for (size_t s = 0; s < GI_COUNT(sizes); s++)
                assert_survives(cases[i].format, LAYOUT(sizes[s][0], sizes[s][1], *c - '0',
                                                        cases[i].type, cases[i].maxval));
}

TEST(formats_without_a_maxval_rescale_unless_told_not_to)
{
    static const char *const formats[] = {"png", "npy", "tiff"};
    gpuimg_image wide = image_of(LAYOUT(2, 1, 1, GPUIMG_U16, 4095), SAMPLES(1000, 4095));
    gpuimg_image narrow = image_of(LAYOUT(1, 1, 3, GPUIMG_U8, 15), SAMPLES(0, 7, 15));
    for (size_t i = 0; i < GI_COUNT(formats) && is_available(formats[i]); i++) {
        expect(read_file(write_as(formats[i], &wide, false)), LAYOUT(2, 1, 1, GPUIMG_U16),
               SAMPLES(16004, 65535));
        expect(read_file(write_as(formats[i], &wide, true)), LAYOUT(2, 1, 1, GPUIMG_U16),
               SAMPLES(1000, 4095));
        expect(read_file(write_as(formats[i], &narrow, false)), LAYOUT(1, 1, 3, GPUIMG_U8),
               SAMPLES(0, 119, 255));
        expect(read_file(write_as(formats[i], &narrow, true)), LAYOUT(1, 1, 3, GPUIMG_U8),
               SAMPLES(0, 7, 15));
    }
    gpuimg_image_free(&wide);
    gpuimg_image_free(&narrow);
}

/* Writes a small image in each format that this build has, and hands over the file's bytes. */
static void for_each_format(size_t height, void (*check)(const gpuimg_format *, blob))
{
    gpuimg_image image = random_image(LAYOUT(5, height, 1, GPUIMG_U8), height);
    add_metadata(&image, 300);
    const gpuimg_format *format = NULL;
    for (size_t i = 0; (format = gpuimg_format_at(i)); i++) {
        if (!format->available)
            continue;
        size_t size = 0;
        uint8_t *bytes = load(write_as(format->name, &image, false), &size);
        check(format, (blob){bytes, size});
        free(bytes);
    }
    gpuimg_image_free(&image);
}

static gpuimg_status read_from_pipe(blob content, bool stays_open, gpuimg_image *image)
{
    int feed = -1;
    const int fd = fill_pipe(content, &feed);
    if (!stays_open)
        close(feed);
    gpuimg_reader *reader = NULL;
    gpuimg_status status = gpuimg_reader_open_fd(fd, NULL, &reader, &error);
    if (status == GPUIMG_OK)
        status = gpuimg_reader_next(reader, image, &error);
    if (status == GPUIMG_OK && !stays_open) {
        gpuimg_image second;
        status = gpuimg_reader_next(reader, &second, &error);
        assert_null(second.data);
    }
    gpuimg_reader_close(reader);
    close(fd);
    if (stays_open)
        close(feed);
    return status;
}

/* The most bytes that follow the last pixel: end markers, checksums, padding and metadata. */
static size_t trailer_size(const gpuimg_format *format, blob file)
{
    if (format == gpuimg_format_find("tiff")) {
        /* The values of the tags follow the directory, whose link says that no page is lost. */
        uint32_t directory = 0;
        uint16_t entries = 0;
        memcpy(&directory, (const char *)file.bytes + 4, sizeof directory);
        memcpy(&entries, (const char *)file.bytes + directory, sizeof entries);
        return file.size - (directory + 2 + 12 * (size_t)entries + 4);
    }
    if (format == gpuimg_format_find("png") || format == gpuimg_format_find("apng"))
        return 26;
    if (format == gpuimg_format_find("jpeg"))
        return 3;
    return format == gpuimg_format_find("bmp") ? 3 : 0;
}

static void check_truncation(const gpuimg_format *format, blob file)
{
    gpuimg_image whole = read_blob(file);
    for (size_t size = 0; size < file.size; size++) {
        const blob part = {file.bytes, size};
        const char *cause = size >= 8 ? "truncated" : "";
        gpuimg_image image = {0};
        const gpuimg_status status = read_from_pipe(part, false, &image);
        if (status == GPUIMG_OK && file.size - size <= trailer_size(format, file)) {
            assert_images_equal(&image, &whole);
            assert_reads_as(part, &whole, "all its pixels are there");
        } else {
            assert_fails(status, GPUIMG_ERROR_INPUT, cause);
            assert_refused(part, cause);
        }
        gpuimg_image_free(&image);
    }
    gpuimg_image_free(&whole);
}

TEST(truncation_is_an_error_unless_every_pixel_is_there)
{
    for_each_format(3, check_truncation);
    for_each_format(17, check_truncation);
}

static void check_streaming(const gpuimg_format *format, blob file)
{
    const bool needs_the_end = format == gpuimg_format_find("tiff");
    gpuimg_image from_file = read_blob(file);
    gpuimg_image from_pipe = {0};
    alarm(60);
    assert_ok(read_from_pipe(file, !needs_the_end, &from_pipe));
    alarm(0);
    assert_images_equal(&from_pipe, &from_file);
    gpuimg_image_free(&from_pipe);
    gpuimg_image_free(&from_file);

    size_t count = 0;
    append(save("twice", file), file);
    assert_ok(count_images("twice", &count));
    assert_int_equal(count, needs_the_end ? 1 : 2);
}

TEST(images_stream_through_a_pipe_that_stays_open)
{
    for_each_format(3, check_streaming);
    for_each_format(17, check_streaming);
}

static void check_limit(const gpuimg_format *format, blob file)
{
    (void)format;
    gpuimg_image image;
    save("a", file);
    assert_fails(gpuimg_read_image("a", GPUIMG_READ_PARAMS(.max_pixels = 14), &image, &error),
                 GPUIMG_ERROR_INPUT, "5x3 is over the limit of 14 pixels");
    assert_ok(gpuimg_read_image("a", GPUIMG_READ_PARAMS(.max_pixels = 15), &image, &error));
    gpuimg_image_free(&image);
}

TEST(the_limit_on_pixels_is_exact)
{
    for_each_format(3, check_limit);
}

TEST(formats_are_found_by_name_or_extension)
{
    const gpuimg_format *format = NULL;
    for (size_t i = 0; (format = gpuimg_format_at(i)); i++)
        assert_ptr_equal(gpuimg_format_find(format->name), format);
    assert_string_equal(gpuimg_format_find("JPG")->name, "jpeg");
    assert_string_equal(gpuimg_format_find("Tif")->name, "tiff");
    assert_null(gpuimg_format_find("pn"));
    assert_null(gpuimg_format_find("pngs"));
}

TEST(a_failing_system_call_is_the_cause_reported)
{
    size_t count = 0;
    assert_fails(count_images("missing.png", &count), GPUIMG_ERROR_INPUT, "No such file");
    assert_fails(count_images(".", &count), GPUIMG_ERROR_INPUT, "Is a directory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_images_survive_every_format_that_holds_them),
        cmocka_unit_test(formats_without_a_maxval_rescale_unless_told_not_to),
        cmocka_unit_test(truncation_is_an_error_unless_every_pixel_is_there),
        cmocka_unit_test(images_stream_through_a_pipe_that_stays_open),
        cmocka_unit_test(the_limit_on_pixels_is_exact),
        cmocka_unit_test(formats_are_found_by_name_or_extension),
        cmocka_unit_test(a_failing_system_call_is_the_cause_reported),
    };
    return RUN_SUITE(tests);
}
