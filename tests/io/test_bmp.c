/* BMP: what is done around stb. */
#include "fixtures.h"

#include "io/bytes.h"

/* One column of two 8-bit pixels, 0 and then 1, after a palette of two entries. */
static blob paletted(int32_t height, uint32_t second_colour, uint32_t compression)
{
    static uint8_t file[70] = {
        'B', 'M', [10] = 62, [14] = 40, [18] = 1, [26] = 1, [28] = 8, [66] = 1};
    gi_store_little(file + 22, 4, (uint32_t)height);
    gi_store_little(file + 30, 4, compression);
    gi_store_little(file + 58, 4, second_colour);
    return (blob){file, sizeof file};
}

TEST(a_palette_gives_grey_only_if_it_is_grey)
{
    expect(read_blob(paletted(2, 0x505050, 0)), LAYOUT(1, 2, 1, GPUIMG_U8), SAMPLES(80, 0));
    expect(read_blob(paletted(-2, 0x010203, 0)), LAYOUT(1, 2, 3, GPUIMG_U8),
           SAMPLES(0, 0, 0, 1, 2, 3));
}

TEST(unreadable_files_are_refused)
{
    assert_refused(paletted(2, 0, 1), "compressed BMP");
    assert_refused(paletted(1 << 30, 0, 0), "truncated");
    assert_refused(paletted(0, 0, 0), "empty");
}

TEST(grey_with_alpha_is_written_as_colour_with_its_resolution)
{
    gpuimg_image image = image_of(LAYOUT(1, 1, 2, GPUIMG_U16), SAMPLES(257, 514));
    add_metadata(&image, 132);
    write_file("a.bmp", &image);
    gpuimg_image read = read_file("a.bmp");
    assert_true(read.metadata->resolution.x == 11811 && read.metadata->resolution.y == 5906);
    expect(read, LAYOUT(1, 1, 4, GPUIMG_U8), SAMPLES(1, 1, 1, 2));
    gpuimg_image_free(&image);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_palette_gives_grey_only_if_it_is_grey),
        cmocka_unit_test(unreadable_files_are_refused),
        cmocka_unit_test(grey_with_alpha_is_written_as_colour_with_its_resolution),
    };
    return RUN_SUITE(tests);
}
