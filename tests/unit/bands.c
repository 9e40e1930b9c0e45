/* A data band gets from every filter what it would get as a grey image of its own. */
#include "support/images.h"
#include "support/suite.h"

static random_source random_state = {14};

static gpuimg_image channels_of(const gpuimg_image *image, unsigned first, unsigned count)
{
    gpuimg_layout layout = image->layout;
    layout.channels = count;
    const gpuimg_image part = image_blank(layout);
    for (size_t y = 0; y < layout.height; y++)
        for (size_t x = 0; x < layout.width; x++)
            for (unsigned c = 0; c < count; c++)
                image_set(&part, x * count + c, y,
                          image_get(image, x * image->layout.channels + first + c, y));
    return part;
}

static void check_channels(const char *words, const gpuimg_image *image, const gpuimg_image *result,
                           unsigned first, unsigned count)
{
    gpuimg_job *job = job_from("%s", words);
    gpuimg_image part = channels_of(image, first, count);
    gpuimg_image expected = apply_job(job, &part);
    gpuimg_image got = channels_of(result, first, count);
    assert_images_close(&got, &expected, 0, words);
    gpuimg_image_free(&got);
    gpuimg_image_free(&expected);
    gpuimg_image_free(&part);
    gpuimg_job_destroy(job);
}

static gpuimg_status keep_image(void *user, const gpuimg_result *result, gpuimg_error *error)
{
    (void)error;
    gpuimg_image *kept = user;
    gpuimg_image_free(kept);
    *kept = result->tiled ? *result->tiled : from_device(gpuimg_array_retain(result->value.image));
    if (result->tiled)
        *result->tiled = (gpuimg_image){0};
    return GPUIMG_OK;
}

static void check(gpuimg_device *on, const char *words, gpuimg_layout layout)
{
    gpuimg_image image = image_random(layout, &random_state);
    gpuimg_image result = {0};
    gpuimg_job *job = job_from("%s", words);
    gpuimg_job_describe_input(job, GPUIMG_INPUT_INFO(.has_data_band = true));
    assert_ok(gpuimg_job_run_image(job, on, &image, GPUIMG_SINK(.put = keep_image, .user = &result),
                                   &last_error));
    assert_int_equal(result.layout.channels, layout.channels);
    check_channels(words, &image, &result, 0, layout.channels - 1);
    check_channels(words, &image, &result, layout.channels - 1, 1);
    gpuimg_job_destroy(job);
    gpuimg_image_free(&result);
    gpuimg_image_free(&image);
}

static void small_bands_in_calc_and_morphology(void **state)
{
    (void)state;
    check(device, "calc expression=1-a^2", (gpuimg_layout){19, 3, 2, GPUIMG_U8});
    check(device, "calc expression=1-a^2", (gpuimg_layout){19, 3, 4, GPUIMG_F32});
    check(device, "tophat", (gpuimg_layout){19, 3, 2, GPUIMG_U8});
}

static void every_filter_takes_a_band(void **state)
{
    (void)state;
    const char *const filters[] = {"dilate", "kurtosis", "heat steps=3", "heat steps=4 frames=2",
                                   "denoise noise=20"};
    for (size_t i = 0; i < COUNT(filters); i++)
        check(device, filters[i], (gpuimg_layout){33, 21, i % 2 ? 2 : 4, GPUIMG_U8});
}

static void so_does_a_filter_in_tiles(void **state)
{
    (void)state;
    gpuimg_device *small = NULL;
    assert_ok(gpuimg_device_open(GPUIMG_DEVICE_PARAMS(.memory = 60000), &small, &last_error));
    check(small, "kurtosis", (gpuimg_layout){300, 150, 2, GPUIMG_U8});
    check(small, "dilate", (gpuimg_layout){300, 150, 2, GPUIMG_U8});
    gpuimg_device_close(small);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_bands_in_calc_and_morphology),
        cmocka_unit_test(every_filter_takes_a_band),
        cmocka_unit_test(so_does_a_filter_in_tiles),
    };
    return RUN_SUITE(tests, argc, argv);
}
