/* PNG's ancillary chunks, and damage outside its pixels. */
#include "damage.h"

#include "io/bytes.h"

#include <glob.h>
#include <zlib.h>

enum {
    HEADER_END = 33, /* after the signature and IHDR */
    END_SIZE = 12,   /* of IEND */
};

#define TURN_RIGHT "MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0\6\0\0\0\0\0\0"

/* It lasts until the next call. */
static blob chunk(const char *name, blob data)
{
    static uint8_t bytes[128];
    gi_store_big(bytes, 4, data.size);
    memcpy(bytes + 4, name, 4); /* NOLINT(bugprone-not-null-terminated-result) */
    memcpy(bytes + 8, data.bytes, data.size);
    gi_store_big(bytes + 8 + data.size, 4, crc32(0, bytes + 4, data.size + 4));
    return (blob){bytes, data.size + 12};
}

static blob with_bad_crc(blob content)
{
    ((uint8_t *)content.bytes)[content.size - 1] ^= 1;
    return content;
}

/* Runs a check on a file that libpng decodes, and on one that gpuimg does. */
static void for_each_decoder(void (*check)(blob file, const gpuimg_image *image))
{
    for (size_t height = 2; height <= 20; height += 18) {
        gpuimg_image image = random_image(LAYOUT(3, height, 1, GPUIMG_U8), height);
        write_file("a.png", &image);
        const blob file = load_blob("a.png");
        check(file, &image);
        free_blob(file);
        gpuimg_image_free(&image);
    }
}

static void check_orientation(blob file, const gpuimg_image *image)
{
    const size_t height = image->layout.height;
    gpuimg_image upright = random_image(LAYOUT(height, 3, 1, GPUIMG_U8), 0);
    for (size_t y = 0; y < 3; y++)
        for (size_t x = 0; x < height; x++)
            set_sample(&upright, x, y, 0, gi_sample(image, y, height - 1 - x, 0));
    const size_t places[] = {HEADER_END, file.size - END_SIZE};
    for (size_t i = 0; i < GI_COUNT(places); i++) {
        const size_t at = places[i];
        assert_reads_as(spliced(file, at, 0, chunk("eXIf", BLOB(TURN_RIGHT))), &upright, NULL);
        assert_reads_as(spliced(file, at, 0, chunk("eXIf", BLOB("Exif\0\0" TURN_RIGHT))), &upright,
                        NULL);
        assert_reads_as(spliced(file, at, 0, with_bad_crc(chunk("eXIf", BLOB(TURN_RIGHT)))), image,
                        "upright");
        assert_reads_as(spliced(file, at, 0, chunk("eXIf", BLOB("MM\0*\0\0\1\0"))), image,
                        "upright");
    }
    gpuimg_image_free(&upright);
}

TEST(the_orientation_is_applied_wherever_it_stands)
{
    for_each_decoder(check_orientation);
}

static void check_hdr(blob file, const gpuimg_image *image)
{
    static const char *const chunks[][3] = {{"cICP", "cICP", "\x09\x10\1\1"},
                                            {"mDCv", "mDCV", "primaries, white, lights"},
                                            {"cLLI", "cLLI", "CLL FALL"}};
    for (size_t i = 0; i < GI_COUNT(chunks); i++) {
        const blob data = TEXT(chunks[i][2]);
        gpuimg_image read = read_blob(spliced(file, HEADER_END, 0, chunk(chunks[i][0], data)));
        write_file("b.png", &read);
        const blob copy = load_blob("b.png");
        assert_true(offset_of(copy, chunk(chunks[i][1], data)) < offset_of(copy, BLOB("IDAT")));
        free_blob(copy);
        gpuimg_image_free(&read);
        assert_reads_as(spliced(file, HEADER_END, 0, chunk(chunks[i][0], BLOB("a"))), image,
                        chunks[i][0]);
    }
    gpuimg_image read =
        read_blob(spliced(file, HEADER_END, 0, chunk("sCAL", BLOB("\0010.25\0002"))));
    assert_true(read.metadata->resolution.x == 4 && read.metadata->resolution.y == 0.5);
    gpuimg_image_free(&read);
}

TEST(hdr_chunks_and_the_scale_survive)
{
    for_each_decoder(check_hdr);
}

static void check_damage(blob file, const gpuimg_image *image)
{
    static const char *const names[] = {"tEXt", "gAMA", "iCCP", "PLTE", "prVt"};
    const size_t end = file.size - END_SIZE;
    for (size_t i = 0; i < GI_COUNT(names); i++) {
        const blob bad = with_bad_crc(chunk(names[i], BLOB("a\0b")));
        assert_reads_as(spliced(file, HEADER_END, 0, bad), image, names[i]);
        assert_reads_as(spliced(file, end, 0, bad), image, names[i]);
    }
    assert_reads_as(spliced(file, HEADER_END, 0, chunk("pHYs", BLOB("short"))), image, "pHYs");
    assert_reads_as(spliced(file, HEADER_END, 0, chunk("prVt", BLOB("any"))), image, NULL);

    blob transparency = with_bad_crc(chunk("tRNS", BLOB("\0\7")));
    assert_refused(spliced(file, HEADER_END, 0, transparency), "tRNS");
    transparency = chunk("tRNS", BLOB("\0\7"));
    assert_refused(
        spliced(spliced(file, HEADER_END, 0, transparency), HEADER_END + 7, 1, BLOB("Q")), "tRNS");
}

TEST(a_damaged_chunk_loses_the_picture_only_if_it_bears_on_pixels)
{
    for_each_decoder(check_damage);
}

static void check_missing_end(blob file, const gpuimg_image *image)
{
    /* The last eight bytes of the IDAT chunk are checksums. */
    for (size_t lost = 1; lost <= END_SIZE + 8; lost++)
        assert_reads_as((blob){file.bytes, file.size - lost}, image, "the end of the PNG");
    size_t count = 0;
    append(save("stream", (blob){file.bytes, file.size - END_SIZE}), file);
    assert_ok(count_images("stream", &count));
    assert_int_equal(count, 2);
}

TEST(a_missing_end_gets_a_warning)
{
    for_each_decoder(check_missing_end);
}

TEST(pngsuite_gets_no_warning_until_it_is_cut)
{
    glob_t found;
    assert_int_equal(glob(data_path("png/*.png"), 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const blob file = load_blob(found.gl_pathv[i]);
        gpuimg_image image = read_blob(file);
        assert_reads_as(file, &image, NULL);
        assert_reads_as((blob){file.bytes, file.size - END_SIZE - 6}, &image, "the end of the PNG");
        gpuimg_image_free(&image);
        free_blob(file);
    }
    globfree(&found);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_orientation_is_applied_wherever_it_stands),
        cmocka_unit_test(hdr_chunks_and_the_scale_survive),
        cmocka_unit_test(a_damaged_chunk_loses_the_picture_only_if_it_bears_on_pixels),
        cmocka_unit_test(a_missing_end_gets_a_warning),
        cmocka_unit_test(pngsuite_gets_no_warning_until_it_is_cut),
    };
    return RUN_SUITE(tests);
}
