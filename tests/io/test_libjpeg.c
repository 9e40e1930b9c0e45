/* JPEG in a build with libjpeg, whose encoder makes the kinds of file that gpuimg does not write.
 */
#include "damage.h"

#include "io/jpeg/coding.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include <jpeglib.h>

struct choices {
    int across, down; /* luma's sampling factors; 0 for the default */
    bool is_progressive, is_arithmetic;
    unsigned restart_interval;
    J_COLOR_SPACE inks; /* how four channels are stored */
};

static blob encode(const gpuimg_image *image, struct choices choices)
{
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct encoder = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&encoder);
    unsigned char *bytes = NULL;
    unsigned long size = 0;
    jpeg_mem_dest(&encoder, &bytes, &size);
    encoder.image_width = image->layout.width;
    encoder.image_height = image->layout.height;
    encoder.input_components = (int)image->layout.channels;
    encoder.in_color_space = choices.inks ? JCS_CMYK : JCS_RGB;
    jpeg_set_defaults(&encoder);
    jpeg_set_quality(&encoder, 100, TRUE);
    if (choices.inks)
        jpeg_set_colorspace(&encoder, choices.inks);
    if (choices.across) {
        encoder.comp_info[0].h_samp_factor = choices.across;
        encoder.comp_info[0].v_samp_factor = choices.down;
    }
    if (choices.is_progressive)
        jpeg_simple_progression(&encoder);
    encoder.arith_code = choices.is_arithmetic;
    encoder.restart_interval = choices.restart_interval;
    jpeg_start_compress(&encoder, TRUE);
    for (size_t y = 0; y < image->layout.height; y++)
        jpeg_write_scanlines(&encoder, &(JSAMPROW){gi_row(image, y)}, 1);
    jpeg_finish_compress(&encoder);
    jpeg_destroy_compress(&encoder);
    return (blob){bytes, size};
}

static blob encode_noise(struct choices choices)
{
    gpuimg_image image = random_image(LAYOUT(19, 17, 3, GPUIMG_U8), 1);
    const blob file = encode(&image, choices);
    gpuimg_image_free(&image);
    return file;
}

static const struct choices kinds[] = {
    {0},
    {2, 1, .restart_interval = 1},
    {1, 1, .restart_interval = 3},
    {.is_progressive = true},
    {1, 2, .is_progressive = true, .restart_interval = 2},
};

TEST(subsampled_colour_is_right_at_the_edge)
{
    gpuimg_image image = random_image(LAYOUT(32, 16, 3, GPUIMG_U8), 0);
    for (size_t y = 0; y < 16; y++)
        for (size_t x = 0; x < 32; x++)
            for (unsigned c = 0; c < 3; c++)
                set_sample(&image, x, y, c, c == (x < 30 ? 0U : 2U) ? 255 : 0);
    const blob file = encode(&image, (struct choices){2, 1});
    gpuimg_image_free(&image);
    image = read_blob(file);
    /* Blue's luma, with three parts of its chroma to one of red's. */
    for (unsigned c = 0; c < 3; c++)
        assert_true(fabs(gi_sample(&image, 30, 8, c) - SAMPLES(52, 0, 179)[c]) <= 2);
    gpuimg_image_free(&image);
    free_blob(file);
}

TEST(every_coding_of_the_same_coefficients_gives_the_same_picture)
{
    const blob plain = encode_noise((struct choices){0});
    gpuimg_image expected = read_blob(plain);
    for (unsigned i = 0; i < 8; i++) {
        const blob file = encode_noise((struct choices){0, 0, i & 1, i & 2, i & 4});
        assert_reads_as(file, &expected, NULL);
        free_blob(file);
    }
    gpuimg_image_free(&expected);
    free_blob(plain);
}

TEST(inks_become_rgb)
{
    gpuimg_image image = image_of(LAYOUT(1, 1, 4, GPUIMG_U8), SAMPLES(250, 125, 0, 51));
    for (J_COLOR_SPACE inks = JCS_CMYK; inks <= JCS_YCCK; inks++) {
        const blob file = encode(&image, (struct choices){.inks = inks});
        expect(read_blob(file), LAYOUT(1, 1, 3, GPUIMG_U8), SAMPLES(50, 25, 0));
        free_blob(file);
    }
    gpuimg_image_free(&image);
}

TEST(a_cut_is_forgiven_only_in_the_end_marker)
{
    for (size_t i = 0; i < GI_COUNT(kinds); i++) {
        const blob file = encode_noise(kinds[i]);
        gpuimg_image whole = read_blob(file);
        for (size_t size = 8; size < file.size - 2; size++)
            assert_refused((blob){file.bytes, size}, "truncated");
        for (size_t size = file.size - 2; size < file.size; size++)
            assert_reads_as((blob){file.bytes, size}, &whole, "no end marker");
        assert_refused(spliced(file, file.size - 12, 10, BLOB("")), "end before its pixels");
        gpuimg_image_free(&whole);
        free_blob(file);
    }
    const blob file = encode_noise((struct choices){.is_arithmetic = true});
    assert_refused((blob){file.bytes, file.size - 12}, "truncated");
    free_blob(file);
}

TEST(surplus_within_a_scan_is_damage_unless_it_is_padding)
{
    const blob file = encode_noise((struct choices){.restart_interval = 1});
    gpuimg_image whole = read_blob(file);
    const size_t restart = offset_of(file, BLOB("\xff\xd1"));
    static const uint8_t zeros[20];
    const blob junk = BLOB("twenty bytes of junk");
    assert_reads_as(spliced(file, restart, 0, (blob){zeros, sizeof zeros}), &whole, "padded");
    assert_refused(spliced(file, restart, 0, junk), "damaged");
    assert_reads_as(spliced(file, file.size - 2, 0, junk), &whole, "check the picture");
    assert_refused(spliced(file, restart, 2, BLOB("")), "damaged");
    assert_refused(spliced(file, restart, 2, BLOB("\xff\xd5")), "damaged");
    gpuimg_image_free(&whole);
    free_blob(file);
}

TEST(a_progression_that_stops_early_gets_a_warning)
{
    const blob file = encode_noise((struct choices){.is_progressive = true});
    size_t last = file.size - 2;
    while (memcmp((const uint8_t *)file.bytes + last, "\xff\xda", 2) != 0)
        last--;
    gpuimg_image image;
    save("a.jpg", spliced(file, last, file.size - 2 - last, BLOB("")));
    assert_ok(gpuimg_read_image("a.jpg", collecting(), &image, &error));
    assert_collected("finest scans");
    gpuimg_image_free(&image);
    free_blob(file);
}

static gpuimg_status read_by_stb(blob content, gpuimg_image *image)
{
    gi_source source = {.fd = open(save("a.jpg", content), O_RDONLY)};
    gi_jpeg jpeg = {0};
    gpuimg_status status = gi_jpeg_parse(&source, &jpeg, &error);
    if (status == GPUIMG_OK)
        status = gi_stb_decode_jpeg(&jpeg, image, &error);
    free(jpeg.stripped.bytes);
    gi_source_release(&source);
    close(source.fd);
    return status;
}

TEST(stb_too_tells_missing_pixels_from_a_missing_marker)
{
    for (size_t i = 0; i < GI_COUNT(kinds); i++) {
        const blob file = encode_noise(kinds[i]);
        gpuimg_image whole = {0};
        gpuimg_image image = {0};
        assert_ok(read_by_stb(file, &whole));
        assert_ok(read_by_stb((blob){file.bytes, file.size - 2}, &image));
        assert_images_equal(&image, &whole);
        /* A cut within the last block, of about 100 bytes here, may escape it. */
        for (size_t lost = 120; lost < 400; lost++)
            assert_fails(read_by_stb((blob){file.bytes, file.size - lost}, &image),
                         GPUIMG_ERROR_INPUT, "truncated");
        assert_fails(read_by_stb(spliced(file, file.size - 62, 60, BLOB("")), &image),
                     GPUIMG_ERROR_INPUT, "JPEG");
        gpuimg_image_free(&image);
        gpuimg_image_free(&whole);
        free_blob(file);
    }
}

TEST(grey_is_written_with_one_component_and_its_profile)
{
    gpuimg_image image = random_image(LAYOUT(9, 7, 1, GPUIMG_U8), 1);
    add_metadata(&image, 300);
    write_file("a.jpg", &image);
    gpuimg_image read = read_file("a.jpg");
    assert_layout(&read, image.layout);
    assert_int_equal(read.metadata->profile_size, 300);
    gpuimg_image_free(&read);
    gpuimg_image_free(&image);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(subsampled_colour_is_right_at_the_edge),
        cmocka_unit_test(every_coding_of_the_same_coefficients_gives_the_same_picture),
        cmocka_unit_test(inks_become_rgb),
        cmocka_unit_test(a_cut_is_forgiven_only_in_the_end_marker),
        cmocka_unit_test(surplus_within_a_scan_is_damage_unless_it_is_padding),
        cmocka_unit_test(a_progression_that_stops_early_gets_a_warning),
        cmocka_unit_test(stb_too_tells_missing_pixels_from_a_missing_marker),
        cmocka_unit_test(grey_is_written_with_one_component_and_its_profile),
    };
    return RUN_SUITE(tests);
}
