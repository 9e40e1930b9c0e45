/* gpuimg_image_convert, against values worked out by hand. */
#include "fixtures.h"

#include <math.h>

static gpuimg_image converted(gpuimg_layout layout, const double *samples,
                              const gpuimg_convert_params *params)
{
    gpuimg_image source = image_of(layout, samples);
    gpuimg_image result;
    assert_ok(gpuimg_image_convert(&source, params, &result, &error));
    gpuimg_image_free(&source);
    return result;
}

#define TO(...) GPUIMG_CONVERT_PARAMS(__VA_ARGS__)

TEST(integers_get_the_full_range)
{
    expect(converted(LAYOUT(3, 1, 1, GPUIMG_U8, 15), SAMPLES(0, 7, 15), TO(.type = GPUIMG_U8)),
           LAYOUT(3, 1, 1, GPUIMG_U8), SAMPLES(0, 119, 255));
    expect(converted(LAYOUT(3, 1, 1, GPUIMG_U8), SAMPLES(0, 1, 255), TO(.type = GPUIMG_U16)),
           LAYOUT(3, 1, 1, GPUIMG_U16), SAMPLES(0, 257, 65535));
    expect(converted(LAYOUT(3, 1, 1, GPUIMG_U16), SAMPLES(128, 129, 65535), TO(.type = GPUIMG_U8)),
           LAYOUT(3, 1, 1, GPUIMG_U8), SAMPLES(0, 1, 255));
}

TEST(every_value_of_any_maxval_rounds_to_the_nearest)
{
    static const unsigned maxvals[] = {1, 2, 6, 100, 254, 256, 510, 1000, 4095, 65534, 65535};
    static double ramp[UINT16_MAX + 1];
    static double wanted[UINT16_MAX + 1];
    for (size_t i = 0; i < GI_COUNT(maxvals); i++) {
        const unsigned maxval = maxvals[i];
        for (unsigned value = 0; value <= maxval; value++) {
            const unsigned nearest = (2 * value * 255 + maxval) / (2 * maxval);
            ramp[value] = value;
            wanted[value] = nearest;
        }
        expect(converted(LAYOUT(maxval + 1, 1, 1, GPUIMG_U16, maxval), ramp, TO(.type = GPUIMG_U8)),
               LAYOUT(maxval + 1, 1, 1, GPUIMG_U8), wanted);
    }
}

TEST(integers_become_floats_from_0_to_1)
{
    expect(
        converted(LAYOUT(3, 1, 1, GPUIMG_U16, 1000), SAMPLES(0, 300, 1000), TO(.type = GPUIMG_F32)),
        LAYOUT(3, 1, 1, GPUIMG_F32), SAMPLES(0, 0.3, 1));
}

TEST(floats_are_clamped_and_rounded)
{
    expect(converted(LAYOUT(7, 1, 1, GPUIMG_F32),
                     SAMPLES(-1, 0.25, 0.5, 2, NAN, INFINITY, -INFINITY), TO(.type = GPUIMG_U8)),
           LAYOUT(7, 1, 1, GPUIMG_U8), SAMPLES(0, 64, 128, 255, 0, 255, 0));
    expect(converted(LAYOUT(3, 1, 1, GPUIMG_F64), SAMPLES(-3, 1e10, NAN), TO(.type = GPUIMG_F32)),
           LAYOUT(3, 1, 1, GPUIMG_F32), SAMPLES(-3, 1e10, NAN));
}

TEST(a_range_maps_colour_but_not_alpha)
{
    expect(converted(LAYOUT(3, 1, 2, GPUIMG_F32), SAMPLES(-10, 1, 0, 0.5, 50, 0),
                     TO(.type = GPUIMG_U8, .low = -10, .high = 30)),
           LAYOUT(3, 1, 2, GPUIMG_U8), SAMPLES(0, 255, 64, 128, 255, 0));
    expect(converted(LAYOUT(3, 1, 1, GPUIMG_U8, 100), SAMPLES(0, 10, 60), TO(.low = 50, .high = 0)),
           LAYOUT(3, 1, 1, GPUIMG_U8, 100), SAMPLES(100, 80, 0));
}

TEST(kept_values_are_only_rounded_and_clamped)
{
    expect(converted(LAYOUT(3, 1, 1, GPUIMG_F32), SAMPLES(-4, 41.5, 300),
                     TO(.type = GPUIMG_U8, .keep_values = true)),
           LAYOUT(3, 1, 1, GPUIMG_U8), SAMPLES(0, 42, 255));
    expect(converted(LAYOUT(1, 1, 1, GPUIMG_U16, 4095), SAMPLES(4000),
                     TO(.type = GPUIMG_U16, .keep_values = true)),
           LAYOUT(1, 1, 1, GPUIMG_U16), SAMPLES(4000));
}

TEST(grey_is_the_luma_and_keeps_alpha)
{
    expect(converted(LAYOUT(4, 1, 4, GPUIMG_U8),
                     SAMPLES(255, 0, 0, 1, 0, 255, 0, 2, 0, 0, 255, 3, 77, 77, 77, 4),
                     TO(.grey = true)),
           LAYOUT(4, 1, 2, GPUIMG_U8), SAMPLES(76, 1, 150, 2, 29, 3, 77, 4));
}

TEST(metadata_is_copied_unless_it_no_longer_fits)
{
    gpuimg_image colour = random_image(LAYOUT(300, 2, 3, GPUIMG_U16, 4095), 1);
    add_metadata(&colour, 400);
    gpuimg_image copy;
    assert_ok(gpuimg_image_convert(&colour, NULL, &copy, &error));
    assert_images_equal(&copy, &colour);
    assert_memory_equal(copy.metadata->profile, colour.metadata->profile, 400);

    gpuimg_image grey;
    assert_ok(gpuimg_image_convert(&colour, TO(.grey = true), &grey, &error));
    assert_null(grey.metadata->profile);
    assert_true(grey.metadata->resolution.x == 300);
    gpuimg_image_free(&colour);
    gpuimg_image_free(&copy);
    gpuimg_image_free(&grey);
}

TEST(impossible_wishes_are_usage_errors)
{
    const gpuimg_image pixel = {LAYOUT(1, 1, 1, GPUIMG_U8), (uint8_t[]){0}, 1};
    gpuimg_image result;
    assert_fails(gpuimg_image_convert(&pixel, TO(.type = GPUIMG_U64), &result, &error),
                 GPUIMG_ERROR_USAGE, "cannot convert");
    assert_fails(gpuimg_image_convert(&pixel, TO(.high = NAN), &result, &error), GPUIMG_ERROR_USAGE,
                 "not finite");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_get_the_full_range),
        cmocka_unit_test(every_value_of_any_maxval_rounds_to_the_nearest),
        cmocka_unit_test(integers_become_floats_from_0_to_1),
        cmocka_unit_test(floats_are_clamped_and_rounded),
        cmocka_unit_test(a_range_maps_colour_but_not_alpha),
        cmocka_unit_test(kept_values_are_only_rounded_and_clamped),
        cmocka_unit_test(grey_is_the_luma_and_keeps_alpha),
        cmocka_unit_test(metadata_is_copied_unless_it_no_longer_fits),
        cmocka_unit_test(impossible_wishes_are_usage_errors),
    };
    return RUN_SUITE(tests);
}
