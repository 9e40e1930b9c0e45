/* BMP, in every version of its header. */
#include "damage.h"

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

struct kind {
    uint32_t version, width, height, bits, compression;
};

/* `extra` stands after the first 40 bytes of the header, or all of a shorter one. */
static blob bmp(struct kind kind, blob extra, blob pixels)
{
    static uint8_t file[512];
    memset(file, 0, sizeof file);
    const size_t start = 14 + gi_min(kind.version, 40);
    const size_t offset = gi_max(14 + kind.version, start + extra.size);
    const size_t side = kind.version == 12 ? 2 : 4;
    file[0] = 'B';
    file[1] = 'M';
    gi_store_little(file + 2, 4, offset + pixels.size);
    gi_store_little(file + 10, 4, offset);
    gi_store_little(file + 14, 4, kind.version);
    gi_store_little(file + 18, side, kind.width);
    gi_store_little(file + 18 + side, side, kind.height);
    gi_store_little(file + 18 + 2 * side, 4, 1 | kind.bits << 16);
    gi_store_little(file + 30, 4, kind.compression);
    memcpy(file + start, extra.bytes, extra.size);
    memcpy(file + offset, pixels.bytes, pixels.size);
    return (blob){file, offset + pixels.size};
}

#define BMP(extra, pixels, ...) bmp((struct kind){__VA_ARGS__}, BLOB(extra), BLOB(pixels))
#define GREYS "\1\1\1\0\2\2\2\0\3\3\3\0"
#define MASKS_565 "\0\xf8\0\0\xe0\7\0\0\x1f\0\0\0"
#define MASKS_RGBA "\xff\0\0\0\0\xff\0\0\0\0\xff\0\0\0\0\xff"

TEST(every_version_finds_its_palette)
{
    expect(read_blob(BMP("\0\0\0\xff\xff\xff", "\x0f\0\0\0", 12, 8, 1, 1)),
           LAYOUT(8, 1, 1, GPUIMG_U8), SAMPLES(0, 0, 0, 0, 255, 255, 255, 255));
    expect(read_blob(BMP("\1\2\3\4\5\6", "\1\0\0\0", 12, 2, 1, 8)), LAYOUT(2, 1, 3, GPUIMG_U8),
           SAMPLES(6, 5, 4, 3, 2, 1));
    expect(read_blob(BMP(GREYS, "\x21\0\0\0", 16, 3, 1, 4)), LAYOUT(3, 1, 1, GPUIMG_U8),
           SAMPLES(3, 2, 1));
    expect(read_blob(BMP(GREYS, "\x90\0\0\0", 40, 3, 1, 2)), LAYOUT(3, 1, 1, GPUIMG_U8),
           SAMPLES(3, 2, 1));
    assert_refused(BMP(GREYS, "\3\0\0\0", 40, 1, 1, 8), "colour 3, but the palette has 3");
    assert_refused(BMP("", "\0\0\0\0", 40, 1, 1, 8), "no room for the palette");
}

TEST(every_version_finds_its_masks)
{
    static const uint32_t versions[] = {40, 52, 56, 108, 124};
    for (size_t i = 0; i < GI_COUNT(versions); i++) {
        const uint32_t version = versions[i];
        expect(read_blob(BMP(MASKS_565, "\xe0\xff\x10\0", version, 2, 1, 16, 3)),
               LAYOUT(2, 1, 3, GPUIMG_U8), SAMPLES(255, 255, 0, 0, 0, 132));
        expect(read_blob(BMP(MASKS_RGBA, "\1\2\3\4", version, 1, 1, 32, 3)),
               LAYOUT(1, 1, version < 56 ? 3 : 4, GPUIMG_U8), SAMPLES(1, 2, 3, 4));
        expect(read_blob(BMP("", "\1\2\3\0", version, 1, 1, 24)), LAYOUT(1, 1, 3, GPUIMG_U8),
               SAMPLES(3, 2, 1));
    }
    expect(read_blob(BMP(MASKS_RGBA, "\1\2\3\0", 40, 1, 1, 32, 6)), LAYOUT(1, 1, 4, GPUIMG_U8),
           SAMPLES(1, 2, 3, 0));
    expect(read_blob(BMP("", "\1\2\3\0", 40, 1, 1, 32)), LAYOUT(1, 1, 4, GPUIMG_U8),
           SAMPLES(3, 2, 1, 255));
    expect(read_blob(BMP("", "\0\x7c\0\0", 40, 1, 1, 16)), LAYOUT(1, 1, 3, GPUIMG_U8),
           SAMPLES(255, 0, 0));
    expect(read_blob(BMP("\0\0\xf0\x3f\0\xfc\x0f\0\xff\3\0\0", "\1\0\xf0\x3f", 40, 1, 1, 32, 3)),
           LAYOUT(1, 1, 3, GPUIMG_U16), SAMPLES(65535, 0, 64));
    assert_refused(BMP("\5\0\0\0\x10\0\0\0\x20\0\0\0", "\0\0\0\0", 40, 1, 1, 16, 3), "masks");
    assert_refused(BMP("\3\0\0\0\2\0\0\0\x20\0\0\0", "\0\0\0\0", 40, 1, 1, 16, 3), "masks");
    assert_refused(BMP(MASKS_RGBA, "\0\0\0\0", 40, 1, 1, 16, 3), "masks");
    assert_refused(BMP("", "\0\0\0\0", 40, 1, 1, 16, 3), "masks");
}

TEST(runs_are_decoded)
{
    expect(read_blob(BMP(GREYS, "\0\3\2\1\2\0\1\1\0\0\0\2\1\1\2\2\0\1", 40, 4, 3, 8, 1)),
           LAYOUT(4, 3, 1, GPUIMG_U8), SAMPLES(1, 3, 3, 1, 1, 1, 1, 1, 3, 2, 3, 2));
    expect(read_blob(BMP(GREYS, "\3\x12\0\3\x01\x20\2\0\0\1", 40, 6, 1, 4, 2)),
           LAYOUT(6, 1, 1, GPUIMG_U8), SAMPLES(2, 3, 2, 1, 2, 3));
    assert_refused(BMP(GREYS, "\5\1\0\1", 40, 4, 1, 8, 1), "leaves the picture");
    assert_refused(BMP(GREYS, "\0\0\1\1\0\1", 40, 4, 1, 8, 1), "leaves the picture");
    assert_refused(BMP(GREYS, "\4\1\0\0\3\1", 40, 4, 2, 8, 1), "truncated");
}

TEST(damage_outside_the_pixels_gets_a_warning)
{
    gpuimg_image image = image_of(LAYOUT(1, 1, 1, GPUIMG_U8), SAMPLES(2));
    assert_reads_as(BMP(GREYS, "\1\1\0\1", 40, 1, 1, 8, 1), &image, NULL);
    assert_reads_as(BMP(GREYS, "\1\1", 40, 1, 1, 8, 1), &image, "shorter");
    assert_reads_as(BMP(GREYS, "\1", 40, 1, 1, 8), &image, "shorter");
    const blob boastful = spliced(BMP(GREYS, "\1\0\0\0", 40, 1, 1, 8), 3, 1, BLOB("\1"));
    assert_reads_as(boastful, &image, "shorter");
    size_t count = 0;
    append(save("stream", boastful), boastful);
    assert_ok(count_images("stream", &count));
    assert_int_equal(count, 2);
    gpuimg_image_free(&image);
}

TEST(an_embedded_profile_is_kept)
{
    blob file = spliced(BMP("", "\1\2\3\0icc", 124, 1, 1, 24), 70, 4, BLOB("DEBM"));
    file = spliced(file, 126, 5, BLOB("\x80\0\0\0\3"));
    gpuimg_image image = read_blob(file);
    assert_int_equal(image.metadata->profile_size, 3);
    assert_memory_equal(image.metadata->profile, "icc", 3);
    assert_reads_as((blob){file.bytes, file.size - 1}, &image, "ICC profile");
    gpuimg_image_free(&image);
}

TEST(unreadable_files_are_refused)
{
    assert_refused(paletted(2, 0, 4), "compressed BMP");
    assert_refused(paletted(2, 0, 2), "does not suit");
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
        cmocka_unit_test(every_version_finds_its_palette),
        cmocka_unit_test(every_version_finds_its_masks),
        cmocka_unit_test(runs_are_decoded),
        cmocka_unit_test(damage_outside_the_pixels_gets_a_warning),
        cmocka_unit_test(an_embedded_profile_is_kept),
        cmocka_unit_test(unreadable_files_are_refused),
        cmocka_unit_test(grey_with_alpha_is_written_as_colour_with_its_resolution),
    };
    return RUN_SUITE(tests);
}
