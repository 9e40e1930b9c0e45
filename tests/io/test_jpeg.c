/* JPEG: what holds with libjpeg and with stb alike. */
#include "damage.h"

#include <math.h>

/* Three by two flat blocks of 8x8, numbered row by row. */
static void write_blocks(const char *path)
{
    gpuimg_image image = random_image(LAYOUT(24, 16, 3, GPUIMG_U8), 0);
    for (size_t y = 0; y < 16; y++)
        for (size_t x = 0; x < 24; x++) {
            const size_t number = y / 8 * 3 + x / 8 + 1;
            for (unsigned c = 0; c < 3; c++)
                set_sample(&image, x, y, c, 40 * (double)number);
        }
    write_file(path, &image);
    gpuimg_image_free(&image);
}

static const char *with_segment(const char *path, blob segment)
{
    size_t size = 0;
    uint8_t *file = load(path, &size);
    save("edited.jpg", (blob){file, 2});
    append("edited.jpg", segment);
    append("edited.jpg", (blob){file + 2, size - 2});
    free(file);
    return "edited.jpg";
}

static void assert_blocks(gpuimg_image image, size_t columns, const char *numbers)
{
    assert_layout(&image, LAYOUT(8 * columns, 48 / columns, 3, GPUIMG_U8));
    for (size_t i = 0; i < 6; i++)
        assert_int_equal(lround(gi_sample(&image, i % columns * 8, i / columns * 8, 0) / 40),
                         numbers[i] - '0');
    gpuimg_image_free(&image);
}

TEST(every_orientation_is_applied_in_both_byte_orders)
{
    static const char *const upright[] = {"123456", "123456", "321654", "654321", "456123",
                                          "142536", "415263", "635241", "362514", "123456"};
    char big[] = "\xff\xe1\0\x1e"
                 "Exif\0\0"
                 "MM\0*\0\0\0\x08"
                 "\0\1"
                 "\1\x12\0\3\0\0\0\1\0?\0\0";
    char little[] = "\xff\xe1\0\x1e"
                    "Exif\0\0"
                    "II*\0\x08\0\0\0"
                    "\1\0"
                    "\x12\1\3\0\1\0\0\0?\0\0\0";
    write_blocks("a.jpg");
    for (size_t orientation = 0; orientation < GI_COUNT(upright); orientation++) {
        big[29] = little[28] = (char)orientation;
        const size_t columns = orientation >= 5 && orientation <= 8 ? 2 : 3;
        assert_blocks(read_file(with_segment("a.jpg", BLOB(big))), columns, upright[orientation]);
        assert_blocks(read_file(with_segment("a.jpg", BLOB(little))), columns,
                      upright[orientation]);
    }
    big[14] = 0x7f; /* the directory now lies outside the segment */
    big[29] = 3;
    assert_blocks(read_file(with_segment("a.jpg", BLOB(big))), 3, "123456");
}

TEST(a_preview_is_not_a_second_image)
{
    write_blocks("a.jpg");
    size_t size = 0;
    uint8_t *preview = load("a.jpg", &size);
    append(with_segment("a.jpg", BLOB("\xff\xe2\0\6MPF\0")), (blob){preview, size});
    assert_blocks(read_file("edited.jpg"), 3, "123456");
    free(preview);
}

TEST(resolution_and_a_long_profile_survive)
{
    gpuimg_image image = random_image(LAYOUT(9, 7, 3, GPUIMG_U8), 1);
    add_metadata(&image, 150000);
    write_file("a.jpg", &image);
    gpuimg_image read = read_file("a.jpg");
    assert_true(read.metadata->resolution.x == 300 && read.metadata->resolution.y == 150);
    assert_int_equal(read.metadata->profile_size, 150000);
    assert_memory_equal(read.metadata->profile, image.metadata->profile, 150000);
    for (size_t x = 0; x < 9; x++)
        assert_true(fabs(gi_sample(&read, x, 3, 1) - gi_sample(&image, x, 3, 1)) < 16);
    gpuimg_image_free(&read);
    gpuimg_image_free(&image);
}

TEST(grey_survives_at_any_size)
{
    static const size_t sizes[][2] = {{1, 8}, {5, 12}, {53, 60}, {65535, 2}};
    for (size_t i = 0; i < GI_COUNT(sizes); i++) {
        gpuimg_image grey = random_image(LAYOUT(sizes[i][0], sizes[i][1], 1, GPUIMG_U8), i);
        write_file("a.jpg", &grey);
        gpuimg_image read = read_file("a.jpg");
        for (size_t x = 0; x < grey.layout.width; x++)
            for (unsigned c = 0; c < read.layout.channels; c++)
                assert_true(fabs(gi_sample(&read, x, 1, c) - gi_sample(&grey, x, 1, 0)) < 16);
        gpuimg_image_free(&read);
        gpuimg_image_free(&grey);
    }
}

TEST(damage_outside_the_pixels_gets_a_warning)
{
    write_blocks("a.jpg");
    gpuimg_image whole = read_file("a.jpg");
    const blob file = load_blob("a.jpg");
    const size_t frame = offset_of(file, BLOB("\xff\xc0"));
    const size_t scan = offset_of(file, BLOB("\xff\xda"));
    const size_t end = file.size - 2;
    assert_reads_as(spliced(file, scan, 0, BLOB("\xff\xff")), &whole, NULL);
    assert_reads_as(spliced(file, scan, 0, BLOB("junk")), &whole, "stray bytes");
    assert_reads_as(spliced(file, frame, 0, BLOB("\xff\xfe\0\0note")), &whole, "stray bytes");
    assert_reads_as(spliced(file, end, 2, BLOB("")), &whole, "no end marker");
    assert_reads_as(spliced(file, end, 2, BLOB("\xff\xfe\0\x09no")), &whole, "no end marker");
    assert_reads_as(spliced(file, frame, 0,
                            BLOB("\xff\xe1\0\x0a"
                                 "Exif\0\0MM")),
                    &whole, "EXIF");
    assert_reads_as(spliced(file, frame, 0, BLOB("\xff\xe2\0\x11ICC_PROFILE\0\2\2b")), &whole,
                    "ICC profile");

    size_t count = 0;
    append(save("stream", (blob){file.bytes, end}), file);
    assert_ok(count_images("stream", &count));
    assert_int_equal(count, 2);
    free_blob(file);
    gpuimg_image_free(&whole);
}

TEST(the_pieces_of_a_profile_are_joined_by_their_numbers)
{
    write_blocks("a.jpg");
    gpuimg_image image = read_file(with_segment("a.jpg", BLOB("\xff\xe2\0\x11ICC_PROFILE\0\2\2b"
                                                              "\xff\xe2\0\x11ICC_PROFILE\0\1\2a")));
    assert_int_equal(image.metadata->profile_size, 2);
    assert_memory_equal(image.metadata->profile, "ab", 2);
    gpuimg_image_free(&image);
}

TEST(headers_that_stb_would_trust_are_refused)
{
    assert_refused(BLOB("\xff\xd8\xff\xc0\0\x0b\x08\xf0\0\xf0\0\1\1\x11\0"
                        "\xff\xda\0\x08\1\1\0\0\x3f\0\xff\xd9"),
                   "too short for 61440x61440");
    assert_refused(BLOB("\xff\xd8\xff\xc1\0\x0b\x0c\0\1\0\1\1\1\x11\0"), "12-bit");
    assert_refused(BLOB("\xff\xd8\xff\xc4\0\5\0\xff\xff"), "Huffman");
    assert_refused(BLOB("\xff\xd8\xff\xc0\0\x11\x08\0\1\0\1\3\1\x11\0\2\x11\0\3\x11\0"
                        "\xff\xda\0\x08\1\1\0\0\x3f\0\0\xff\xd9"),
                   "end before its pixels");
    assert_refused(BLOB("\xff\xd8\xff\xd9"), "no image");
}

TEST(photographs_come_out_upright)
{
    static const char *const turned[] = {"jpeg/Portrait_3.jpg", "jpeg/Portrait_6.jpg",
                                         "jpeg/Portrait_8.jpg"};
    gpuimg_image upright = read_file(data_path("jpeg/Portrait_1.jpg"));
    for (size_t i = 0; i < GI_COUNT(turned); i++) {
        gpuimg_image image = read_file(data_path(turned[i]));
        assert_layout(&image, upright.layout);
        double difference = 0;
        for (size_t y = 0; y < 1800; y++)
            difference += fabs(gi_sample(&image, 99, y, 0) - gi_sample(&upright, 99, y, 0));
        assert_true(difference / 1800 < 4);
        gpuimg_image_free(&image);
    }
    gpuimg_image_free(&upright);
}

TEST(grey_progressive_and_cmyk_files_read)
{
    static const struct {
        const char *name;
        gpuimg_layout layout;
    } files[] = {
        {"jpeg/hopper_gray.jpg", {128, 128, 1, GPUIMG_U8}},
        {"jpeg/progressive_cat.jpg", {320, 240, 3, GPUIMG_U8}},
        {"jpeg/cmyk-sample-no-icc.jpg", {114, 199, 3, GPUIMG_U8}},
    };
    for (size_t i = 0; i < GI_COUNT(files); i++) {
        gpuimg_image image = read_file(data_path(files[i].name));
        assert_layout(&image, files[i].layout);
        gpuimg_image_free(&image);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_orientation_is_applied_in_both_byte_orders),
        cmocka_unit_test(a_preview_is_not_a_second_image),
        cmocka_unit_test(resolution_and_a_long_profile_survive),
        cmocka_unit_test(grey_survives_at_any_size),
        cmocka_unit_test(damage_outside_the_pixels_gets_a_warning),
        cmocka_unit_test(the_pieces_of_a_profile_are_joined_by_their_numbers),
        cmocka_unit_test(headers_that_stb_would_trust_are_refused),
        cmocka_unit_test(photographs_come_out_upright),
        cmocka_unit_test(grey_progressive_and_cmyk_files_read),
    };
    return RUN_SUITE(tests);
}
