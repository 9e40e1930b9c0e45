/* PNG, with libpng's own encoder and decoder as the other side. */
#include "damage.h"

#include "io/bytes.h"
#include "io/deflate.h"

#include <glob.h>
#include <math.h>
#include <png.h>
#include <stdio.h>
#include <sys/stat.h>
#include <zlib.h>

static const int colour_types[] = {0, PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                                   PNG_COLOR_TYPE_RGBA};

struct choices {
    int filters; /* 0 for libpng's default */
    bool mixes_filters;
    int interlace;
    size_t chunk_size;
    const png_color_16 *transparent;
    bool is_paletted; /* entry i is (i, 2i, 3i), and entry 0 has alpha 9 */
};

static void set_palette(png_structp png, png_infop info, unsigned maxval)
{
    png_color palette[256];
    for (unsigned i = 0; i <= maxval; i++)
        palette[i] = (png_color){(png_byte)i, (png_byte)(2 * i), (png_byte)(3 * i)};
    png_set_PLTE(png, info, palette, (int)maxval + 1);
    png_set_tRNS(png, info, (png_byte[]){9}, 1, NULL);
}

static const char *write_by_libpng(const gpuimg_image *image, struct choices choices)
{
    const gpuimg_layout *layout = &image->layout;
    FILE *file = fopen("libpng.png", "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, layout->width, layout->height, __builtin_popcount(layout->maxval),
                 choices.is_paletted ? PNG_COLOR_TYPE_PALETTE : colour_types[layout->channels],
                 choices.interlace, 0, 0);
    if (choices.is_paletted)
        set_palette(png, info, layout->maxval);
    if (choices.transparent)
        png_set_tRNS(png, info, NULL, 0, choices.transparent);
    if (choices.filters)
        png_set_filter(png, 0, choices.filters);
    if (choices.chunk_size)
        png_set_compression_buffer_size(png, choices.chunk_size);
    png_write_info(png, info);
    png_set_packing(png);
    if (!GI_HOST_IS_BIG_ENDIAN)
        png_set_swap(png);
    uint64_t seed = layout->width;
    for (int passes = png_set_interlace_handling(png); passes > 0; passes--)
        for (size_t y = 0; y < layout->height; y++) {
            if (choices.mixes_filters && y > 0 && layout->width > 1)
                png_set_filter(png, 0, PNG_FILTER_NONE << random_next(&seed) % 5);
            png_write_row(png, gi_row(image, y));
        }
    png_write_end(png, info);
    png_destroy_write_struct(&png, &info);
    fclose(file);
    return "libpng.png";
}

static void assert_libpng_reads(const char *path, const gpuimg_image *image)
{
    FILE *file = fopen(path, "rb");
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_benign_errors(png, 0);
    const bool is_packed = image->layout.maxval < UINT8_MAX;
    png_read_png(png, info,
                 (is_packed ? PNG_TRANSFORM_PACKING : PNG_TRANSFORM_EXPAND) |
                     (GI_HOST_IS_BIG_ENDIAN ? 0 : PNG_TRANSFORM_SWAP_ENDIAN),
                 NULL);
    assert_int_equal(png_get_image_height(png, info), image->layout.height);
    assert_int_equal(png_get_rowbytes(png, info), gi_row_bytes(&image->layout));
    for (size_t y = 0; y < image->layout.height; y++)
        assert_memory_equal(png_get_rows(png, info)[y], gi_row(image, y),
                            gi_row_bytes(&image->layout));
    png_destroy_read_struct(&png, &info, NULL);
    fclose(file);
}

static void assert_read_back(const gpuimg_image *image, struct choices choices)
{
    gpuimg_image read = read_file(write_by_libpng(image, choices));
    assert_images_equal(&read, image);
    gpuimg_image_free(&read);
}

TEST(every_filter_is_undone_at_every_pixel_size)
{
    static const size_t sizes[][2] = {{1, 16}, {2, 17}, {15, 31}, {16, 32}, {17, 33}, {131, 50}};
    for (size_t i = 0; i < GI_COUNT(sizes); i++)
        for (unsigned kind = 0; kind < 8; kind++) {
            gpuimg_image image = random_image(
                LAYOUT(sizes[i][0], sizes[i][1], kind % 4 + 1, kind < 4 ? GPUIMG_U8 : GPUIMG_U16),
                i);
            for (int filter = 0; filter < 5; filter++)
                assert_read_back(&image, (struct choices){.filters = PNG_FILTER_NONE << filter});
            assert_read_back(&image, (struct choices){PNG_ALL_FILTERS, true, .chunk_size = 7});
            assert_read_back(&image, (struct choices){.interlace = PNG_INTERLACE_ADAM7});
            gpuimg_image_free(&image);
        }
}

/* Each 2x2 block holds one choice of corner, above and left. */
TEST(paeth_agrees_with_libpng_on_all_neighbours)
{
    gpuimg_image image;
    assert_ok(gpuimg_image_alloc(&LAYOUT(2 << 16, 32, 1, GPUIMG_U8), &image, &error));
    for (unsigned first_corner = 0; first_corner < 256; first_corner += 16) {
        for (size_t y = 0; y < 32; y += 2)
            for (size_t i = 0; i < 1 << 16; i++) {
                uint8_t *block = (uint8_t *)gi_row(&image, y) + 2 * i;
                block[0] = (uint8_t)(first_corner + y / 2);
                block[1] = (uint8_t)(i >> 8);
                block[image.stride] = (uint8_t)i;
                block[image.stride + 1] = 0;
            }
        assert_read_back(&image, (struct choices){.filters = PNG_FILTER_PAETH});
    }
    gpuimg_image_free(&image);
}

TEST(transparency_becomes_alpha_at_every_depth)
{
    for (unsigned bits = 1; bits <= 16; bits *= 2) {
        const unsigned white = (1U << bits) - 1;
        const gpuimg_type type = bits == 16 ? GPUIMG_U16 : GPUIMG_U8;
        const double full = bits == 16 ? 65535 : 255;
        const struct choices keyed = {.transparent = &(png_color_16){0, 1, 2, 3, white}};
        gpuimg_image grey = image_of(LAYOUT(2, 1, 1, type, white), SAMPLES(0, white));
        expect(read_file(write_by_libpng(&grey, keyed)), LAYOUT(2, 1, 2, type),
               SAMPLES(0, full, full, 0));
        if (bits <= 8)
            expect(read_file(write_by_libpng(&grey, (struct choices){.is_paletted = true})),
                   LAYOUT(2, 1, 4, GPUIMG_U8),
                   SAMPLES(0, 0, 0, 9, white, 2 * white % 256, 3 * white % 256, 255));
        gpuimg_image colour = image_of(LAYOUT(2, 1, 3, type), SAMPLES(1, 2, 3, 1, 2, 4));
        if (bits >= 8)
            expect(read_file(write_by_libpng(&colour, keyed)), LAYOUT(2, 1, 4, type),
                   SAMPLES(1, 2, 3, 0, 1, 2, 4, full));
        gpuimg_image_free(&grey);
        gpuimg_image_free(&colour);
    }
}

TEST(packed_grey_keeps_its_depth)
{
    for (unsigned bits = 1; bits < 8; bits *= 2) {
        gpuimg_image image = random_image(LAYOUT(37, 19, 1, GPUIMG_U8, (1U << bits) - 1), bits);
        assert_read_back(&image, (struct choices){0});
        write_file("a.png", &image);
        assert_libpng_reads("a.png", &image);
        gpuimg_image_free(&image);
    }
}

enum picture {
    NOISE,
    PHOTOGRAPH,
    PLATEAUS,
    MASK,
    PATTERN,
    PICTURES
};

/* `noise` and the result lie in 0..1. */
static double shade(enum picture picture, size_t x, size_t y, unsigned channel, double noise)
{
    const double u = (double)x;
    const double v = (double)y;
    const double scene = 0.5 + 0.2 * sin(u / 41 + channel) * cos(v / 29) + 0.2 * sin(u * v / 9000);
    uint64_t cell = x % 97 * 1009 + y % 5;
    random_next(&cell);
    switch (picture) {
    case PHOTOGRAPH:
        return scene + noise / 30;
    case PLATEAUS:
        return floor(scene * 24) / 24;
    case MASK:
        return scene + noise / 20 > 0.5;
    case PATTERN:
        return random_next(&cell) % 256 / 255.0;
    default:
        return noise;
    }
}

static gpuimg_image paint(enum picture picture, gpuimg_layout layout)
{
    gpuimg_image image = random_image(layout, picture);
    const double white = image.layout.maxval;
    for (size_t y = 0; y < layout.height; y++)
        for (size_t x = 0; x < layout.width; x++)
            for (unsigned c = 0; c < layout.channels; c++)
                set_sample(&image, x, y, c,
                           white * shade(picture, x, y, c, gi_sample(&image, x, y, c) / white));
    return image;
}

static size_t file_size(const char *path)
{
    struct stat facts = {0};
    assert_int_equal(stat(path, &facts), 0);
    return (size_t)facts.st_size;
}

TEST(written_files_are_valid_and_near_libpngs_size)
{
    static const gpuimg_layout layouts[] = {
        {1001, 803, 1, GPUIMG_U8}, {611, 407, 3, GPUIMG_U8}, {707, 509, 1, GPUIMG_U16}};
    for (enum picture picture = 0; picture < PICTURES; picture++)
        for (size_t i = 0; i < GI_COUNT(layouts); i++) {
            gpuimg_image image = paint(picture, layouts[i]);
            write_file("a.png", &image);
            assert_libpng_reads("a.png", &image);
            const size_t usual = file_size(write_by_libpng(&image, (struct choices){0}));
            assert_in_range(file_size("a.png"), 1, usual + usual / 4);
            gpuimg_image_free(&image);
        }
}

TEST(higher_compression_gives_smaller_valid_files)
{
    for (enum picture picture = 0; picture < PICTURES; picture++) {
        gpuimg_image image = paint(picture, LAYOUT(709, 751, 1, GPUIMG_U8));
        size_t sizes[10];
        for (unsigned level = 1; level <= 9; level++) {
            assert_ok(gpuimg_write_image("a.png", GPUIMG_WRITE_PARAMS(.compression = level), &image,
                                         &error));
            assert_libpng_reads("a.png", &image);
            sizes[level] = file_size("a.png");
            assert_in_range(sizes[level], 1, sizes[gi_min(level, 2) - (level == 2)]);
        }
        const size_t usual = file_size(write_by_libpng(&image, (struct choices){0}));
        assert_in_range(sizes[9], 1, gi_min(sizes[1] - (picture != NOISE), usual + usual / 50));
        assert_ok(gpuimg_write_image("b.png", GPUIMG_WRITE_PARAMS(.compression = 9, .threads = 1),
                                     &image, &error));
        assert_files_equal("a.png", "b.png");
        assert_fails(
            gpuimg_write_image("a.png", GPUIMG_WRITE_PARAMS(.compression = 10), &image, &error),
            GPUIMG_ERROR_USAGE, "1 to 9");
        gpuimg_image_free(&image);
    }
}

TEST(the_bytes_do_not_depend_on_the_threads)
{
    gpuimg_image image = paint(PHOTOGRAPH, LAYOUT(1203, 1401, 4, GPUIMG_U8));
    assert_ok(gpuimg_write_image("one.png", GPUIMG_WRITE_PARAMS(.threads = 1), &image, &error));
    assert_libpng_reads("one.png", &image);
    for (unsigned threads = 2; threads < 100; threads *= 3) {
        assert_ok(gpuimg_write_image("many.png", GPUIMG_WRITE_PARAMS(.threads = threads), &image,
                                     &error));
        assert_files_equal("one.png", "many.png");
    }
    gpuimg_image_free(&image);
}

enum {
    DEFLATERS = 128
};

static void check_same_bytes(gi_deflater *deflaters[DEFLATERS], const uint8_t *bytes, size_t count)
{
    uint8_t *first = malloc(gi_deflate_bound(count));
    uint8_t *other = malloc(gi_deflate_bound(count));
    for (gi_method method = {GI_SEARCH_RUNS, 1}; method.search <= GI_SEARCH_REPEATS;
         method.search++) {
        const size_t size = gi_deflate_piece(deflaters[0], method, bytes, count, true, first);
        assert_true(size > 0);
        for (size_t i = 1; i < DEFLATERS; i++) {
            assert_int_equal(gi_deflate_piece(deflaters[i], method, bytes, count, true, other),
                             size);
            assert_memory_equal(first, other, size);
        }
    }
    free(first);
    free(other);
}

TEST(the_bytes_do_not_depend_on_where_the_deflater_lies)
{
    /* A repeat that begins inside a run is sought in a part of the hash table that is empty. */
    static const char pattern[] = "aaaaaaaaaabcaabcaabc";
    static uint8_t bytes[1 << 16];
    uint64_t seed = 1;
    uint32_t letters = 0;
    for (size_t i = 0; i < sizeof bytes; i++) {
        const size_t at = i % strlen(pattern);
        letters = at == 0 ? random_next(&seed) : letters;
        bytes[i] = (uint8_t)(letters >> 8 * (pattern[at] - 'a'));
    }

    gi_deflater *deflaters[DEFLATERS];
    for (size_t i = 0; i < GI_COUNT(deflaters); i++)
        deflaters[i] = gi_deflater_create();
    check_same_bytes(deflaters, bytes, sizeof bytes);

    /* Short streams take another path. */
    for (size_t size = 1; size < 400; size++) {
        for (size_t i = 0; i < size; i++)
            bytes[i] = (uint8_t)(random_next(&seed) >> 8 & 1);
        check_same_bytes(deflaters, bytes, size);
    }
    for (size_t i = 0; i < GI_COUNT(deflaters); i++)
        gi_deflater_destroy(deflaters[i]);
}

TEST(metadata_survives)
{
    gpuimg_image image = random_image(LAYOUT(3, 2, 3, GPUIMG_U8), 1);
    add_metadata(&image, 600);
    image.metadata->gamma = 0.55;
    memcpy(image.metadata->white, SAMPLES(0.31, 0.33), 2 * sizeof(double));
    memcpy(image.metadata->primaries, SAMPLES(0.64, 0.33, 0.21, 0.71, 0.15, 0.06),
           6 * sizeof(double));
    write_file("a.png", &image);
    gpuimg_image read = read_file("a.png");
    assert_true(read.metadata->resolution.x == 11811 && read.metadata->resolution.y == 5906);
    assert_int_equal(read.metadata->resolution.unit, GI_UNIT_METRE);
    assert_true(fabs(read.metadata->gamma - 0.55) < 1e-9);
    assert_true(fabs(read.metadata->primaries[3] - 0.71) < 1e-9);
    assert_int_equal(read.metadata->profile_size, 600);
    assert_memory_equal(read.metadata->profile, image.metadata->profile, 600);
    gpuimg_image_free(&read);

    /* A profile that libpng rejects is left out, and the picture is still written. */
    image.metadata->profile[36] = 'x';
    write_file("a.png", &image);
    assert_libpng_reads("a.png", &image);

    free(image.metadata->profile);
    *image.metadata = (gpuimg_metadata){.is_srgb = true, .srgb_intent = 2};
    write_file("a.png", &image);
    read = read_file("a.png");
    assert_true(read.metadata->is_srgb && read.metadata->srgb_intent == 2);
    gpuimg_image_free(&read);
    gpuimg_image_free(&image);
}

static void append_chunk(const char *name, const uint8_t *data, size_t size)
{
    uint8_t word[4];
    gi_store_big(word, 4, size);
    append("made.png", (blob){word, 4});
    append("made.png", TEXT(name));
    append("made.png", (blob){data, size});
    gi_store_big(word, 4, crc32(crc32(0, (const uint8_t *)name, 4), data, size));
    append("made.png", (blob){word, 4});
}

enum flaw {
    SOUND,
    SURPLUS_ROW,
    NO_ADLER,
    ENDLESS_ROWS,
    MISSING_ROW,
    BAD_FILTER,
    BAD_ADLER,
    LYING_SIZE,
    FLAWS
};

/* A black column whose chunks all have the right CRC. The stream's checksum has its own chunk. */
static const char *flawed_png(uint32_t height, enum flaw flaw)
{
    uint8_t header[13] = {[8] = 8};
    gi_store_big(header, 4, flaw == LYING_SIZE ? 60000 : 1);
    gi_store_big(header + 4, 4, flaw == LYING_SIZE ? 60000 : height);
    static uint8_t rows[24 << 20];
    static uint8_t stream[32 << 10];
    rows[2] = flaw == BAD_FILTER ? 5 : 0;
    uLongf size = sizeof stream;
    compress(stream, &size, rows,
             flaw == ENDLESS_ROWS
                 ? sizeof rows
                 : 2 * (uLong)(height + (flaw == SURPLUS_ROW) - (flaw == MISSING_ROW)));
    stream[size - 1] ^= flaw == BAD_ADLER;

    save("made.png", BLOB("\x89PNG\r\n\x1a\n"));
    append_chunk("IHDR", header, sizeof header);
    append_chunk("IDAT", stream, size - 4);
    append_chunk("IDAT", stream, 0);
    append_chunk("IDAT", stream + size - 4, flaw == NO_ADLER ? 0 : 4);
    append_chunk("tEXt", (const uint8_t *)"a\0b", 3);
    append_chunk("IEND", stream, 0);
    return "made.png";
}

/* Images of under sixteen rows go to libpng's decoder, and taller ones to ours. */
TEST(both_decoders_judge_a_stream_alike)
{
    for (uint32_t height = 4; height <= 40; height += 36)
        for (enum flaw flaw = 0; flaw < FLAWS; flaw++) {
            static const char *const warnings[] = {NULL, "ignored", "not their checksum"};
            gpuimg_image image;
            const gpuimg_status status =
                gpuimg_read_image(flawed_png(height, flaw), collecting(), &image, &error);
            gpuimg_image_free(&image);
            assert_collected(flaw <= NO_ADLER ? warnings[flaw] : NULL);
            if (flaw <= NO_ADLER)
                assert_ok(status);
            else
                assert_fails(status, GPUIMG_ERROR_INPUT,
                             flaw == LYING_SIZE ? "too short" : "damaged");
        }
}

TEST(any_changed_byte_is_noticed)
{
    for (uint32_t height = 4; height <= 40; height += 36) {
        size_t size = 0;
        uint8_t *file = load(flawed_png(height, SOUND), &size);
        const blob content = {file, size};
        gpuimg_image image = read_blob(content);
        const size_t pixels_end = offset_of(content, BLOB("tEXt")) - 4;
        for (size_t i = 0; i < size; i++) {
            file[i] ^= 2;
            /* Under another name, a chunk after the last row is no longer one of pixels. */
            size_t count = 0;
            const bool may_read =
                i >= pixels_end - 28 && count_images(save("a", content), &count) == GPUIMG_OK;
            if (may_read || i >= pixels_end)
                assert_reads_as(content, &image, "PNG");
            else
                assert_refused(content, "");
            file[i] ^= 2;
        }
        gpuimg_image_free(&image);
        free(file);
    }
}

TEST(pngsuite_reads_as_libpng_reads_it)
{
    glob_t found;
    assert_int_equal(glob(data_path("png/*.png"), 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        gpuimg_image image = read_file(found.gl_pathv[i]);
        assert_libpng_reads(found.gl_pathv[i], &image);
        write_file("a.png", &image);
        assert_libpng_reads("a.png", &image);
        gpuimg_image_free(&image);
    }
    globfree(&found);

    assert_int_equal(glob(data_path("png/invalid/*.png"), 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        size_t count = 0;
        assert_fails(count_images(found.gl_pathv[i], &count), GPUIMG_ERROR_INPUT, "PNG");
    }
    globfree(&found);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_filter_is_undone_at_every_pixel_size),
        cmocka_unit_test(paeth_agrees_with_libpng_on_all_neighbours),
        cmocka_unit_test(transparency_becomes_alpha_at_every_depth),
        cmocka_unit_test(packed_grey_keeps_its_depth),
        cmocka_unit_test(written_files_are_valid_and_near_libpngs_size),
        cmocka_unit_test(higher_compression_gives_smaller_valid_files),
        cmocka_unit_test(the_bytes_do_not_depend_on_the_threads),
        cmocka_unit_test(the_bytes_do_not_depend_on_where_the_deflater_lies),
        cmocka_unit_test(metadata_survives),
        cmocka_unit_test(both_decoders_judge_a_stream_alike),
        cmocka_unit_test(any_changed_byte_is_noticed),
        cmocka_unit_test(pngsuite_reads_as_libpng_reads_it),
    };
    return RUN_SUITE(tests);
}
