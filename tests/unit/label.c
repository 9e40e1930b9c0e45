/* Labelling against flood fill. */
#include "reference/label.h"
#include "support/images.h"
#include "support/suite.h"

static random_source random_state = {11};

/* Returns the number of objects. */
static size_t check(const gpuimg_image *mask, bool four_connected)
{
    const gpuimg_layout *layout = &mask->layout;
    gpuimg_image expected =
        image_blank((gpuimg_layout){layout->width, layout->height, 1, GPUIMG_U32});
    gpuimg_object *measured = calloc(layout->width * layout->height, sizeof *measured);
    const size_t count = reference_label(mask, four_connected, &expected, measured);

    gpuimg_array *array = to_device(mask);
    gpuimg_array *labels = NULL;
    gpuimg_array *objects = NULL;
    assert_ok(gpuimg_label(array, GPUIMG_LABEL_PARAMS(.four_connected = four_connected), &labels,
                           &objects, &last_error));
    gpuimg_image got = from_device(labels);
    assert_images_close(&got, &expected, 0, "labels");
    assert_int_equal(objects != NULL, count > 0);
    if (objects) {
        gpuimg_image list = from_device(objects);
        assert_int_equal(list.layout.width, count * GPUIMG_OBJECT_WORDS);
        assert_memory_equal(list.data, measured, count * sizeof *measured);
        gpuimg_image_free(&list);
    }
    gpuimg_array_release(array);
    gpuimg_image_free(&got);
    gpuimg_image_free(&expected);
    free(measured);
    return count;
}

static gpuimg_image blank_mask(size_t width, size_t height)
{
    return image_blank((gpuimg_layout){width, height, 1, GPUIMG_U8});
}

static void check_noise(size_t width, size_t height, double density)
{
    gpuimg_image mask = blank_mask(width, height);
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            if (random_unit(&random_state) < density)
                image_set(&mask, x, y, (double)(1 + random_below(&random_state, 255)));
    check(&mask, false);
    check(&mask, true);
    gpuimg_image_free(&mask);
}

static void small_masks(void **state)
{
    (void)state;
    check_noise(19, 9, 0.5);
    check_noise(64, 3, 0.7);
    check_noise(5, 4, 0);
    check_noise(1, 1, 1);
}

/* Objects are at their most tangled at densities of 0.41 and 0.59, for the two connectivities. */
static void noise_of_every_density(void **state)
{
    (void)state;
    const size_t sizes[][2] = {{1, 300}, {300, 1}, {2, 77},    {7, 9},     {8, 8},
                               {63, 65}, {64, 31}, {257, 129}, {2051, 37}, {701, 613}};
    const double densities[] = {0.02, 0.41, 0.59, 0.98, 1};
    for (size_t i = 0; i < COUNT(sizes); i++)
        for (size_t k = 0; k < COUNT(densities); k++)
            check_noise(sizes[i][0], sizes[i][1], densities[k]);
}

static void checkerboards(void **state)
{
    (void)state;
    gpuimg_image mask = blank_mask(513, 387);
    for (size_t y = 0; y < 387; y++)
        for (size_t x = y % 2; x < 513; x += 2)
            image_set(&mask, x, y, 255);
    assert_int_equal(check(&mask, false), 1);
    assert_int_equal(check(&mask, true), (513 * 387 + 1) / 2);
    gpuimg_image_free(&mask);
}

/* A line of one pixel winds inwards, and so does the gap between its turns. */
static void spirals(void **state)
{
    (void)state;
    enum {
        SIDE = 601,
    };
    gpuimg_image mask = blank_mask(SIDE, SIDE);
    const int steps[][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    long x = 0;
    long y = 0;
    image_set(&mask, 0, 0, 1);
    for (int turn = 0, length = SIDE - 1; length > 0; turn++) {
        for (int i = 0; i < length; i++) {
            x += steps[turn % 4][0];
            y += steps[turn % 4][1];
            image_set(&mask, (size_t)x, (size_t)y, 1);
        }
        length -= turn > 0 && turn % 2 == 0 ? 2 : 0;
    }
    for (int inverted = 0; inverted < 2; inverted++) {
        assert_int_equal(check(&mask, false), 1);
        assert_int_equal(check(&mask, true), 1);
        for (size_t i = 0; i < (size_t)SIDE * SIDE; i++)
            image_set(&mask, i % SIDE, i / SIDE, 1 - image_get(&mask, i % SIDE, i / SIDE));
    }
    gpuimg_image_free(&mask);
}

static void moments_beyond_32_bits(void **state)
{
    (void)state;
    check_noise(200003, 5, 0.9);
    check_noise(3, 200003, 0.99);
}

static void either_result_may_be_left_out(void **state)
{
    (void)state;
    gpuimg_image mask = blank_mask(3, 2);
    image_set(&mask, 2, 1, 9);
    gpuimg_array *array = to_device(&mask);
    gpuimg_array *result = NULL;
    assert_ok(gpuimg_label(array, NULL, NULL, &result, &last_error));
    gpuimg_image list = from_device(result);
    const gpuimg_object expected = {1, 2, 1, 2, 1, 2, 1, 4, 2, 1};
    assert_memory_equal(list.data, &expected, sizeof expected);

    assert_ok(gpuimg_label(array, NULL, &result, NULL, &last_error));
    gpuimg_array *refused = NULL;
    assert_refused(gpuimg_label(result, NULL, &refused, NULL, &last_error), GPUIMG_ERROR_USAGE,
                   "8-bit grey");
    gpuimg_array_release(result);
    gpuimg_array_release(array);
    gpuimg_image_free(&list);
    gpuimg_image_free(&mask);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_masks),
        cmocka_unit_test(noise_of_every_density),
        cmocka_unit_test(checkerboards),
        cmocka_unit_test(spirals),
        cmocka_unit_test(moments_beyond_32_bits),
        cmocka_unit_test(either_result_may_be_left_out),
    };
    return RUN_SUITE(tests, argc, argv);
}
