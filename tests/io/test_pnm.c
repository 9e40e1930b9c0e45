/* The netpbm family, byte for byte. */
#include "fixtures.h"

#include <unistd.h>

TEST(pixels_may_look_like_white_space)
{
    expect(read_blob(BLOB("P5\n4 1\n255\n\n \t\r")), LAYOUT(4, 1, 1, GPUIMG_U8),
           SAMPLES(10, 32, 9, 13));
    static const char *const headers[] = {
        "P5\n2 1\n255\n",        "P5 2 1 255 ",
        "P5\t2\t1\t255\t",       "P5\r2 1\r255\r",
        "P5\r\n2 1\r\n255\r\n",  "P5 2 1 255\r\n",
        "P5 2 1 255\r",          "P5 2 1 255#c\n",
        "P5#a\n2#b\n1#c\n255\n", "P5\n2\n1\n255\n",
        "P5 002 01 0255\n",      "P7\r\nWIDTH 2\r\nHEIGHT 1\r\nDEPTH 1\r\nMAXVAL 255\r\nENDHDR\r\n",
    };
    for (size_t i = 0; i < GI_COUNT(headers); i++)
        for (const char *first = "\n\r \t#7"; *first; first++) {
            save("a", TEXT(headers[i]));
            append("a", (blob){(char[]){*first, '\n'}, 2});
            expect(read_file("a"), LAYOUT(2, 1, 1, GPUIMG_U8), SAMPLES(*first, 10));
        }
}

TEST(plain_files_may_be_laid_out_freely)
{
    static const char *const files[] = {
        "P2\n2#c\n1\n255\n1 2\n",      "P2\r\n2 1\r\n255\r\n1 2\r\n", "P2 2 1 255 1 2",
        "P2\n2\n1\n255\n1\n2\n\n\n",   "P2 2 1 255 001#x\n\t2 # end", "\xef\xbb\xbfP2 2 1 255 1 2",
        "\n  P2\r#c\r2 1\r255\r1 2\r",
    };
    for (size_t i = 0; i < GI_COUNT(files); i++)
        expect(read_blob(TEXT(files[i])), LAYOUT(2, 1, 1, GPUIMG_U8), SAMPLES(1, 2));
    expect(read_blob(BLOB("P3 1 1 1000 1 500 1000")), LAYOUT(1, 1, 3, GPUIMG_U16, 1000),
           SAMPLES(1, 500, 1000));
}

static void assert_written_back(blob content, const char *path)
{
    gpuimg_image image = read_blob(content);
    write_file(path, &image);
    assert_file_is(path, content);
    gpuimg_image_free(&image);
}

TEST(wide_samples_are_big_endian_and_keep_their_maxval)
{
    const blob grey = BLOB("P5\n2 1\n4095\n\x01\x02\x0f\xff");
    expect(read_blob(grey), LAYOUT(2, 1, 1, GPUIMG_U16, 4095), SAMPLES(258, 4095));
    assert_written_back(grey, "a.pgm");
    const blob colour = BLOB("P6\n1 1\n256\n\x01\x00\x00\x01\x00\xff");
    expect(read_blob(colour), LAYOUT(1, 1, 3, GPUIMG_U16, 256), SAMPLES(256, 1, 255));
    assert_written_back(colour, "a.pnm");
}

TEST(in_pbm_one_is_black)
{
    const gpuimg_layout layout = {3, 2, 1, GPUIMG_U8, 1};
    const double *samples = SAMPLES(0, 1, 0, 1, 1, 0);
    expect(read_blob(BLOB("P1 3 2 1 0 1 0 0 1")), layout, samples);
    expect(read_blob(BLOB("P1\n3 2\n101001")), layout, samples);
    expect(read_blob(BLOB("P4\n3 2\n\xbf\x3f")), layout, samples);
    assert_written_back(BLOB("P4\n3 2\n\xa0\x20"), "a.pnm");
}

TEST(in_pam_one_is_white)
{
    const blob file = BLOB(
        "P7\nWIDTH 1\nHEIGHT 1\nDEPTH 2\nMAXVAL 1\nTUPLTYPE BLACKANDWHITE_ALPHA\nENDHDR\n\1\0");
    expect(read_blob(file), LAYOUT(1, 1, 2, GPUIMG_U8, 1), SAMPLES(1, 0));
    assert_written_back(file, "a.pnm");
}

TEST(pfm_runs_bottom_to_top_in_either_byte_order)
{
    const blob little = BLOB("Pf\n1 2\n-1.0\n\0\0\x80\x3f\0\0\0\xc0");
    expect(read_blob(little), LAYOUT(1, 2, 1, GPUIMG_F32), SAMPLES(-2, 1));
    expect(read_blob(BLOB("Pf\n1 2\n2.5\n\x3f\x80\0\0\xc0\0\0\0")), LAYOUT(1, 2, 1, GPUIMG_F32),
           SAMPLES(-2, 1));
    assert_written_back(little, "a.pnm");
}

/* The pipe stays open, so a reader that looked ahead would hang until the alarm. */
TEST(a_stream_gives_each_image_without_waiting_for_the_next)
{
    const struct {
        blob content;
        const char *format;
    } images[] = {
        {BLOB("P1 1 1 0"), "pbm"},
        {BLOB("\nP5 1 1 9\n\1"), "pgm"},
        {BLOB("P3 1 1 9 1 2 3\n"), "ppm"},
        {BLOB("P7\nWIDTH 1\nHEIGHT 1\nDEPTH 1\nMAXVAL 7\nENDHDR\n\1"), "pam"},
        {BLOB("\r\nPf 1 1 -1\n\0\0\x80\x3f"), "pfm"},
    };
    int feed = -1;
    const int fd = fill_pipe(images[0].content, &feed);
    alarm(60);
    gpuimg_reader *reader = NULL;
    gpuimg_image image;
    assert_ok(gpuimg_reader_open_fd(fd, NULL, &reader, &error));
    for (size_t i = 0; i < GI_COUNT(images); i++) {
        const blob content = images[i].content;
        if (i > 0)
            assert_int_equal(write(feed, content.bytes, content.size), content.size);
        assert_ok(gpuimg_reader_next(reader, &image, &error));
        assert_string_equal(gpuimg_reader_format(reader)->name, images[i].format);
        assert_true(gi_sample(&image, 0, 0, 0) == 1);
        gpuimg_image_free(&image);
    }
    close(feed);
    assert_ok(gpuimg_reader_next(reader, &image, &error));
    assert_null(image.data);
    alarm(0);
    gpuimg_reader_close(reader);
    assert_int_equal(close(fd), 0);
}

TEST(only_white_space_may_follow_the_last_image)
{
    size_t count = 0;
    assert_ok(count_images(save("a", BLOB("P5 1 1 255\naP5 1 1 255\nb\r\n\n")), &count));
    assert_int_equal(count, 2);
    assert_fails(count_images(save("a", BLOB("P5 1 1 255\naP5 2 1 255\nb")), &count),
                 GPUIMG_ERROR_INPUT, "truncated");
    assert_int_equal(count, 1);
    assert_refused(BLOB("P2 1 1 255 1 2"), "what follows image 1");
    assert_refused(BLOB("P2 1 1 255 1 P2 1 1 255 2"), "several images");
}

TEST(bad_files_are_refused_with_their_cause)
{
    static const char *const cases[][2] = {
        {"", "empty"},
        {"hello", "not an image"},
        {"GIF89a", "GIF is not supported"},
        {"P5 0 1 255 ", "width is \"0\""},
        {"P5 1 -1 255 ", "height is \"-1\""},
        {"P5 99999999999999999999999 1 255 ", "width is"},
        {"P5 1 1 65536 ab", "at most 65535"},
        {"P5 1 2 15 \1\x10", "row 2 has a sample above the maxval of 15"},
        {"P5 1 1 300 \1\x2d", "above the maxval of 300"},
        {"P2 1 1 255 4294967297", "above the maxval"},
        {"P2 2 1 255 1.5 2", "\"1.5\""},
        {"P2 2 1 255 1,2 ", "\"1,2\""},
        {"P2 2 2 255 1 2 3   ", "ends in row 2 of 2"},
        {"P1 2 1 0 2", "only 0 and 1"},
        {"Pf 1 1 0 abcd", "scale"},
        {"P7\nWIDTH 1\nHEIGHT 1\nMAXVAL 9\nENDHDR\na", "lacks"},
        {"P7\nDEPTH 5\n", "at most 4"},
        {"P7\nTUPLTYPE CMYK\n", "CMYK"},
        {"P7\nCOLOUR 1\n", "unknown field"},
        {"P5 70000 70000 255 ", "`max-pixels`"},
        {"P6 60000 60000 65535 ", "truncated"},
        {"P3 60000 60000 65535 ", "truncated"},
    };
    for (size_t i = 0; i < GI_COUNT(cases); i++)
        assert_refused(TEXT(cases[i][0]), cases[i][1]);
}

static gpuimg_status write_samples(const char *path, gpuimg_layout layout, const double *samples)
{
    gpuimg_image image = image_of(layout, samples);
    const gpuimg_status status = gpuimg_write_image(path, NULL, &image, &error);
    gpuimg_image_free(&image);
    return status;
}

TEST(a_named_kind_converts_samples_but_loses_no_channel)
{
    assert_ok(write_samples("a.ppm", LAYOUT(1, 1, 1, GPUIMG_U8, 99), SAMPLES('a')));
    assert_file_is("a.ppm", BLOB("P6\n1 1\n99\naaa"));
    assert_ok(write_samples("a.pgm", LAYOUT(1, 1, 2, GPUIMG_U16, 99), SAMPLES('a', 99)));
    assert_file_is("a.pgm", BLOB("P5\n1 1\n99\na"));
    assert_ok(write_samples("a.pgm", LAYOUT(3, 1, 1, GPUIMG_F32), SAMPLES(-1, 0.5, 7)));
    assert_file_is("a.pgm", BLOB("P5\n3 1\n65535\n\0\0\x80\0\xff\xff"));
    assert_ok(write_samples("a.pbm", LAYOUT(2, 1, 1, GPUIMG_U8), SAMPLES(127, 128)));
    assert_file_is("a.pbm", BLOB("P4\n2 1\n\x80"));
    assert_ok(write_samples("a.pfm", LAYOUT(1, 1, 1, GPUIMG_U8, 8), SAMPLES(2)));
    expect(read_file("a.pfm"), LAYOUT(1, 1, 1, GPUIMG_F32), SAMPLES(0.25));

    assert_fails(write_samples("b.pgm", LAYOUT(1, 1, 3, GPUIMG_U8), SAMPLES(1, 2, 3)),
                 GPUIMG_ERROR_INPUT, "`grey`");
    assert_fails(write_samples("b.ppm", LAYOUT(1, 1, 4, GPUIMG_U8), SAMPLES(1, 2, 3, 254)),
                 GPUIMG_ERROR_INPUT, "alpha");
}

TEST(files_from_other_programs_read)
{
    size_t count = 0;
    assert_ok(count_images(data_path("pnm/gitlogo-double.ppm"), &count));
    assert_int_equal(count, 2);
    gpuimg_image little = read_file(data_path("pnm/hopper.pfm"));
    gpuimg_image big = read_file(data_path("pnm/hopper_be.pfm"));
    assert_images_equal(&little, &big);
    gpuimg_image wide = read_file(data_path("pnm/lighthouse_rgb48.ppm"));
    assert_layout(&wide, LAYOUT(768, 512, 3, GPUIMG_U16));
    gpuimg_image_free(&little);
    gpuimg_image_free(&big);
    gpuimg_image_free(&wide);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pixels_may_look_like_white_space),
        cmocka_unit_test(plain_files_may_be_laid_out_freely),
        cmocka_unit_test(wide_samples_are_big_endian_and_keep_their_maxval),
        cmocka_unit_test(in_pbm_one_is_black),
        cmocka_unit_test(in_pam_one_is_white),
        cmocka_unit_test(pfm_runs_bottom_to_top_in_either_byte_order),
        cmocka_unit_test(a_stream_gives_each_image_without_waiting_for_the_next),
        cmocka_unit_test(only_white_space_may_follow_the_last_image),
        cmocka_unit_test(bad_files_are_refused_with_their_cause),
        cmocka_unit_test(a_named_kind_converts_samples_but_loses_no_channel),
        cmocka_unit_test(files_from_other_programs_read),
    };
    return RUN_SUITE(tests);
}
