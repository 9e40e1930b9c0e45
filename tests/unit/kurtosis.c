/* Local statistics against two passes in doubles. */
#include "reference/moments.h"
#include "support/images.h"
#include "support/suite.h"

#include <math.h>
#include <string.h>

static random_source random_state = {7};

static const char *const statistics[] = {"kurtosis", "excess",   "moment4",
                                         "skewness", "variance", "mean"};

/* Three statistics pass through zero, where only an absolute error makes sense. */
static double tolerance_at(const gpuimg_image *image, size_t i, size_t y, size_t radius,
                           const char *statistic, double expected)
{
    double floor = strcmp(statistic, "excess") == 0 || strcmp(statistic, "skewness") == 0;
    if (strcmp(statistic, "mean") == 0)
        floor = sqrt(reference_statistic(image, i, y, radius, "variance"));
    return 5e-5 * (fabs(expected) + floor);
}

/* Checks every sample, or for large windows an even spread of them. */
static void check(const gpuimg_image *image, size_t radius, const char *statistic)
{
    const gpuimg_layout *layout = &image->layout;
    gpuimg_job *job = job_from("kurtosis radius=%zu statistic=%s", radius, statistic);
    gpuimg_image result = apply_job(job, image);
    assert_int_equal(result.layout.type, GPUIMG_F32);

    const size_t length = image_row_samples(image);
    const double side = 2 * (double)radius + 1;
    const double window = fmin(side, (double)layout->width) * fmin(side, (double)layout->height);
    const size_t step = (size_t)((double)(length * layout->height) * window / 4e6);
    for (size_t n = 0; n < length * layout->height;
         n += 1 + random_below(&random_state, 2 * step + 1)) {
        const size_t i = n % length;
        const size_t y = n / length;
        const bool is_alpha = layout->channels % 2 == 0 && (i + 1) % layout->channels == 0;
        const double expected = is_alpha ? image_get(image, i, y) / gpuimg_full_scale(layout)
                                         : reference_statistic(image, i, y, radius, statistic);
        const double got = image_get(&result, i, y);
        const double tolerance =
            is_alpha ? 1e-6 : tolerance_at(image, i, y, radius, statistic, expected);
        if (isnan(expected) ? !isnan(got) : !(fabs(got - expected) <= tolerance))
            fail_msg("%s of %zux%zux%u, radius %zu: sample %zu of row %zu is %.9g, not %.9g",
                     statistic, layout->width, layout->height, layout->channels, radius, i, y, got,
                     expected);
    }
    gpuimg_image_free(&result);
    gpuimg_job_destroy(job);
}

static void check_noise(gpuimg_layout layout, size_t radius, const char *statistic)
{
    gpuimg_image image = image_random(layout, &random_state);
    check(&image, radius, statistic);
    gpuimg_image_free(&image);
}

/* `base` everywhere, and with the given chance `other`. */
static gpuimg_image two_levels(gpuimg_layout layout, double base, double other, double chance)
{
    const gpuimg_image image = image_blank(layout);
    for (size_t y = 0; y < layout.height; y++)
        for (size_t x = 0; x < layout.width; x++)
            image_set(&image, x, y, random_unit(&random_state) < chance ? other : base);
    return image;
}

static void small_images(void **state)
{
    (void)state;
    check_noise((gpuimg_layout){133, 5, 1, GPUIMG_U8}, 2, "kurtosis");
    check_noise((gpuimg_layout){11, 4, 4, GPUIMG_U8}, 30, "skewness");
    check_noise((gpuimg_layout){19, 5, 1, GPUIMG_U16}, 3, "kurtosis");
    check_noise((gpuimg_layout){5, 3, 2, GPUIMG_F32}, 9, "variance");
}

static void every_statistic_of_every_type(void **state)
{
    (void)state;
    for (gpuimg_type type = GPUIMG_U8; type <= GPUIMG_F32; type++)
        for (size_t i = 0; i < COUNT(statistics); i++)
            check_noise((gpuimg_layout){67, 45, 1, type}, 1 + i, statistics[i]);
    check_noise((gpuimg_layout){1031, 21, 3, GPUIMG_U8}, 4, "kurtosis");
    check_noise((gpuimg_layout){1031, 21, 3, GPUIMG_U16}, 4, "kurtosis");
}

static void sizes_around_the_edges_of_tiles(void **state)
{
    (void)state;
    const size_t sizes[][2] = {{1, 1},    {1, 40},   {40, 1},    {7, 9},    {64, 5},  {127, 3},
                               {129, 70}, {2048, 9}, {2049, 11}, {1024, 4}, {4111, 9}};
    const size_t radii[] = {0, 1, 7, 8, 130, 1000000000};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        for (size_t k = 0; k < COUNT(radii); k++) {
            check_noise((gpuimg_layout){sizes[i][0], sizes[i][1], 1, GPUIMG_U8}, radii[k],
                        "kurtosis");
            check_noise((gpuimg_layout){sizes[i][0], sizes[i][1], 1, GPUIMG_F32}, radii[k],
                        "kurtosis");
        }
    }
}

/* The sums are largest at the ends of the range. They change their kind after radii 15 and 127. */
static void large_windows_of_extreme_bytes(void **state)
{
    (void)state;
    const double cases[][3] = {{255, 254, 1e-4}, {0, 1, 1e-4},   {0, 255, 0.5},
                               {255, 0, 1e-4},   {0, 255, 0.21}, {255, 255, 0}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        gpuimg_image image = two_levels((gpuimg_layout){411, 390, 1, GPUIMG_U8}, cases[i][0],
                                        cases[i][1], cases[i][2]);
        const size_t radii[] = {15, 16, 127, 128, 400};
        for (size_t k = 0; k < COUNT(radii); k++) {
            check(&image, radii[k], "kurtosis");
            check(&image, radii[k], "skewness");
        }
        gpuimg_image_free(&image);
    }
}

static void bright_and_nearly_flat(void **state)
{
    (void)state;
    const struct {
        gpuimg_type type;
        double base, other;
    } cases[] = {
        {GPUIMG_U8, 250, 251},      {GPUIMG_U16, 60000, 60001},   {GPUIMG_F32, 1, 1 + 0x1p-23},
        {GPUIMG_F32, 1e6, 1e6 + 1}, {GPUIMG_F32, -3e29, -3.1e29}, {GPUIMG_F32, 1e-30, 2e-30},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        gpuimg_image image = two_levels((gpuimg_layout){90, 50, 1, cases[i].type}, cases[i].base,
                                        cases[i].other, 0.03);
        check(&image, 1, "kurtosis");
        check(&image, 7, "kurtosis");
        check(&image, 40, "skewness");
        gpuimg_image_free(&image);
    }
}

static void outliers_touch_only_their_own_windows(void **state)
{
    (void)state;
    gpuimg_image image = two_levels((gpuimg_layout){70, 40, 1, GPUIMG_F32}, 1e-3, 1.001e-3, 0.3);
    const double outliers[] = {NAN, 1e20, -65535, NAN, INFINITY};
    for (size_t i = 0; i < COUNT(outliers); i++)
        image_set(&image, i * 17, i * 9, outliers[i]);
    check(&image, 3, "kurtosis");
    gpuimg_image_free(&image);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_images),
        cmocka_unit_test(every_statistic_of_every_type),
        cmocka_unit_test(sizes_around_the_edges_of_tiles),
        cmocka_unit_test(large_windows_of_extreme_bytes),
        cmocka_unit_test(bright_and_nearly_flat),
        cmocka_unit_test(outliers_touch_only_their_own_windows),
    };
    return RUN_SUITE(tests, argc, argv);
}
