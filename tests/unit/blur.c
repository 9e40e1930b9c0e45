/* The kernels of the Gaussian blur against its definition. */
#include "reference/blur.h"
#include "support/images.h"
#include "support/suite.h"

#include "blur/blur.h"

#include <math.h>

static const gpuimg_type types[] = {GPUIMG_U8, GPUIMG_U16, GPUIMG_F32};

static random_source random_state = {17};

static gpuimg_status blur_on_device(const gpuimg_image *image, size_t depth, const double sigma[3],
                                    gpuimg_type type, gpuimg_array **result)
{
    const gpuimg_layout *input = &image->layout;
    const gi_blur_axis axes[3] = {
        {input->width, 0, sigma[0]}, {input->height / depth, 0, sigma[1]}, {depth, 0, sigma[2]}};
    const gpuimg_layout layout = {input->width, input->height, input->channels, type};
    gi_work work = {.device = device, .error = &last_error};
    gi_gaussian gaussian;
    gpuimg_array *source = NULL;
    assert_ok(gi_upload(&work, image, &source));
    assert_ok(gi_gaussian_plan(&work, axes, &gaussian));
    return gi_work_end_keeping(&work, gi_blur(&work, &gaussian, source, &layout, result), result);
}

/*
 * A narrow Gaussian is exact but for rounding. A wide one is held to half of what is promised, or
 * to all of it where the division by alpha magnifies its error.
 */
static void check_image(const gpuimg_image *image, size_t depth, const double sigma[3],
                        gpuimg_type type)
{
    gpuimg_array *result = NULL;
    assert_ok(blur_on_device(image, depth, sigma, type, &result));
    gpuimg_image got = from_device(result);
    gpuimg_image expected = reference_blur(image, depth, sigma);
    const double white = gpuimg_full_scale(&got.layout);
    const double scale = white / gpuimg_full_scale(&image->layout);
    const bool is_narrow = fmax(sigma[0], fmax(sigma[1], sigma[2])) <= 4;
    const double wide = image->layout.channels % 2 ? 5e-4 : 1e-3;
    const double tolerance = (is_narrow ? 4e-5 : wide) * white + (type == GPUIMG_F32 ? 0 : 0.5);
    for (size_t y = 0; y < got.layout.height; y++) {
        for (size_t i = 0; i < image_row_samples(&got); i++) {
            const double ours = image_get(&got, i, y);
            const double right = image_get(&expected, i, y) * scale;
            if (isnan(right) ? !isnan(ours) : !(fabs(ours - right) <= tolerance))
                fail_msg("sigma %g, %g, %g on %zux%zu/%zu of %u channels: sample %zu of row %zu is "
                         "%.9g, not %.9g",
                         sigma[0], sigma[1], sigma[2], got.layout.width, got.layout.height, depth,
                         got.layout.channels, i, y, ours, right);
        }
    }
    gpuimg_image_free(&expected);
    gpuimg_image_free(&got);
}

/* Any wide blur of plain noise is nearly flat. This is noise with a white block in one corner. */
static gpuimg_image scene(gpuimg_layout layout, size_t depth)
{
    const gpuimg_image image = image_random(layout, &random_state);
    const size_t height = layout.height / depth;
    for (size_t row = 0; row < layout.height; row++)
        if (row % height <= height / 2 && row / height <= depth / 3)
            for (size_t i = 0; i < layout.width * 2 / 3 * layout.channels; i++)
                image_set(&image, i, row, gpuimg_full_scale(&image.layout));
    return image;
}

/* The layout is that of one slice. */
static void check_volume(gpuimg_layout layout, size_t depth, double x, double y, double z)
{
    layout.height *= depth;
    gpuimg_image image = scene(layout, depth);
    check_image(&image, depth, (double[]){x, y, z}, layout.type);
    gpuimg_image_free(&image);
}

static void check(gpuimg_layout layout, double sigma)
{
    check_volume(layout, 1, sigma, sigma, sigma);
}

/* Each type keeps to one number of channels, which halves the programs to compile. */
static gpuimg_layout random_layout(size_t widest, size_t highest)
{
    gpuimg_layout layout = {0};
    layout.width = 1 + random_below(&random_state, widest);
    layout.height = 1 + random_below(&random_state, highest);
    layout.type = types[random_below(&random_state, COUNT(types))];
    layout.channels = layout.type == GPUIMG_U8 ? 3 : 1;
    return layout;
}

static void small_narrow_gaussians(void **state)
{
    (void)state;
    check((gpuimg_layout){37, 53, 1, GPUIMG_U8}, 1);
    check((gpuimg_layout){11, 5, 3, GPUIMG_F32}, 2);
}

static void small_wide_gaussians(void **state)
{
    (void)state;
    check((gpuimg_layout){41, 35, 1, GPUIMG_U8}, 5);
    check((gpuimg_layout){35, 3, 3, GPUIMG_F32}, 45);
}

static void small_volumes(void **state)
{
    (void)state;
    check_volume((gpuimg_layout){13, 7, 1, GPUIMG_U8}, 11, 1, 0.5, 0.8);
    check_volume((gpuimg_layout){5, 3, 1, GPUIMG_U8}, 37, 1, 1, 6);
}

static void small_images_with_alpha_or_nan(void **state)
{
    (void)state;
    check((gpuimg_layout){19, 9, 4, GPUIMG_U8}, 1);
    gpuimg_image image = scene((gpuimg_layout){19, 9, 1, GPUIMG_F32}, 1);
    image_set(&image, 18, 4, NAN);
    check_image(&image, 1, (double[]){1, 1, 1}, GPUIMG_F32);
    gpuimg_image_free(&image);
}

static void every_width_of_gaussian(void **state)
{
    (void)state;
    const double sigmas[] = {0,    1e-300, 0.12, 0.13, 0.5,  1.1,  2,  2.2, 3.1, 4,   4.12,
                             4.13, 5.47,   5.49, 8,    12.4, 20.6, 43, 44,  90,  200, 400};
    for (size_t i = 0; i < COUNT(sigmas); i++) {
        check((gpuimg_layout){131, 77, 1, GPUIMG_F32}, sigmas[i]);
        check(random_layout(90, 70), sigmas[i]);
    }
}

static void every_type_to_every_other(void **state)
{
    (void)state;
    for (size_t from = 0; from < COUNT(types); from++) {
        const gpuimg_layout layout = {45, 38, 1, types[from], from == 1 ? 4095 : 0};
        gpuimg_image image = scene(layout, 1);
        for (size_t y = 0; y < layout.height; y++)
            for (size_t x = 0; x < layout.width; x++)
                image_set(&image, x, y, fabs(image_get(&image, x, y)));
        for (size_t to = 0; to < COUNT(types); to++) {
            check_image(&image, 1, (double[]){1, 1, 1}, types[to]);
            check_image(&image, 1, (double[]){7, 7, 7}, types[to]);
        }
        gpuimg_image_free(&image);
    }
}

static void sizes_around_the_edges_of_tiles(void **state)
{
    (void)state;
    const size_t widths[] = {1, 2, 3, 15, 17, 32, 33, 239, 240, 241, 513, 1024, 1025, 2100};
    for (size_t i = 0; i < COUNT(widths); i++) {
        check((gpuimg_layout){widths[i], 20 + i, 1, GPUIMG_F32}, 2);
        check((gpuimg_layout){widths[i], 1 + i, 3, GPUIMG_U8}, 4);
        check((gpuimg_layout){widths[i], 28 + i, 1, GPUIMG_U16}, 6);
        check((gpuimg_layout){1 + i, widths[i], 1, GPUIMG_F32}, 1.5);
        check((gpuimg_layout){1 + i, widths[i], 3, GPUIMG_U8}, 9);
    }
}

static void long_sums_in_segments(void **state)
{
    (void)state;
    check((gpuimg_layout){3001, 2, 1, GPUIMG_F32}, 60);
    check((gpuimg_layout){2, 3001, 1, GPUIMG_U16}, 700);
    check_volume((gpuimg_layout){2, 3, 1, GPUIMG_U8}, 900, 1, 1, 100);
}

static void volumes_with_unequal_spacing(void **state)
{
    (void)state;
    const double sigmas[] = {0, 1.7, 6.5};
    for (size_t i = 0; i < 27; i++) {
        gpuimg_layout layout = random_layout(8, 8);
        layout.width += 30;
        layout.height += 30;
        check_volume(layout, 33 + i % 4, sigmas[i % 3], sigmas[i / 3 % 3], sigmas[i / 9]);
    }
    for (size_t depth = 2; depth < 11; depth++)
        check_volume(random_layout(40, 30), depth, 2, 1.6, 3);
}

static void colours_are_weighted_by_alpha(void **state)
{
    (void)state;
    for (size_t t = 0; t < COUNT(types); t++) {
        for (unsigned channels = 2; channels <= 4; channels += 2) {
            gpuimg_image image = scene((gpuimg_layout){67, 41, channels, types[t]}, 1);
            for (size_t y = 0; y < 41; y++)
                for (size_t x = 55; x < 67; x++)
                    image_set(&image, x * channels + channels - 1, y, 0);
            check_image(&image, 1, (double[]){1, 1, 1}, types[t]);
            check_image(&image, 1, (double[]){8, 8, 8}, types[t]);
            gpuimg_image_free(&image);
        }
    }
}

/* Each kernel must notice one NaN, wherever it is. */
static void nan_is_missing_and_infinity_is_refused(void **state)
{
    (void)state;
    const double sigmas[][3] = {{0, 0, 0}, {2, 2, 2}, {6, 6, 6}, {0, 6, 1}, {50, 1, 0}};
    for (size_t i = 0; i < 2 * COUNT(sigmas); i++) {
        const size_t depth = 1 + i % 3;
        gpuimg_image image =
            scene((gpuimg_layout){43, 35 * depth, i % 2 ? 3 : 1, GPUIMG_F32}, depth);
        const size_t x = i % 4 ? random_below(&random_state, image_row_samples(&image)) : 42;
        const size_t y = random_below(&random_state, image.layout.height);
        image_set(&image, x, y, NAN);
        check_image(&image, depth, sigmas[i / 2], GPUIMG_F32);

        gpuimg_array *result = NULL;
        image_set(&image, x, y, i % 2 ? INFINITY : -INFINITY);
        assert_refused(blur_on_device(&image, depth, sigmas[i / 2], GPUIMG_F32, &result),
                       GPUIMG_ERROR_INPUT, "infinite");
        gpuimg_image_free(&image);
    }
}

static void a_flat_image_stays_exactly_flat(void **state)
{
    (void)state;
    gpuimg_image image = image_blank((gpuimg_layout){5003, 301, 1, GPUIMG_U16});
    for (size_t y = 0; y < image.layout.height; y++)
        for (size_t x = 0; x < image.layout.width; x++)
            image_set(&image, x, y, 65534);
    const double sigmas[] = {1, 4, 5, 43, 300, 1e300};
    for (size_t i = 0; i < COUNT(sigmas); i++) {
        gpuimg_job *job = job_from("blur sigma=%g", sigmas[i]);
        gpuimg_image got = apply_job(job, &image);
        assert_images_close(&got, &image, 0, "a flat image");
        gpuimg_image_free(&got);
        gpuimg_job_destroy(job);
    }
    gpuimg_image_free(&image);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_narrow_gaussians),
        cmocka_unit_test(small_wide_gaussians),
        cmocka_unit_test(small_volumes),
        cmocka_unit_test(small_images_with_alpha_or_nan),
        cmocka_unit_test(every_width_of_gaussian),
        cmocka_unit_test(every_type_to_every_other),
        cmocka_unit_test(sizes_around_the_edges_of_tiles),
        cmocka_unit_test(long_sums_in_segments),
        cmocka_unit_test(volumes_with_unequal_spacing),
        cmocka_unit_test(colours_are_weighted_by_alpha),
        cmocka_unit_test(nan_is_missing_and_infinity_is_refused),
        cmocka_unit_test(a_flat_image_stays_exactly_flat),
    };
    return RUN_SUITE(tests, argc, argv);
}
