/* CUBE files, as programs write them. */
#include "volumes.h"

#include <math.h>
#include <stdio.h>

#define BOHR 0.529177210903e-10
#define ATOM "8 8.0 0.5 0.25 -1.5\n"
#define AXES "2 1.0 0.0 0.0\n1 0.5 1.0 0.0\n2 0.0 0.0 -2.0\n"

/* Four points and one atom, on seven lines before `rest`. */
static const char *cube(int atoms, const char *sets, const char *rest)
{
    return save_text("title\n\n%d 1.0 2.0 3.0 %s\n" AXES ATOM "%s", atoms, sets, rest);
}

static void expect_values(const char *path, const gpuimg_read_params *params, const double *values)
{
    expect_volume(read_volume(path, params), SHAPE(2, 1, 2), GPUIMG_F32, values);
}

TEST(the_header_places_the_grid_and_the_atoms)
{
    gpuimg_host_volume volume = read_volume(cube(1, "", "1.0 2.0 3.0 4.0"), NULL);
    assert_placed(&volume, BOHR, SAMPLES(1, 2, 3, 1, 0, 0, 0.5, 1, 0, 0, 0, -2));
    assert_true(volume.volume.is_molecular);
    assert_int_equal(volume.volume.atom_count, 1);
    assert_int_equal(volume.volume.atoms[0].element, 8);
    assert_memory_equal(volume.volume.atoms[0].position, SAMPLES(0.5, 0.25, -1.5),
                        3 * sizeof(double));
    gpuimg_host_volume_free(&volume);

    volume = read_volume(save_text("\n\n0 0 0 0\n-1 1 0 0\n1 0 1 0\n1 0 0 1\n7"), NULL);
    assert_placed(&volume, 1e-10, SAMPLES(0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1));
    expect_volume(volume, SHAPE(1, 1, 1), GPUIMG_F32, SAMPLES(7));
}

TEST(x_is_slowest_in_a_file_of_many_buffers)
{
    enum {
        X = 70,
        Y = 23,
        Z = 19,
        SETS = 2,
        COUNT = X * Y * Z * SETS
    };
    static double wanted[Z][Y][X];
    FILE *file = fopen(
        save_text("a\r\nb\r\n0 0. 0 0 2\r\n%d 1 0 0\r\n%d 0 1 0\r\n%d 0 0 1\r\n", X, Y, Z), "a");
    size_t lines = 7;
    for (int i = 0; i < COUNT; i++) {
        fprintf(file, "%12.5E%s", -i / 2.0, i % 7 == 3 ? "\r\n" : "");
        lines += i % 7 == 3;
        wanted[i / SETS % Z][i / SETS / Z % Y][i / SETS / Z / Y] = -i / 2.0;
    }
    fflush(file);
    expect_volume(read_volume("text", GPUIMG_READ_PARAMS(.dataset = 2)), SHAPE(X, Y, Z), GPUIMG_F32,
                  (double *)wanted);
    fputs(" x", file);
    fclose(file);
    char words[64];
    snprintf(words, sizeof words, "line %zu: \"x\"", lines);
    assert_no_volume("text", NULL, words);
}

TEST(the_list_of_orbitals_is_found_whatever_the_sign)
{
    for (int atoms = -1; atoms <= 1; atoms += 2) {
        expect_values(cube(atoms, "", "1 5\n1.0 2.0 3.0 4.0"), NULL, SAMPLES(1, 3, 2, 4));
        expect_values(cube(atoms, "", "1.0 2.0 3.0 4.0"), NULL, SAMPLES(1, 3, 2, 4));
        expect_values(cube(atoms, "", "1 2\n3 4\n"), NULL, SAMPLES(1, 3, 2, 4));
        expect_values(cube(atoms, "", "1 1 0.5 0.25"), NULL, SAMPLES(1, 0.5, 1, 0.25));
        expect_values(cube(atoms, "1", "1 5\n1 2 3 4"), NULL, SAMPLES(1, 3, 2, 4));
        /* Two values short, the total would fit a file without a list. */
        assert_no_volume(cube(atoms, "", "1 5\n1.0 2.0"), NULL, "expected 4 values but found 2");
    }
}

TEST(a_data_set_is_chosen_by_place_or_by_number)
{
    cube(-1, "", "2 21\n22\n1. -1. 2. -2. 3. -3. 4. -4.");
    expect_values("text", NULL, SAMPLES(1, 3, 2, 4));
    expect_values("text", GPUIMG_READ_PARAMS(.dataset = 2), SAMPLES(-1, -3, -2, -4));
    expect_values("text", GPUIMG_READ_PARAMS(.orbital = 22), SAMPLES(-1, -3, -2, -4));
    assert_no_volume("text", GPUIMG_READ_PARAMS(.orbital = 2), "numbers 21, 22");
    assert_no_volume("text", GPUIMG_READ_PARAMS(.dataset = 3), "no data set 3: the file has 2");
    cube(1, "2", "1. -1. 2. -2. 3. -3. 4. -4.");
    assert_no_volume("text", GPUIMG_READ_PARAMS(.dataset = 3), "from 1 to 2");
    assert_no_volume("text", GPUIMG_READ_PARAMS(.orbital = 1), "lists no orbitals");
}

TEST(numbers_may_be_glued_or_beyond_floats)
{
    expect_values(cube(1, "", "0.33004-101-5.1E-018-5.1E-018 1.0D-3"), NULL,
                  SAMPLES(0, -5.1e-18F, -5.1e-18F, 1e-3F));
    expect_values(cube(1, "", ".5 Inf -1.0E+39 NaN"), NULL, SAMPLES(0.5, -INFINITY, INFINITY, NAN));
}

TEST(a_title_may_begin_like_an_image)
{
    expect_values(save_text("PF6 anion\n1 2 3 4\n0 0. 0 0\n" AXES "1. 2. 3. 4."), NULL,
                  SAMPLES(1, 3, 2, 4));
}

TEST(editors_change_nothing)
{
    assert_reads_alike("one\ntwo\n-1 1.5 0 0\n" AXES ATOM "1 9\n0.5 -0.25\n1.0E-3 4.0\n");
}

TEST(faults_are_named_with_their_line)
{
    assert_no_volume(cube(1, "", "1.0 2.0\n3.0\n"), NULL, "line 9: expected 4 values but found 3");
    assert_no_volume(cube(1, "", "1. 2. 3. 4.\n5. 6.\n"), NULL, "line 9: expected 4 but found 6");
    assert_no_volume(cube(1, "", "1.0\n2,5 3,5"), NULL,
                     "line 9: \"2,5\" is not a number; write decimal points");
    assert_no_volume(cube(1, "", "1.0 ****** 3.0"), NULL, "overflowed");
    assert_no_volume(cube(1, "", "1.0E-0185.1E-018"), NULL, "is not a number");
    assert_no_volume(cube(2, "", ""), NULL, "line 7, before atom 2 of 2");
    assert_no_volume(cube(2, "", "1. 2. 3. 4. 5. 6."), NULL,
                     "line 8: expected 4 or 5 numbers but found 6");
    assert_no_volume(cube(2, "", "1 1. 0 1e39 -1e39\n1. 2. 3. 4."), NULL,
                     "line 8: atom 2 has no real");
    assert_no_volume(cube(1, "0.5", ""), NULL, "line 3: its fifth");
    static const char *const axes[][2] = {
        {"1 0 0", "line 6: expected 4 numbers but found 3"},
        {"1.5 0 0 1", "whole number"},
        {"0 0 0 1", "empty"},
        {"1 1 1 0", "span no volume"},
        {"1 0 0 0", "span no volume"},
        {"1 0 0 NaN", "not finite"},
        {"1 0 0 1e39", "not finite"},
        {"99999999999 0 0 1", "over the limit"},
        {"999999999 0 0 1", "expected 999999999 values but found 1"},
    };
    for (size_t i = 0; i < GI_COUNT(axes); i++)
        assert_no_volume(save_text("a\nb\n0 0 0 0\n1 1 0 0\n1 0 1 0\n%s\n0.5", axes[i][0]), NULL,
                         axes[i][1]);
    assert_no_volume(cube(1, "", ""), GPUIMG_READ_PARAMS(.max_pixels = 3), "2x1x2 is over");
}

TEST(files_from_other_programs_read)
{
    static const struct {
        const char *name;
        size_t shape[3], atoms;
        double low, high;
    } files[] = {
        {"adf_lu_35.cube", {17, 17, 17}, 1, -0.2487, 0.26481},
        {"cp2k_h2o_homo.cube", {23, 27, 24}, 3, -0.32904, 0.43981},
        {"cpmd_h2o_elf.cube", {40, 40, 40}, 3, -0.015082, 0.99631},
        {"gaussian_benzene_homo_crlf.cube", {55, 55, 40}, 12, -0.21246, 0.212535},
        {"gaussian_h2o_gradient_nval4.cube", {3, 3, 3}, 3, 1.24346e-11, 297.36},
        {"orca_mo5.cube", {25, 25, 25}, 7, -0.317914, 0.310767},
        {"orca_mo6-8.cube", {20, 20, 20}, 7, -0.259972, 0.221742},
        {"orca_spin_negcount.cube", {20, 20, 20}, 16, -0.00127917, 0.173418},
        {"porousmaterials_sbmof1_angstrom_skew.cube", {50, 50, 50}, 0, -37.6558, 3.41286e+13},
        {"pseudo_gaussian_carbon_mo.cube", {51, 51, 51}, 1, -7.5711, 0.00025921},
        {"psi4_caffeine_homo.cube.gz", {56, 49, 32}, 24, -0.33646, 0.36903},
        {"xray_3ek3_glued.cub", {55, 64, 61}, 1751, -2.32486, 9.0487},
    };
    for (size_t i = 0; i < GI_COUNT(files); i++) {
        char name[80];
        snprintf(name, sizeof name, "cube/%s", files[i].name);
        gpuimg_host_volume volume = read_volume(data_path(name), NULL);
        const size_t *shape = files[i].shape;
        assert_layout(&volume.samples, LAYOUT(shape[0], shape[1] * shape[2], 1, GPUIMG_F32));
        assert_int_equal(volume.volume.atom_count, files[i].atoms);
        double low = INFINITY;
        double high = -INFINITY;
        for (size_t k = 0; k < shape[0] * shape[1] * shape[2]; k++) {
            const double value = gi_sample(&volume.samples, k % shape[0], k / shape[0], 0);
            low = fmin(low, value);
            high = isinf(value) ? high : fmax(high, value);
        }
        assert_true(fabs(low / files[i].low - 1) < 1e-5 && fabs(high / files[i].high - 1) < 1e-5);
        gpuimg_host_volume_free(&volume);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_header_places_the_grid_and_the_atoms),
        cmocka_unit_test(x_is_slowest_in_a_file_of_many_buffers),
        cmocka_unit_test(the_list_of_orbitals_is_found_whatever_the_sign),
        cmocka_unit_test(a_data_set_is_chosen_by_place_or_by_number),
        cmocka_unit_test(numbers_may_be_glued_or_beyond_floats),
        cmocka_unit_test(a_title_may_begin_like_an_image),
        cmocka_unit_test(editors_change_nothing),
        cmocka_unit_test(faults_are_named_with_their_line),
        cmocka_unit_test(files_from_other_programs_read),
    };
    return RUN_SUITE(tests);
}
