/* TIFF, with files that libtiff makes from tags and bytes spelled out here. */
#include "fixtures.h"

#include "io/tiff/file.h"

#include <fcntl.h>
#include <unistd.h>

static void begin_page(TIFF *tiff, gpuimg_layout layout, unsigned bits, unsigned photometric)
{
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, (uint32_t)layout.width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, (uint32_t)layout.height);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, layout.channels);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, bits);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, photometric);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
}

static TIFF *begin(gpuimg_layout layout, unsigned bits, unsigned photometric)
{
    TIFF *tiff = TIFFOpen("a.tif", "w");
    begin_page(tiff, layout, bits, photometric);
    return tiff;
}

static void end_page(TIFF *tiff, blob strip)
{
    assert_true(TIFFWriteRawStrip(tiff, 0, (void *)strip.bytes, (tmsize_t)strip.size) > 0);
    assert_true(TIFFWriteDirectory(tiff));
}

static const char *end(TIFF *tiff, blob strip)
{
    end_page(tiff, strip);
    TIFFClose(tiff);
    return "a.tif";
}

enum {
    BLOCK = 16,
};

static void write_block(TIFF *tiff, const gpuimg_image *image, size_t left, size_t top, int plane)
{
    const gpuimg_layout *layout = &image->layout;
    const size_t width = TIFFIsTiled(tiff) ? BLOCK : layout->width;
    const size_t height = TIFFIsTiled(tiff) ? BLOCK : gi_min(BLOCK, layout->height - top);
    uint16_t block[BLOCK * 64 * 3];
    size_t count = 0;
    for (size_t y = top; y < top + height; y++)
        for (size_t x = left; x < left + width; x++)
            for (int c = 0; c < 3; c++)
                if (plane < 0 || c == plane)
                    block[count++] = (uint16_t)gi_sample(image, x % layout->width,
                                                         y % layout->height, (unsigned)c);
    const uint16_t sample = plane < 0 ? 0 : (uint16_t)plane;
    const tmsize_t size = (tmsize_t)(count * sizeof *block);
    assert_int_equal(
        TIFFIsTiled(tiff)
            ? TIFFWriteEncodedTile(tiff, TIFFComputeTile(tiff, left, top, 0, sample), block, size)
            : TIFFWriteEncodedStrip(tiff, TIFFComputeStrip(tiff, top, sample), block, size),
        size);
}

static void write_blocks(const gpuimg_image *image, const char *mode, bool tiled, bool planar)
{
    TIFF *tiff = TIFFOpen("a.tif", mode);
    begin_page(tiff, image->layout, 16, PHOTOMETRIC_RGB);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_LZW);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, BLOCK);
    if (tiled)
        TIFFSetField(tiff, TIFFTAG_TILEWIDTH, BLOCK);
    for (int plane = planar ? 0 : -1; plane < (planar ? 3 : 0); plane++)
        for (size_t top = 0; top < image->layout.height; top += BLOCK)
            for (size_t left = 0; left < (tiled ? image->layout.width : 1); left += BLOCK)
                write_block(tiff, image, left, top, plane);
    TIFFClose(tiff);
}

TEST(strips_tiles_and_planes_read_in_any_byte_order)
{
    static const char *const modes[] = {"wl", "wb", "w8"};
    gpuimg_image image = random_image(LAYOUT(37, 21, 3, GPUIMG_U16), 1);
    for (size_t i = 0; i < 4 * GI_COUNT(modes); i++) {
        write_blocks(&image, modes[i / 4], i & 1, i & 2);
        gpuimg_image read = read_file("a.tif");
        assert_images_equal(&read, &image);
        gpuimg_image_free(&read);
    }
    gpuimg_image_free(&image);
}

TEST(packed_inverted_and_signed_samples_keep_their_meaning)
{
    expect(read_file(end(begin(LAYOUT(3, 2, 1), 1, PHOTOMETRIC_MINISWHITE), BLOB("\xa0\x20"))),
           LAYOUT(3, 2, 1, GPUIMG_U8, 1), SAMPLES(0, 1, 0, 1, 1, 0));
    expect(read_file(end(begin(LAYOUT(2, 1, 1), 12, PHOTOMETRIC_MINISBLACK), BLOB("\x12\x3f\xfe"))),
           LAYOUT(2, 1, 1, GPUIMG_U16, 4095), SAMPLES(0x123, 0xffe));
    TIFF *tiff = begin(LAYOUT(2, 1, 1), 32, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_INT);
    expect(read_file(end(tiff, (blob){(int32_t[]){-5, 100000}, 8})), LAYOUT(2, 1, 1, GPUIMG_F32),
           SAMPLES(-5, 100000));
}

TEST(other_colour_models_become_rgb)
{
    TIFF *tiff = begin(LAYOUT(2, 1, 1), 1, PHOTOMETRIC_PALETTE);
    TIFFSetField(tiff, TIFFTAG_COLORMAP, (uint16_t[]){0xffff, 0x0101}, (uint16_t[]){0, 0x0202},
                 (uint16_t[]){0x8000, 0x0303});
    expect(read_file(end(tiff, BLOB("\x40"))), LAYOUT(2, 1, 3, GPUIMG_U8),
           SAMPLES(255, 0, 128, 1, 2, 3));
    expect(read_file(
               end(begin(LAYOUT(1, 2, 4), 8, PHOTOMETRIC_SEPARATED), BLOB("\xff\0\0\0\0\0\0\xff"))),
           LAYOUT(1, 2, 3, GPUIMG_U8), SAMPLES(0, 255, 255, 0, 0, 0));

    tiff = begin(LAYOUT(2, 1, 2), 8, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, (uint16_t[]){EXTRASAMPLE_ASSOCALPHA});
    expect(read_file(end(tiff, BLOB("\x0a\x33\0\0"))), LAYOUT(2, 1, 2, GPUIMG_U8),
           SAMPLES(50, 51, 0, 0));
}

TEST(orientation_is_applied_and_thumbnails_are_no_pages)
{
    TIFF *tiff = begin(LAYOUT(3, 2, 1), 8, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff, TIFFTAG_ORIENTATION, ORIENTATION_RIGHTTOP);
    end_page(tiff, BLOB("\1\2\3\4\5\6"));
    begin_page(tiff, LAYOUT(1, 1, 1), 8, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE);
    expect(read_file(end(tiff, BLOB("\3"))), LAYOUT(2, 3, 1, GPUIMG_U8), SAMPLES(4, 1, 5, 2, 6, 3));
}

TEST(unreadable_pages_are_refused_with_their_cause)
{
    size_t count = 0;
    TIFF *tiff = begin(LAYOUT(60000, 60000, 1), 8, PHOTOMETRIC_MINISBLACK);
    assert_fails(count_images(end(tiff, BLOB("x")), &count), GPUIMG_ERROR_INPUT, "too short");
    tiff = begin(LAYOUT(9, 9, 1), 8, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_LZW);
    assert_fails(count_images(end(tiff, BLOB("junk")), &count), GPUIMG_ERROR_INPUT, "damaged");
}

TEST(a_stack_may_lie_behind_one_page)
{
    size_t count = 0;
    TIFF *tiff = begin(LAYOUT(1, 1, 1), 8, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, "ImageJ=1.54\nimages=3\n");
    assert_ok(count_images(end(tiff, BLOB("123")), &count));
    assert_int_equal(count, 3);

    /* The tags that follow a page are not taken for further ones. */
    tiff = begin(LAYOUT(1, 1, 1), 8, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, "ImageJ=1.54\nimages=3\n");
    expect(read_file(end(tiff, BLOB("\1"))), LAYOUT(1, 1, 1, GPUIMG_U8), SAMPLES(1));
}

static gpuimg_image stack_page(size_t index, const char *description)
{
    gpuimg_image page = random_image(LAYOUT(30 + index, 20, 1, GPUIMG_U16), index);
    assert_ok(gi_metadata_attach(&page, &error));
    page.metadata->description = strdup(description);
    return page;
}

/* Writes through a descriptor, as to a pipe. */
static void write_stack(size_t pages, const char *description, uint64_t classic_limit)
{
    const int fd = open("stack.tif", O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0666);
    gpuimg_writer *writer = NULL;
    assert_ok(gpuimg_writer_open_fd(fd, GPUIMG_WRITE_PARAMS(.format = gpuimg_format_find("tiff")),
                                    &writer, &error));
    assert_ok(gi_tiff_limit_classic(writer, classic_limit, &error));
    for (size_t i = 0; i < pages; i++) {
        gpuimg_image page = stack_page(i, description);
        assert_ok(gpuimg_writer_put(writer, &page, &error));
        gpuimg_image_free(&page);
    }
    assert_ok(gpuimg_writer_commit(writer, &error));
    gpuimg_writer_close(writer);
    close(fd);
}

static void assert_stack(size_t pages, const char *description, bool is_big)
{
    gpuimg_reader *reader = NULL;
    gpuimg_image read;
    assert_ok(gpuimg_reader_open("stack.tif", NULL, &reader, &error));
    for (size_t i = 0; i < pages; i++) {
        gpuimg_image page = stack_page(i, description);
        assert_ok(gpuimg_reader_next(reader, &read, &error));
        assert_images_equal(&read, &page);
        const char *found = read.metadata->description;
        assert_string_equal(found ? found : "", description);
        gpuimg_image_free(&read);
        gpuimg_image_free(&page);
    }
    assert_ok(gpuimg_reader_next(reader, &read, &error));
    assert_null(read.data);
    gpuimg_reader_close(reader);
    TIFF *tiff = TIFFOpen("stack.tif", "r");
    assert_int_equal(TIFFIsBigTIFF(tiff) != 0, is_big);
    TIFFClose(tiff);
}

TEST(a_file_becomes_bigtiff_when_it_outgrows_the_classic_kind)
{
    write_stack(4, "a caption", UINT32_MAX);
    assert_stack(4, "a caption", false);
    for (uint64_t limit = 100; limit < 5000; limit += 1500) {
        write_stack(4, "a caption", limit);
        assert_stack(4, "a caption", true);
    }
}

TEST(a_stack_keeps_its_description_as_it_becomes_a_bigtiff)
{
    static const char description[] = "ImageJ=1.54\nimages=6\nchannels=2\nframes=3\nunit=mm\n";
    gpuimg_reader *reader = NULL;
    gpuimg_writer *writer = NULL;
    save_stack("a.tif", 6, description, GI_UNIT_NONE);
    assert_ok(gpuimg_reader_open("a.tif", NULL, &reader, &error));
    assert_ok(gpuimg_writer_open("big.tif", NULL, &writer, &error));
    assert_ok(gi_tiff_limit_classic(writer, 15000, &error));
    for (size_t i = 0; i < 6; i++) {
        gpuimg_image page;
        assert_ok(gpuimg_reader_next(reader, &page, &error));
        assert_ok(gpuimg_writer_put(writer, &page, &error));
        gpuimg_image_free(&page);
    }
    gpuimg_reader_close(reader);
    assert_ok(gpuimg_writer_commit(writer, &error));
    gpuimg_writer_close(writer);

    TIFF *tiff = TIFFOpen("big.tif", "r");
    const char *found = NULL;
    assert_true(TIFFIsBigTIFF(tiff) && TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &found));
    assert_string_equal(found, description);
    for (uint8_t i = 0, pixel = 0; i < 6; i++) {
        assert_true(TIFFSetDirectory(tiff, i) && TIFFReadEncodedStrip(tiff, 0, &pixel, 1) == 1);
        assert_int_equal(pixel, i);
    }
    TIFFClose(tiff);
}

static void count_warning(void *count, const char *message)
{
    (void)message;
    ++*(size_t *)count;
}

TEST(a_cut_is_an_error_unless_it_takes_only_a_caption)
{
    static const char caption[] = "a caption";
    write_stack(2, caption, UINT32_MAX);
    size_t whole = 0;
    free(load("stack.tif", &whole));
    for (size_t size = whole - 1; size >= 8; size--) {
        size_t count = 0;
        assert_int_equal(truncate("stack.tif", (off_t)size), 0);
        if (size < whole - sizeof caption) {
            assert_fails(count_images("stack.tif", &count), GPUIMG_ERROR_INPUT, "truncated");
            continue;
        }
        gpuimg_reader *reader = NULL;
        assert_ok(gpuimg_reader_open(
            "stack.tif", GPUIMG_READ_PARAMS(.warnings = {count_warning, &count}), &reader, &error));
        for (size_t i = 0; i < 2; i++) {
            gpuimg_image page = stack_page(i, caption);
            gpuimg_image read;
            assert_ok(gpuimg_reader_next(reader, &read, &error));
            assert_images_equal(&read, &page);
            gpuimg_image_free(&read);
            gpuimg_image_free(&page);
        }
        gpuimg_reader_close(reader);
        assert_int_equal(count, 1);
    }
}

TEST(colour_and_resolution_pass_from_png_and_back)
{
    for (gpuimg_type type = GPUIMG_U8; type <= GPUIMG_U16; type++) {
        gpuimg_image image = random_image(LAYOUT(3, 2, 4, type), 1);
        add_metadata(&image, 600);
        image.metadata->gamma = 0.45455;
        memcpy(image.metadata->white, SAMPLES(0.3127, 0.329), 2 * sizeof(double));
        memcpy(image.metadata->primaries, SAMPLES(0.64, 0.33, 0.21, 0.71, 0.15, 0.06),
               6 * sizeof(double));
        write_file("first.png", &image);
        gpuimg_image from_png = read_file("first.png");
        write_file("a.tif", &from_png);
        gpuimg_image from_tiff = read_file("a.tif");
        write_file("second.png", &from_tiff);
        assert_files_equal("first.png", "second.png");
        gpuimg_image_free(&image);
        gpuimg_image_free(&from_png);
        gpuimg_image_free(&from_tiff);
    }
}

TEST(compression_shrinks_pages_and_keeps_their_samples)
{
    static const gpuimg_layout layouts[] = {{300, 500, 3, GPUIMG_U8},
                                            {300, 500, 1, GPUIMG_U16},
                                            {300, 500, 1, GPUIMG_F32},
                                            {300, 500, 1, GPUIMG_U8, 1}};
    for (size_t i = 0; i < GI_COUNT(layouts); i++) {
        gpuimg_image image = random_image(layouts[i], i);
        memset(image.data, 0, 400 * image.stride);
        size_t sizes[2];
        for (unsigned k = 0; k < 2; k++) {
            assert_ok(gpuimg_write_image("a.tif", GPUIMG_WRITE_PARAMS(.compression = 1 + 5 * k),
                                         &image, &error));
            free(load("a.tif", &sizes[k]));
            gpuimg_image read = read_file("a.tif");
            assert_images_equal(&read, &image);
            gpuimg_image_free(&read);
        }
        assert_in_range(sizes[1], 1, sizes[0] / 2);
        gpuimg_image_free(&image);
    }
}

TEST(files_from_other_programs_read)
{
    size_t count = 0;
    assert_ok(count_images(data_path("tiff/stack.tif"), &count));
    assert_int_equal(count, 10);
    gpuimg_image image = read_file(data_path("tiff/color16-lzw.tif"));
    assert_layout(&image, LAYOUT(160, 120, 3, GPUIMG_U16));
    gpuimg_image_free(&image);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strips_tiles_and_planes_read_in_any_byte_order),
        cmocka_unit_test(packed_inverted_and_signed_samples_keep_their_meaning),
        cmocka_unit_test(other_colour_models_become_rgb),
        cmocka_unit_test(orientation_is_applied_and_thumbnails_are_no_pages),
        cmocka_unit_test(unreadable_pages_are_refused_with_their_cause),
        cmocka_unit_test(a_stack_may_lie_behind_one_page),
        cmocka_unit_test(a_file_becomes_bigtiff_when_it_outgrows_the_classic_kind),
        cmocka_unit_test(a_stack_keeps_its_description_as_it_becomes_a_bigtiff),
        cmocka_unit_test(a_cut_is_an_error_unless_it_takes_only_a_caption),
        cmocka_unit_test(colour_and_resolution_pass_from_png_and_back),
        cmocka_unit_test(compression_shrinks_pages_and_keeps_their_samples),
        cmocka_unit_test(files_from_other_programs_read),
    };
    return RUN_SUITE(tests);
}
