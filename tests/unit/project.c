/* Projections against a plain loop in double precision. */
#include "support/images.h"
#include "support/suite.h"

#include <math.h>

static const char *const statistics[] = {"max", "min", "mean", "sum"};

/* The voxel at column u and row v of the projection, and at k along its axis. */
static double voxel(const gpuimg_image *samples, const size_t size[3], int axis, size_t u, size_t v,
                    size_t k)
{
    const size_t x = axis == 0 ? k : u;
    const size_t y = axis == 0 ? u : axis == 1 ? k : v;
    const size_t z = axis == 2 ? k : v;
    return image_get(samples, x, z * size[1] + y);
}

static double reference(const gpuimg_image *samples, const size_t size[3], int axis, int statistic,
                        size_t u, size_t v)
{
    double high = NAN;
    double low = NAN;
    double sum = 0;
    double count = 0;
    for (size_t k = 0; k < size[axis]; k++) {
        const double value = voxel(samples, size, axis, u, v, k);
        high = fmax(high, value);
        low = fmin(low, value);
        sum += isnan(value) ? 0 : value;
        count += !isnan(value);
    }
    const double mean = samples->layout.type == GPUIMG_F32 ? sum / count : round(sum / count);
    return (double[]){high, low, mean, count > 0 ? sum : NAN}[statistic];
}

static void check(gpuimg_type type, const size_t size[3], int axis, int statistic)
{
    gpuimg_image samples =
        image_random((gpuimg_layout){size[0], size[1] * size[2], 1, type}, &(random_source){7});
    for (size_t y = 0; type == GPUIMG_F32 && y < samples.layout.height; y++)
        image_set(&samples, y % 3 == 1 ? size[0] / 2 : 0, y, NAN);
    gpuimg_pipeline *pipeline = NULL;
    gpuimg_data *input = NULL;
    gpuimg_data *result = NULL;
    gpuimg_content *content =
        GPUIMG_CONTENT(.kind = GPUIMG_VOLUME, .image = samples, .depth = size[2]);
    content->image.layout.height = size[1];
    assert_ok(gpuimg_data_create(content, &input, &last_error));
    assert_ok(gpuimg_pipeline_create(&pipeline, &last_error));
    assert_ok(gpuimg_pipeline_add(pipeline, gpuimg_operation_find("project"),
                                  GPUIMG_SETTINGS(GPUIMG_TEXT("statistic", statistics[statistic]),
                                                  GPUIMG_TEXT("axis", ((char[]){"xyz"[axis], 0}))),
                                  &last_error));
    assert_ok(gpuimg_pipeline_apply(pipeline, device, input, &result, &last_error));
    assert_ok(gpuimg_data_download(&result, &last_error));

    const bool is_float = type == GPUIMG_F32;
    gpuimg_image expected =
        image_blank((gpuimg_layout){size[axis == 0], size[axis == 2 ? 1 : 2], 1,
                                    statistic == 3 && !is_float ? GPUIMG_U32 : type});
    for (size_t v = 0; v < expected.layout.height; v++)
        for (size_t u = 0; u < expected.layout.width; u++)
            image_set(&expected, u, v, reference(&samples, size, axis, statistic, u, v));
    const double magnitude = statistic == 3 ? (double)size[axis] : 1;
    assert_images_close(&gpuimg_data_content(result)->image, &expected,
                        is_float && statistic >= 2 ? 3e-7 * magnitude : 0, statistics[statistic]);
    gpuimg_image_free(&expected);
    gpuimg_data_release(result);
    gpuimg_data_release(input);
    gpuimg_pipeline_destroy(pipeline);
    gpuimg_image_free(&samples);
}

static void small_volumes(void **state)
{
    (void)state;
    for (int axis = 0; axis < 3; axis++) {
        check(GPUIMG_U8, (size_t[]){5, 3, 4}, axis, 0);
        check(GPUIMG_F32, (size_t[]){3, 4, 2}, axis, 2);
    }
}

static void every_type_statistic_and_axis(void **state)
{
    (void)state;
    static const size_t sizes[][3] = {{1, 1, 1}, {259, 3, 7}, {2, 300, 5}, {3, 2, 1000}};
    for (gpuimg_type type = GPUIMG_U8; type <= GPUIMG_F32; type++)
        for (int statistic = 0; statistic < 4; statistic++)
            for (size_t i = 0; i < 3 * COUNT(sizes); i++)
                check(type, sizes[i / 3], (int)(i % 3), statistic);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_volumes),
        cmocka_unit_test(every_type_statistic_and_axis),
    };
    return RUN_SUITE(tests, argc, argv);
}
