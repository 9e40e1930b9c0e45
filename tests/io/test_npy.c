/* NumPy files, with headers and samples spelled out. */
#include "volumes.h"

#include <math.h>
#include <stdio.h>

static const char *npy(const char *type, const char *fortran, const char *shape, blob samples)
{
    char text[128];
    const int length =
        snprintf(text, sizeof text, "{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", type,
                 fortran, shape);
    save("a.npy", BLOB("\x93NUMPY\1\0"));
    append("a.npy", (blob){(uint8_t[]){(uint8_t)length, 0}, 2});
    append("a.npy", TEXT(text));
    append("a.npy", samples);
    return "a.npy";
}

TEST(every_type_keeps_its_values)
{
    const struct {
        const char *type;
        blob samples;
        gpuimg_type becomes;
        double values[2];
    } cases[] = {
        {"|u1", BLOB("\1\xff"), GPUIMG_U8, {1, 255}},
        {"<u2", BLOB("\1\2\0\xff"), GPUIMG_U16, {513, 65280}},
        {">u2", BLOB("\1\2\0\xff"), GPUIMG_U16, {258, 255}},
        {"|i1", BLOB("\x80\x7f"), GPUIMG_F32, {-128, 127}},
        {">i2", BLOB("\xff\xfe\1\0"), GPUIMG_F32, {-2, 256}},
        {"<i4", BLOB("\xff\xff\xff\xff\0\0\1\0"), GPUIMG_F32, {-1, 65536}},
        {">u4", BLOB("\x80\0\0\0\0\0\0\3"), GPUIMG_F32, {0x1p31, 3}},
        {"<i8", BLOB("\0\0\0\0\0\0\0\x80\5\0\0\0\0\0\0\0"), GPUIMG_F32, {-0x1p63, 5}},
        {">u8", BLOB("\x80\0\0\0\0\0\0\0\0\0\0\0\0\0\0\5"), GPUIMG_F32, {0x1p63, 5}},
        {"<f2", BLOB("\0\xbe\1\0"), GPUIMG_F32, {-1.5, 0x1p-24}},
        {">f2", BLOB("\x7c\0\x7e\0"), GPUIMG_F32, {INFINITY, NAN}},
        {">f4", BLOB("\x3f\x80\0\0\xc0\0\0\0"), GPUIMG_F32, {1, -2}},
        {">f8", BLOB("\x3f\xf0\0\0\0\0\0\1\xc0\0\0\0\0\0\0\0"), GPUIMG_F32, {1, -2}},
    };
    for (size_t i = 0; i < GI_COUNT(cases); i++) {
        gpuimg_image image;
        assert_ok(gpuimg_read_image(npy(cases[i].type, "False", "1, 2", cases[i].samples), NULL,
                                    &image, &error));
        expect(image, LAYOUT(2, 1, 1, cases[i].becomes), cases[i].values);
    }
    expect(read_file("a.npy"), LAYOUT(2, 1, 1, GPUIMG_F64), SAMPLES(1 + 0x1p-52, -2));
    expect(read_file(npy("|b1", "False", "1L, 3L", BLOB("\0\1\xff"))),
           LAYOUT(3, 1, 1, GPUIMG_U8, 1), SAMPLES(0, 1, 1));
}

TEST(fortran_order_runs_down_the_columns)
{
    expect(read_file(npy("|u1", "True", "2, 3", BLOB("\1\2\3\4\5\6"))), LAYOUT(3, 2, 1, GPUIMG_U8),
           SAMPLES(1, 3, 5, 2, 4, 6));
    expect(read_file(npy(">u2", "True", "2, 2, 2", BLOB("\0\1\0\2\0\3\0\4\0\5\0\6\0\7\1\0"))),
           LAYOUT(2, 2, 2, GPUIMG_U16), SAMPLES(1, 5, 3, 7, 2, 6, 4, 256));
}

TEST(version_2_and_other_spellings_read)
{
    expect(read_blob(BLOB("\x93NUMPY\2\0\x33\0\0\0"
                          "{\"shape\":(1,1),\"fortran_order\":False,\"descr\":\"|u1\"}\7")),
           LAYOUT(1, 1, 1, GPUIMG_U8), SAMPLES(7));
}

TEST(arrays_that_are_no_image_are_refused)
{
    static const char *const cases[][3] = {
        {"<c8", "1, 1", "complex"},       {"|O", "1, 1", "type is not supported"},
        {"<f16", "1, 1", "type is not"},  {"<U1", "1, 1", "type is not"},
        {"|u1", "4,", "1-dimensional"},   {"|u1", "1, 1, 1, 1", "4-dimensional"},
        {"|u1", "3, 9, 9", "isosurface"}, {"|u1", "0, 3", "empty"},
        {"|u1", "-1, 3", "damaged"},      {"<f8", "50000, 50000", "truncated"},
    };
    for (size_t i = 0; i < GI_COUNT(cases); i++) {
        size_t count = 0;
        assert_fails(count_images(npy(cases[i][0], "False", cases[i][1], BLOB("12345678")), &count),
                     GPUIMG_ERROR_INPUT, cases[i][2]);
    }
}

TEST(a_volume_has_the_shape_z_y_x)
{
    const blob twelve = BLOB("\0\1\2\3\4\5\6\7\10\11\12\13");
    expect_volume(read_volume(npy("|u1", "False", "2, 2, 3", twelve), NULL), SHAPE(3, 2, 2),
                  GPUIMG_U8, SAMPLES(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11));
    expect_volume(read_volume(npy("|i1", "True", "2, 2, 3", twelve), NULL), SHAPE(3, 2, 2),
                  GPUIMG_F32, SAMPLES(0, 4, 8, 2, 6, 10, 1, 5, 9, 3, 7, 11));
    expect_volume(read_volume(npy("|b1", "False", "2, 1, 1", BLOB("\0\7")), NULL), SHAPE(1, 1, 2),
                  GPUIMG_U8, SAMPLES(0, 1));
    assert_no_volume(npy("|u1", "False", "4, 3", twelve), NULL, "2-dimensional, not a volume");
    assert_no_volume(npy("|u1", "False", "2, 0, 3", twelve), NULL, "empty");
    assert_no_volume(npy("<c16", "True", "999, 999, 999", twelve), NULL, "truncated");
    assert_no_volume("a.npy", GPUIMG_READ_PARAMS(.max_pixels = 1000), "over the limit");
}

TEST(a_complex_volume_becomes_pairs_of_floats)
{
    const float narrow[] = {1, -1, 2, -2, 3, -3, 4, -4};
    const double wide[] = {1, -1, 2, -2, 3, -3, 4, -1e300};
    npy("=c8", "False", "2, 1, 2", (blob){narrow, sizeof narrow});
    expect_volume(read_volume("a.npy", NULL), SHAPE(2, 1, 2), GPUIMG_C64,
                  SAMPLES(1, -1, 2, -2, 3, -3, 4, -4));
    npy("=c16", "True", "2, 1, 2", (blob){wide, sizeof wide});
    expect_volume(read_volume("a.npy", NULL), SHAPE(2, 1, 2), GPUIMG_C64,
                  SAMPLES(1, -1, 3, -3, 2, -2, 4, -INFINITY));
}

TEST(the_header_is_numpys_own)
{
    gpuimg_image image = image_of(LAYOUT(1, 1, 2, GPUIMG_U32), SAMPLES(1, 258));
    write_file("a.npy", &image);
    assert_file_is("a.npy", BLOB("\x93NUMPY\1\0\x76\0"
                                 "{'descr': '<u4', 'fortran_order': False, 'shape': (1, 1, 2), }"
                                 "                                                       \n"
                                 "\1\0\0\0\2\1\0\0"));
    gpuimg_image_free(&image);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_keeps_its_values),
        cmocka_unit_test(fortran_order_runs_down_the_columns),
        cmocka_unit_test(version_2_and_other_spellings_read),
        cmocka_unit_test(arrays_that_are_no_image_are_refused),
        cmocka_unit_test(a_volume_has_the_shape_z_y_x),
        cmocka_unit_test(a_complex_volume_becomes_pairs_of_floats),
        cmocka_unit_test(the_header_is_numpys_own),
    };
    return RUN_SUITE(tests);
}
