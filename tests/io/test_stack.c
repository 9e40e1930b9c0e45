/* Images as slices, and what all volume files share: gzip, limits, and being no image. */
#include "volumes.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define TWO_SLICES "P2 2 1 255 1 2\nP5 2 1 255\n\3\4"

static void expect_two_slices(const char *path)
{
    expect_volume(read_volume(path, NULL), SHAPE(2, 1, 2), GPUIMG_U8, SAMPLES(1, 2, 3, 4));
}

TEST(concatenated_images_are_slices_and_colour_is_luma)
{
    expect_two_slices(save("a", BLOB(TWO_SLICES)));
    expect_volume(read_volume(save_text("P3 1 1 999 0 100 0\nP2 1 1 300 7\n"), NULL),
                  SHAPE(1, 1, 2), GPUIMG_U16, SAMPLES(59, 7));
    assert_reads_alike("P1\n4 4\n0 1 1 0\n1 1 1 1\n1 0 0 1\n1 1 1 1\nP1\n4 4\n0110111110011110\n");
}

TEST(a_folder_is_read_in_natural_order)
{
    static const char *const names[] = {"s1.pgm",   "S02.PGM",  "s3.pgm.gz",
                                        "s010.pgm", "s11a.pgm", "t0.pgm"};
    assert_int_equal(mkdir("slices", 0777), 0);
    assert_no_volume("slices", NULL, "holds no images");
    for (size_t i = 0; i < GI_COUNT(names); i++) {
        char path[32];
        char image[32];
        snprintf(path, sizeof path, "slices/%s", names[i]);
        snprintf(image, sizeof image, "P2 1 1 255 %zu\n", i);
        if (strstr(path, ".gz"))
            append_gzip(path, TEXT(image), 1);
        else
            save(path, TEXT(image));
    }
    save("slices/notes.txt", BLOB("no image"));
    save("slices/._s1.pgm", BLOB("no image"));
    expect_volume(read_volume("slices", NULL), SHAPE(1, 1, 6), GPUIMG_U8,
                  SAMPLES(0, 1, 2, 3, 4, 5));
    save("slices/s4.pgm", BLOB("P2 2 1 255 0 0\n"));
    assert_no_volume("slices/", NULL,
                     "slices/s4.pgm: slice 4 is 2x1 and 8-bit, but the first is 1x1");
}

TEST(a_list_keeps_its_order_and_names_a_fault)
{
    gpuimg_image white = image_of(LAYOUT(2, 1, 1, GPUIMG_U8, 1), SAMPLES(0, 1));
    write_file("z.png", &white);
    gpuimg_image_free(&white);
    const char *paths[] = {"z.png", save("a", BLOB(TWO_SLICES)), "missing"};
    gpuimg_host_volume volume;
    assert_ok(gpuimg_read_stack(paths, 2, NULL, &volume, &error));
    assert_false(volume.volume.is_placed);
    expect_volume(volume, SHAPE(2, 1, 3), GPUIMG_U8, SAMPLES(0, 255, 1, 2, 3, 4));
    assert_fails(gpuimg_read_stack(paths, 3, NULL, &volume, &error), GPUIMG_ERROR_INPUT,
                 "missing: cannot open");
    assert_fails(gpuimg_read_stack(paths, 2, GPUIMG_READ_PARAMS(.max_pixels = 5), &volume, &error),
                 GPUIMG_ERROR_INPUT, "2x1x3 is over the limit");
    assert_fails(gpuimg_read_stack(paths, 0, NULL, &volume, &error), GPUIMG_ERROR_USAGE,
                 "no slices");
}

static const char *tiff(const char *description, gi_resolution_unit unit)
{
    return save_stack("a.tif", 6, description, unit);
}

#define IMAGE(attributes, content) "<Image><Pixels " attributes ">" content "</Pixels></Image>"
#define OME(attributes) "<OME>" IMAGE(attributes, "") "</OME>"

TEST(a_tiff_gives_its_spacing_and_its_channels)
{
    const gpuimg_read_params *second = GPUIMG_READ_PARAMS(.dataset = 2);
    gpuimg_host_volume volume = read_volume(tiff(NULL, GI_UNIT_CENTIMETRE), NULL);
    assert_placed(&volume, 0.01, SAMPLES(0, 0, 0, 0.25, 0, 0, 0, 0.5, 0, 0, 0, 0.25));
    expect_volume(volume, SHAPE(1, 1, 6), GPUIMG_U8, SAMPLES(0, 1, 2, 3, 4, 5));

    tiff("ImageJ=1.54\nimages=6\nchannels=2\nslices=3\nunit=\\u00B5m\nspacing=1.5\n", GI_UNIT_NONE);
    volume = read_volume("a.tif", second);
    assert_placed(&volume, 1e-6, SAMPLES(0, 0, 0, 0.25, 0, 0, 0, 0.5, 0, 0, 0, 1.5));
    expect_volume(volume, SHAPE(1, 1, 3), GPUIMG_U8, SAMPLES(1, 3, 5));
    assert_no_volume("a.tif", GPUIMG_READ_PARAMS(.dataset = 3), "from 1 to 2");

    tiff(OME("DimensionOrder=\"XYZCT\" SizeC=\"2\" SizeZ=\"3\" PhysicalSizeXUnit=\"nm\" "
             "PhysicalSizeX=\"100\" PhysicalSizeY=\"0.2\" PhysicalSizeZ=\"3\""),
         GI_UNIT_INCH);
    size_t size = 0;
    uint8_t *file = load("a.tif", &size);
    volume = read_volume(append_gzip("a.tif.gz", (blob){file, size}, 1), second);
    free(file);
    assert_placed(&volume, 1e-9, SAMPLES(0, 0, 0, 100, 0, 0, 0, 200, 0, 0, 0, 3000));
    expect_volume(volume, SHAPE(1, 1, 3), GPUIMG_U8, SAMPLES(3, 4, 5));
}

static void expect_set(const char *description, size_t set, size_t slices, const double *pages)
{
    expect_volume(read_volume(tiff(description, GI_UNIT_NONE), GPUIMG_READ_PARAMS(.dataset = set)),
                  SHAPE(1, 1, slices), GPUIMG_U8, pages);
}

TEST(a_description_decides_which_pages_are_the_slices)
{
    expect_set("<OME>" IMAGE("SizeZ='4'", "<TiffData PlaneCount='4'/>")
                   IMAGE("SizeZ='2'", "<TiffData IFD='4' PlaneCount='2'/>") "</OME>",
               2, 2, SAMPLES(4, 5));
    expect_set("<OME>" IMAGE("SizeZ='3'", "<TiffData IFD='5'/><TiffData IFD='1' FirstZ='2'/>"
                                          "<TiffData IFD='3' FirstZ='1'/>") "</OME>",
               1, 3, SAMPLES(5, 3, 1));
    expect_set(
        "<OME UUID='b'>" IMAGE("SizeZ='6' SizeC='2' DimensionOrder='XYCZT'",
                               "<TiffData><UUID>a</UUID></TiffData>"
                               "<TiffData FirstZ='3'><UUID>\n b \n</UUID></TiffData>") "</OME>",
        2, 3, SAMPLES(1, 3, 5));
    expect_set("<OME><Image><Pixels SizeZ='6'/><AnnotationRef ID='m'/></Image>"
               "<StructuredAnnotations><XMLAnnotation ID='m'><Value><Modulo>"
               "<ModuloAlongZ Type='angle' Start='-45' Step='90' End='45'/>"
               "</Modulo></Value></XMLAnnotation></StructuredAnnotations></OME>",
               2, 3, SAMPLES(1, 3, 5));
    expect_set("ImageJ=1.54\nchannels=2\nslices=3\norder=zct\n", 2, 3, SAMPLES(3, 4, 5));
    expect_set("ImageJ=1.54\nimages=6\nchannels=2\nframes=3\n", 1, 3, SAMPLES(0, 2, 4));
    expect_set("{\"shape\": [3, 2, 1, 1], \"axes\": \"ZCYX\"}", 2, 3, SAMPLES(1, 3, 5));
    expect_set("{\"a\": {\"shape\": \"]\"}, \"shape\": [3, 2, 1, 1]}", 3, 2, SAMPLES(4, 5));
    expect_set("shape=(2,3,1,1)", 2, 3, SAMPLES(3, 4, 5));
}

TEST(a_page_knows_its_place_on_each_axis)
{
    gpuimg_reader *reader = NULL;
    tiff(OME("SizeC='2' SizeT='3' DimensionOrder='XYTZC'"), GI_UNIT_NONE);
    assert_ok(gpuimg_reader_open("a.tif", NULL, &reader, &error));
    for (size_t i = 0; i < 6; i++) {
        const gpuimg_coordinate expected[] = {{0, 1},     {i / 3, 2}, {0, 1},
                                              {i % 3, 3}, {0, 1},     {0, 1}};
        gpuimg_image page;
        assert_ok(gpuimg_reader_next(reader, &page, &error));
        for (size_t axis = 0; axis < GI_COUNT(expected); axis++) {
            const gpuimg_coordinate found = gpuimg_metadata_coordinate(page.metadata, axis);
            assert_memory_equal(&found, &expected[axis], sizeof found);
        }
        gpuimg_image_free(&page);
    }
    gpuimg_reader_close(reader);
}

TEST(files_of_one_slice_have_their_channels_for_data_sets)
{
    const char *path = save_stack("a.tif", 2, "ImageJ=1.54\nimages=2\nchannels=2\n", GI_UNIT_NONE);
    gpuimg_host_volume volume;
    assert_ok(gpuimg_read_stack((const char *[]){path, path, path}, 3,
                                GPUIMG_READ_PARAMS(.dataset = 2), &volume, &error));
    expect_volume(volume, SHAPE(1, 1, 3), GPUIMG_U8, SAMPLES(1, 1, 1));
}

TEST(gzip_members_join_and_damage_is_noticed)
{
    append_gzip("two.gz", (blob){TWO_SLICES, 9}, 1);
    expect_two_slices(append_gzip("two.gz", TEXT(&TWO_SLICES[9]), 1));

    size_t size = 0;
    append_gzip("one.gz",
                BLOB("NRRD0001\ntype: uchar\ndimension: 3\nsizes: 1 1 1\nencoding: raw\n\na"), 1);
    uint8_t *file = load("one.gz", &size);
    for (size_t cut = 2; cut < size - 8; cut++)
        assert_no_volume(save("cut.gz", (blob){file, cut}), NULL, "gzip stream is damaged");
    file[size - 6] ^= 1;
    assert_no_volume(save("bad.gz", (blob){file, size}), NULL, "gzip stream is damaged");
    free(file);
}

TEST(a_gzip_stream_expands_no_further_than_its_header_needs)
{
    static char blanks[1 << 16];
    memset(blanks, ' ', sizeof blanks);
    static const char *const starts[] = {"P2 ", "NRRD0001\n",
                                         "a\nb\n0 0. 0 0\n1 1 0 0\n1 0 1 0\n1 0 0 1\n"};
    for (size_t i = 0; i < GI_COUNT(starts); i++) {
        append_gzip(save("bomb.gz", BLOB("")), TEXT(starts[i]), 1);
        append_gzip("bomb.gz", (blob){blanks, sizeof blanks}, 300);
        assert_no_volume("bomb.gz", NULL, "expands to more");
    }
    append_gzip(
        save_text("NRRD0001\ntype: uchar\ndimension: 3\nsizes: 256 256 300\nencoding: gzip\n\n"),
        (blob){blanks, sizeof blanks}, 300);
    gpuimg_host_volume volume = read_volume("text", NULL);
    assert_true(gi_sample(&volume.samples, 255, 256 * 300 - 1, 0) == ' ');
    gpuimg_host_volume_free(&volume);
}

TEST(images_and_volumes_are_told_apart)
{
    assert_no_volume(save_text("P2 1 1 255 0\n"), NULL, "one image is not a volume");
    assert_no_volume(save_text("some\nother\ntext\n"), NULL, "not a volume in a known format");
    assert_no_volume(save("empty", BLOB("")), NULL, "empty");
    assert_no_volume(save("wide", BLOB("\xff\xfe"
                                       "a\0")),
                     NULL, "UTF-16");
    assert_no_volume(save_text("ATOMS\n6 0.0 0.0 0.0\n8 0.0 0.0 1.2\n7 0.0 1.1 -0.7\n"
                               "7 0.0 -1.1 -0.7\n1 0.0 2.0 -0.2\nBEGIN_BLOCK_DATAGRID_3D\n"),
                     NULL, "XSF file has no DATAGRID_3D");
    assert_no_volume("missing", NULL, "cannot open");

    const blob cube = BLOB("a\nb\n0 0.0 0 0\n1 1 0 0\n1 0 1 0\n1 0 0 1\n1\n");
    assert_refused(cube, "use gpuimg isosurface");
    assert_refused(BLOB("NRRD0004\n"), "use gpuimg isosurface");
    size_t count = 0;
    assert_fails(count_images(append_gzip("a.cube.gz", cube, 1), &count), GPUIMG_ERROR_INPUT,
                 "isosurface");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(concatenated_images_are_slices_and_colour_is_luma),
        cmocka_unit_test(a_folder_is_read_in_natural_order),
        cmocka_unit_test(a_list_keeps_its_order_and_names_a_fault),
        cmocka_unit_test(a_tiff_gives_its_spacing_and_its_channels),
        cmocka_unit_test(a_description_decides_which_pages_are_the_slices),
        cmocka_unit_test(a_page_knows_its_place_on_each_axis),
        cmocka_unit_test(files_of_one_slice_have_their_channels_for_data_sets),
        cmocka_unit_test(gzip_members_join_and_damage_is_noticed),
        cmocka_unit_test(a_gzip_stream_expands_no_further_than_its_header_needs),
        cmocka_unit_test(images_and_volumes_are_told_apart),
    };
    return RUN_SUITE(tests);
}
