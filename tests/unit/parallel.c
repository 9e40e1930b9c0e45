/* Reductions, scan, histogram, compaction and conversion against plain loops. */
#include "reference/parallel.h"
#include "support/images.h"
#include "support/suite.h"

#include <math.h>

static const gpuimg_type types[] = {GPUIMG_U8, GPUIMG_U16, GPUIMG_F32};
static const size_t sizes[][3] = {{1, 1, 1},   {15, 1, 1},   {1, 301, 2},   {16, 16, 4},
                                  {67, 45, 3}, {4097, 3, 1}, {331, 257, 2}, {70001, 1, 1}};

static random_source random_state = {7};

static gpuimg_image noise(const size_t size[3], gpuimg_type type)
{
    return image_random((gpuimg_layout){size[0], size[1], (unsigned)size[2], type}, &random_state);
}

static double reduce(const gpuimg_image *image, const gpuimg_image *other,
                     gpuimg_reduce_params params)
{
    gpuimg_array *a = to_device(image);
    gpuimg_array *b = other ? to_device(other) : NULL;
    params.size = sizeof params;
    params.other = b;
    double result = 0;
    double again = 0;
    assert_ok(gpuimg_reduce(a, &params, &result, &last_error));
    assert_ok(gpuimg_reduce(a, &params, &again, &last_error));
    assert_true(result == again || (isnan(result) && isnan(again)));
    gpuimg_array_release(a);
    gpuimg_array_release(b);
    return result;
}

/* The header's bounds. Random floats lie in -1..1, so that their terms are below 2. */
static double tolerance_of(const gpuimg_image *image, const gpuimg_reduce_params *params,
                           double expected)
{
    if (params->kind == GPUIMG_REDUCE_NORM)
        return 1e-5 * expected;
    if (image->layout.type != GPUIMG_F32 || params->kind == GPUIMG_REDUCE_COUNT)
        return 0;
    if (params->kind == GPUIMG_REDUCE_MIN || params->kind == GPUIMG_REDUCE_MAX)
        return 6e-8 * fabs(expected);
    return 3e-7 * sqrt((double)(image_row_samples(image) * image->layout.height)) * 2;
}

static void check_reduce(const gpuimg_image *image, const gpuimg_image *other,
                         gpuimg_reduce_params params)
{
    const double got = reduce(image, other, params);
    const double expected = (double)reference_reduce(image, other, &params);
    if (got != expected && !(fabs(got - expected) <= tolerance_of(image, &params, expected)) &&
        !(isnan(got) && isnan(expected)))
        fail_msg("reduction %d, power %g, of %zux%zu of type %d: %.17g, not %.17g",
                 (int)params.kind, params.power, image->layout.width, image->layout.height,
                 (int)image->layout.type, got, expected);
}

static void every_reduction_type_and_size(void **state)
{
    (void)state;
    const gpuimg_reduce_params singles[] = {
        {.kind = GPUIMG_REDUCE_SUM},
        {.kind = GPUIMG_REDUCE_MIN},
        {.kind = GPUIMG_REDUCE_MAX},
        {.kind = GPUIMG_REDUCE_COUNT},
        {.kind = GPUIMG_REDUCE_NORM, .power = 1},
        {.kind = GPUIMG_REDUCE_NORM, .power = 2},
        {.kind = GPUIMG_REDUCE_NORM, .power = 0.5},
        {.kind = GPUIMG_REDUCE_NORM, .power = 40},
        {.kind = GPUIMG_REDUCE_NORM, .power = INFINITY},
    };
    const gpuimg_reduce_params pairs[] = {
        {.kind = GPUIMG_REDUCE_DOT},
        {.kind = GPUIMG_REDUCE_MIN},
        {.kind = GPUIMG_REDUCE_NORM, .power = 2, .centre = 0.25},
    };
    for (size_t i = 0; i < COUNT(types) * COUNT(sizes); i++) {
        gpuimg_image a = noise(sizes[i / COUNT(types)], types[i % COUNT(types)]);
        gpuimg_image b = noise(sizes[i / COUNT(types)], types[i % COUNT(types)]);
        for (size_t k = 0; k < COUNT(singles) + COUNT(pairs); k++) {
            const bool is_pair = k >= COUNT(singles);
            gpuimg_reduce_params params = is_pair ? pairs[k - COUNT(singles)] : singles[k];
            params.skip_alpha = (i + k) % 2;
            check_reduce(&a, is_pair ? &b : NULL, params);
        }
        gpuimg_image_free(&a);
        gpuimg_image_free(&b);
    }
}

static gpuimg_image constant(gpuimg_layout layout, double value)
{
    const gpuimg_image image = image_blank(layout);
    for (size_t y = 0; y < layout.height; y++)
        for (size_t i = 0; i < image_row_samples(&image); i++)
            image_set(&image, i, y, value);
    return image;
}

static void long_sums_neither_overflow_nor_drift(void **state)
{
    (void)state;
    const double count = 3001.0 * 3001;
    gpuimg_image white = constant((gpuimg_layout){3001, 3001, 1, GPUIMG_U16}, 65535);
    assert_true(reduce(&white, NULL, (gpuimg_reduce_params){0}) == 65535 * count);
    assert_true(reduce(&white, &white, (gpuimg_reduce_params){.kind = GPUIMG_REDUCE_DOT}) ==
                65535.0 * 65535 * count);
    gpuimg_image_free(&white);

    gpuimg_image tenths = constant((gpuimg_layout){3001, 3001, 1, GPUIMG_F32}, 0.1);
    const double sum = reduce(&tenths, NULL, (gpuimg_reduce_params){0});
    assert_true(fabs(sum / (count * 0.1F) - 1) < 3e-7);
    gpuimg_image_free(&tenths);
}

static void norms_of_huge_and_tiny_floats(void **state)
{
    (void)state;
    const double values[] = {3e38, 1e25, 1e-25, 0};
    for (size_t i = 0; i < COUNT(values); i++) {
        gpuimg_image image = constant((gpuimg_layout){50, 3, 1, GPUIMG_F32}, values[i]);
        for (int power = 1; power <= 3; power++)
            check_reduce(&image, NULL,
                         (gpuimg_reduce_params){.kind = GPUIMG_REDUCE_NORM, .power = power});
        gpuimg_image_free(&image);
    }
}

static void nan_is_left_out_and_infinity_is_not(void **state)
{
    (void)state;
    gpuimg_image some = noise(sizes[4], GPUIMG_F32);
    gpuimg_image none = constant((gpuimg_layout){5, 5, 1, GPUIMG_F32}, NAN);
    image_set(&some, 17, 3, NAN);
    for (int round = 0; round < 2; round++) {
        for (int kind = GPUIMG_REDUCE_SUM; kind <= GPUIMG_REDUCE_COUNT; kind++) {
            const gpuimg_reduce_params params = {.kind = (gpuimg_reduction)kind, .power = 2};
            check_reduce(&some, kind == GPUIMG_REDUCE_DOT ? &some : NULL, params);
            check_reduce(&none, kind == GPUIMG_REDUCE_DOT ? &none : NULL, params);
        }
        image_set(&some, 100, 40, INFINITY);
    }
    gpuimg_image_free(&some);
    gpuimg_image_free(&none);
}

/* Compares two lists of integers, and frees both. */
static void assert_same_list(gpuimg_array *array, gpuimg_image expected)
{
    assert_int_equal(array ? gpuimg_array_layout(array)->width : 0, expected.layout.width);
    if (array) {
        gpuimg_image got = from_device(array);
        assert_int_equal(got.layout.type, expected.layout.type);
        assert_memory_equal(got.data, expected.data,
                            got.layout.width * gpuimg_type_size(got.layout.type));
        gpuimg_image_free(&got);
    }
    gpuimg_image_free(&expected);
}

static void check_scan(size_t length, gpuimg_type type)
{
    gpuimg_image list = noise((size_t[]){length, 1, 1}, type);
    gpuimg_array *array = to_device(&list);
    gpuimg_array *sums = NULL;
    uint64_t total = 0;
    uint64_t expected = 0;
    assert_ok(gpuimg_scan(array, &sums, &total, &last_error));
    assert_same_list(sums, reference_scan(&list, &expected));
    assert_int_equal(total, expected);
    gpuimg_array_release(array);
    gpuimg_image_free(&list);
}

static void scans_of_awkward_lengths(void **state)
{
    (void)state;
    const size_t lengths[] = {1, 2, 7, 8, 9, 255, 1024, 2047, 2048, 2049, 65537, 1000003, 5000011};
    for (size_t i = 0; i < COUNT(lengths); i++) {
        check_scan(lengths[i], GPUIMG_U32);
        check_scan(lengths[i], GPUIMG_U64);
    }
}

static void check_histogram(const gpuimg_image *image, size_t bins, bool skip_alpha)
{
    /* The edges of these bins are exact in floats, and some of the noise lies beyond them. */
    const gpuimg_histogram_params *params =
        GPUIMG_HISTOGRAM_PARAMS(.bins = bins, .low = 0, .high = 0.5, .skip_alpha = skip_alpha);
    gpuimg_array *array = to_device(image);
    gpuimg_array *counts = NULL;
    assert_ok(gpuimg_histogram(array, params, &counts, &last_error));
    assert_same_list(counts, reference_histogram(image, params));
    gpuimg_array_release(array);
}

static void histograms_of_every_type_and_size(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(types) * COUNT(sizes); i++) {
        gpuimg_image image = noise(sizes[i / COUNT(types)], types[i % COUNT(types)]);
        if (image.layout.type == GPUIMG_F32)
            image_set(&image, 0, 0, i % 2 ? NAN : 0.5);
        else
            check_histogram(&image, 77, false);
        check_histogram(&image, 1, true);
        check_histogram(&image, 256, i % 2);
        check_histogram(&image, 65536, true);
        gpuimg_image_free(&image);
    }
}

static void check_compact(const gpuimg_image *image, double low, double high, bool skip_alpha)
{
    const gpuimg_compact_params *params =
        GPUIMG_COMPACT_PARAMS(.low = low, .high = high, .skip_alpha = skip_alpha);
    gpuimg_array *array = to_device(image);
    gpuimg_array *indices = NULL;
    assert_ok(gpuimg_compact(array, params, &indices, &last_error));
    assert_same_list(indices, reference_compact(image, params));
    gpuimg_array_release(array);
}

static void compaction_of_all_some_and_none(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(types) * COUNT(sizes); i++) {
        gpuimg_image image = noise(sizes[i / COUNT(types)], types[i % COUNT(types)]);
        const double first = image_get(&image, 0, 0);
        check_compact(&image, -INFINITY, INFINITY, i % 2);
        check_compact(&image, 0.9 * gpuimg_full_scale(&image.layout), INFINITY, true);
        check_compact(&image, first, first, false);
        check_compact(&image, nextafter(first, INFINITY), INFINITY, false);
        check_compact(&image, 1e6, 2e6, false);
        gpuimg_image_free(&image);
    }
}

/* The host's conversion is held to plain arithmetic in ../io. */
static void check_conversion(const gpuimg_image *image, const gpuimg_convert_params *params)
{
    gpuimg_image expected;
    gpuimg_array *result = NULL;
    gpuimg_array *array = to_device(image);
    assert_ok(gpuimg_image_convert(image, params, &expected, &last_error));
    assert_ok(gpuimg_array_convert(array, params, &result, &last_error));
    gpuimg_array_release(array);

    gpuimg_image got = from_device(result);
    assert_int_equal(got.layout.type, expected.layout.type);
    assert_int_equal(got.layout.maxval, expected.layout.maxval);
    assert_images_close(&got, &expected, 0, "conversion");
    assert_memory_equal(got.data, expected.data,
                        image_row_samples(&got) * gpuimg_type_size(got.layout.type));
    gpuimg_image_free(&got);
    gpuimg_image_free(&expected);
}

static void conversions_give_the_bytes_of_the_host(void **state)
{
    (void)state;
    static const double oddities[] = {-NAN, INFINITY, -INFINITY, 1e-40, -0.0, 0.5 / 255, 1e30};
    for (size_t i = 0; i < COUNT(types) * COUNT(types); i++) {
        const gpuimg_type to = types[i / COUNT(types)];
        gpuimg_image image = noise(sizes[i % COUNT(sizes)], types[i % COUNT(types)]);
        const double white = gpuimg_full_scale(&image.layout);
        for (size_t k = 0; white == 1 && k < COUNT(oddities); k++)
            image_set(&image, k % image_row_samples(&image), 0, oddities[k]);
        check_conversion(&image, GPUIMG_CONVERT_PARAMS(.type = to));
        check_conversion(&image, GPUIMG_CONVERT_PARAMS(.type = to, .keep_values = true));
        check_conversion(&image, GPUIMG_CONVERT_PARAMS(.type = to, .grey = true, .low = 0.9 * white,
                                                       .high = 0.3 * white));
        gpuimg_image_free(&image);
    }
}

static void small_inputs_for_every_kernel(void **state)
{
    (void)state;
    for (size_t t = 0; t < COUNT(types); t++) {
        gpuimg_image image = noise((size_t[]){70, 33, 2}, types[t]);
        check_reduce(&image, NULL, (gpuimg_reduce_params){.kind = GPUIMG_REDUCE_MAX});
        check_reduce(&image, &image, (gpuimg_reduce_params){.kind = GPUIMG_REDUCE_DOT});
        check_histogram(&image, t == 1 ? 8192 : 64, true);
        check_compact(&image, 0.5, 100, true);
        check_conversion(&image, GPUIMG_CONVERT_PARAMS(.type = types[(t + 1) % COUNT(types)]));
        gpuimg_image_free(&image);
    }
    check_scan(5003, GPUIMG_U32);
}

static void wrong_arguments_are_refused(void **state)
{
    (void)state;
    gpuimg_image image = noise(sizes[4], GPUIMG_U8);
    gpuimg_image other = noise(sizes[3], GPUIMG_U8);
    gpuimg_array *a = to_device(&image);
    gpuimg_array *b = to_device(&other);
    gpuimg_array *result = a;
    double number = 0;
    assert_refused(gpuimg_reduce(a, GPUIMG_REDUCE_PARAMS(.other = b), &number, &last_error),
                   GPUIMG_ERROR_USAGE, "differ");
    assert_refused(
        gpuimg_reduce(a, GPUIMG_REDUCE_PARAMS(.kind = GPUIMG_REDUCE_DOT), &number, &last_error),
        GPUIMG_ERROR_USAGE, "second array");
    assert_refused(gpuimg_scan(a, &result, NULL, &last_error), GPUIMG_ERROR_USAGE, "one row");
    assert_null(result);
    assert_refused(
        gpuimg_histogram(a, GPUIMG_HISTOGRAM_PARAMS(.bins = 65537), &result, &last_error),
        GPUIMG_ERROR_USAGE, "at most");
    gpuimg_array_release(a);
    gpuimg_array_release(b);
    gpuimg_image_free(&image);
    gpuimg_image_free(&other);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_inputs_for_every_kernel),
        cmocka_unit_test(every_reduction_type_and_size),
        cmocka_unit_test(long_sums_neither_overflow_nor_drift),
        cmocka_unit_test(norms_of_huge_and_tiny_floats),
        cmocka_unit_test(nan_is_left_out_and_infinity_is_not),
        cmocka_unit_test(scans_of_awkward_lengths),
        cmocka_unit_test(histograms_of_every_type_and_size),
        cmocka_unit_test(compaction_of_all_some_and_none),
        cmocka_unit_test(conversions_give_the_bytes_of_the_host),
        cmocka_unit_test(wrong_arguments_are_refused),
    };
    return RUN_SUITE(tests, argc, argv);
}
