/* What denoising must keep, in every kernel shape. tests/cli holds it to its model. */
#include "support/images.h"
#include "support/suite.h"

#include <math.h>

static random_source random_state = {5};

static gpuimg_image noisy_edge(gpuimg_layout layout)
{
    const gpuimg_image image = image_random(layout, &random_state);
    for (size_t y = 0; y < layout.height; y++)
        for (size_t i = 0; i < image_row_samples(&image); i++)
            image_set(&image, i, y, image_get(&image, i, y) / 8 + (i / layout.channels > y));
    return image;
}

static gpuimg_image transposed(const gpuimg_image *image)
{
    const gpuimg_layout *layout = &image->layout;
    const size_t channels = layout->channels;
    const gpuimg_image turned =
        image_blank((gpuimg_layout){layout->height, layout->width, layout->channels, layout->type});
    for (size_t y = 0; y < layout->height; y++)
        for (size_t i = 0; i < image_row_samples(image); i++)
            image_set(&turned, y * channels + i % channels, i / channels, image_get(image, i, y));
    return turned;
}

static double mean_of(const gpuimg_image *image)
{
    double sum = 0;
    for (size_t y = 0; y < image->layout.height; y++)
        for (size_t i = 0; i < image_row_samples(image); i++)
            sum += image_get(image, i, y);
    return sum / (double)(image_row_samples(image) * image->layout.height);
}

static gpuimg_image denoised(const char *options, const gpuimg_image *image)
{
    gpuimg_job *job = job_from("denoise %s", options);
    const gpuimg_image result = apply_job(job, image);
    gpuimg_job_destroy(job);
    return result;
}

/* The result for the transposed image, by another solver, is the transposed result. */
static void check(gpuimg_layout layout, const char *options, const char *other_options)
{
    gpuimg_image image = noisy_edge(layout);
    gpuimg_image turned = transposed(&image);
    gpuimg_image result = denoised(options, &image);
    gpuimg_image expected = transposed(&result);
    gpuimg_image got = denoised(other_options, &turned);
    assert_images_close(&got, &expected, 2e-3, options);
    assert_true(fabs(mean_of(&result) - mean_of(&image)) < 1e-5);
    assert_true(image_get(&result, 0, 0) != image_get(&image, 0, 0));

    gpuimg_image *all[] = {&image, &turned, &result, &expected, &got};
    for (size_t i = 0; i < COUNT(all); i++)
        gpuimg_image_free(all[i]);
}

static void small_colour_image(void **state)
{
    (void)state;
    check((gpuimg_layout){21, 11, 3, GPUIMG_F32}, "steps=1 time=0.2", "steps=1 time=0.2 solver=cg");
}

/* Noise that is enlarged takes the way through the pyramid. */
static void small_image_with_coarse_noise(void **state)
{
    (void)state;
    gpuimg_image fine = image_random((gpuimg_layout){12, 11, 1, GPUIMG_F32}, &random_state);
    gpuimg_image image = image_blank((gpuimg_layout){35, 33, 1, GPUIMG_F32});
    for (size_t y = 0; y < image.layout.height; y++)
        for (size_t x = 0; x < image.layout.width; x++)
            image_set(&image, x, y,
                      image_get(&fine, x / 3, y / 3) + random_unit(&random_state) / 10);
    gpuimg_image result = denoised("noise-model=coarse noise=0.1", &image);
    assert_true(fabs(mean_of(&result) - mean_of(&image)) < 1e-3);
    assert_true(image_get(&result, 0, 0) != image_get(&image, 0, 0));
    gpuimg_image_free(&fine);
    gpuimg_image_free(&image);
    gpuimg_image_free(&result);
}

static gpuimg_status keep_volume(void *user, const gpuimg_result *result, gpuimg_error *error)
{
    (void)error;
    *(gpuimg_image *)user = from_device(gpuimg_array_retain(result->value.volume->samples));
    return GPUIMG_OK;
}

static void small_volume(void **state)
{
    (void)state;
    gpuimg_image image = image_random((gpuimg_layout){19, 15, 1, GPUIMG_F32}, &random_state);
    const gpuimg_volume volume = {to_device(&image), 3};
    gpuimg_job *job = job_from("denoise noise=0.6 steps=2 time=1");
    gpuimg_image result = {0};
    assert_ok(gpuimg_job_run(job, device, &(gpuimg_value){GPUIMG_VOLUME, .volume = &volume},
                             GPUIMG_SINK(.put = keep_volume, .user = &result), &last_error));
    assert_true(fabs(mean_of(&result) - mean_of(&image)) < 1e-5);
    assert_true(image_get(&result, 0, 0) != image_get(&image, 0, 0));
    gpuimg_job_destroy(job);
    gpuimg_array_release(volume.samples);
    gpuimg_image_free(&image);
    gpuimg_image_free(&result);
}

static void sizes_around_the_edges_of_tiles(void **state)
{
    (void)state;
    const size_t sizes[][2] = {{1, 30},  {7, 8},    {15, 17},  {24, 56},
                               {57, 25}, {113, 49}, {257, 129}};
    for (size_t i = 0; i < COUNT(sizes); i++)
        check((gpuimg_layout){sizes[i][0], sizes[i][1], 1, GPUIMG_F32}, "noise=0.07",
              "noise=0.07 solver=cg");
    check((gpuimg_layout){131, 70, 1, GPUIMG_F32}, "", "");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_colour_image),
        cmocka_unit_test(small_image_with_coarse_noise),
        cmocka_unit_test(small_volume),
        cmocka_unit_test(sizes_around_the_edges_of_tiles),
    };
    return RUN_SUITE(tests, argc, argv);
}
