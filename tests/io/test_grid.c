/* Text grids, as people type, paste and export them. */
#include "fixtures.h"

static gpuimg_image mask_from(blob text)
{
    gpuimg_image image;
    assert_ok(gpuimg_read_mask(save("grid", text), NULL, &image, &error));
    return image;
}

static gpuimg_image grid_from(const char *text)
{
    gpuimg_image image;
    assert_ok(gpuimg_read_grid(save("grid", TEXT(text)), NULL, &image, &error));
    return image;
}

TEST(a_mask_reads_in_every_spelling)
{
    static const char *const texts[] = {
        "011\n010\n",
        "0 1 1\r\n0 1 0",
        "0\t1\t1\r0\t1\t0\r",
        "\ufeff0,1,1\n,,\n0,1, 0,\n",
        "sep=;\n0;1;1\n0; 1; 0\n\x1a",
        "# a hook\n\n  011  # top\n% more\n010 // bottom\n\n",
        "\"0\",\"1\",\"1\"\n\"0\",\"1\",\"0\"\n",
        "0.000e+00 1.000e+00 1.0\n0 1 0\n",
        "FALSE,TRUE,TRUE\nFalse,True,False\n",
        "[[0, 1, 1],\n [0, 1, 0]]\n",
        "[0 1 1; 0 1 0];",
        "{{0,1,1},{0,1,0}}",
        "P1 3 2 100 101",
    };
    const gpuimg_layout layout = {3, 2, 1, GPUIMG_U8, 1};
    const double *hook = SAMPLES(0, 1, 1, 0, 1, 0);
    for (size_t i = 0; i < GI_COUNT(texts); i++)
        expect(mask_from(TEXT(texts[i])), layout, hook);
    expect(mask_from(BLOB("\xff\xfe\x30\0\x31\0\x31\0\r\0\n\0\x30\0\x31\0\x30\0")), layout, hook);
    expect(mask_from(BLOB("\xfe\xff\0\x30\0\x31\0\x31\0#\xd8\x3d\xdd\x2c\0\n\0\x30\0\x31\0\x30\n")),
           layout, hook);
    expect(mask_from(BLOB("1\n0\n1")), LAYOUT(1, 3, 1, GPUIMG_U8, 1), SAMPLES(1, 0, 1));
}

TEST(numbers_read_in_every_spelling)
{
    static const char *const texts[] = {
        "-0.5 0.25\n110 0\n",
        "-1/2, 1/4\n+1.1e2, 0/3\n",
        "-.5,.25\n110.,0",
        "-0,5;0,25\n110;0\n",
        "-0,5\t0,250\n110\t0\n",
        "-0,5 2,5e-1\n110 0\n",
        "\"-0,5\",\"0,25\"\n110,0\n",
        "\u22120.5\u00a00.25\n110 0\n",
        "[[-0.5   0.25]\n [110.   0.  ]]",
    };
    for (size_t i = 0; i < GI_COUNT(texts); i++)
        expect(grid_from(texts[i]), LAYOUT(2, 2, 1, GPUIMG_F64), SAMPLES(-0.5, 0.25, 110, 0));
    expect(grid_from("-1/3"), LAYOUT(1, 1, 1, GPUIMG_F64), SAMPLES(-1.0 / 3));
}

TEST(doubtful_numbers_are_refused_by_line_and_value)
{
    static const char *const cases[][2] = {
        {"1 2 3\n\n4 5\n", "line 3 has a row of 2, but line 1 has a row of 3"},
        {"1 2\r\n3 x\r\n", "line 2: \"x\" is not a number"},
        {"1;1,250;1", "\"1,250\" is ambiguous"},
        {"0,5, 1,5, 0,5", "decimal commas"},
        {"0 1 0; 1 -4 1; 0 1 0", "\"0 1 0\" is not one number"},
        {"1,\"1,250.5\",1", "\"1,250.5\""},
        {"1,,3", "empty cell"},
        {"010\n111\n", "\"010\" has a leading zero"},
        {"1/0", "\"1/0\""},
        {"1 / 3", "\"/\""},
        {"nan", "\"nan\""},
        {"1e999", "\"1e999\""},
        {"50%", "\"50%\""},
        {"1,2,#DIV/0!\n", "\"#DIV/0!\""},
        {"[1 2 1] / 4", "follows the matrix"},
        {"[1 2 1] 4", "follows the matrix"},
        {"[[1, 2],\n", "never closed"},
        {"# nothing\n", "no grid"},
        {"1\1", "binary"},
    };
    for (size_t i = 0; i < GI_COUNT(cases); i++) {
        gpuimg_image image;
        assert_fails(gpuimg_read_grid(save("grid", TEXT(cases[i][0])), NULL, &image, &error),
                     GPUIMG_ERROR_INPUT, cases[i][1]);
    }
}

TEST(a_mask_holds_only_0_and_1)
{
    static const char *const cases[][2] = {
        {"010\n0110\n", "line 2 has a row of 4"},
        {"0 2 0", "\"2\" is not 0 or 1"},
        {"010\n020", "line 2: \"020\""},
        {"01 01", "\"01\""},
        {"1,0 0,0", "\"1,0\""},
        {"", "no grid"},
    };
    gpuimg_image image;
    for (size_t i = 0; i < GI_COUNT(cases); i++)
        assert_fails(gpuimg_read_mask(save("grid", TEXT(cases[i][0])), NULL, &image, &error),
                     GPUIMG_ERROR_INPUT, cases[i][1]);
    assert_fails(gpuimg_read_mask(save("grid", BLOB("111")), GPUIMG_READ_PARAMS(.max_pixels = 2),
                                  &image, &error),
                 GPUIMG_ERROR_INPUT, "`max-pixels`");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mask_reads_in_every_spelling),
        cmocka_unit_test(numbers_read_in_every_spelling),
        cmocka_unit_test(doubtful_numbers_are_refused_by_line_and_value),
        cmocka_unit_test(a_mask_holds_only_0_and_1),
    };
    return RUN_SUITE(tests);
}
