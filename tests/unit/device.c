/* The device layer: arrays, the pool, programs and launches. tests/cli covers discovery and the
 * cache. */
#include "support/images.h"
#include "support/suite.h"

#include "device/device.h"

#include <string.h>

static random_source random_state = {11};

static const gi_source counter = {
    "counter.cl",
    "kernel void count(global uint *list, int first) {\n"
    "    list[get_global_id(0)] = first + STEP * get_global_id(0);\n"
    "}\n",
};

static void images_of_awkward_sizes_come_back_unchanged(void **state)
{
    (void)state;
    const gpuimg_layout layouts[] = {
        {1, 1, 1, GPUIMG_U8},   {63, 5, 3, GPUIMG_U8, 15}, {32, 9, 1, GPUIMG_U16},
        {1, 77, 2, GPUIMG_F32}, {17, 3, 4, GPUIMG_F64},
    };
    for (size_t i = 0; i < COUNT(layouts); i++) {
        gpuimg_image image = image_random(layouts[i], &random_state);
        gpuimg_array *array = to_device(&image);
        gpuimg_array *copy = NULL;
        gpuimg_image view;
        assert_ok(gpuimg_array_copy(array, &copy, &last_error));
        assert_ok(gpuimg_array_view(copy, &view, &last_error));
        assert_images_close(&view, &image, 0, "view");
        gpuimg_image back = from_device(array);
        assert_int_equal(back.layout.maxval, image.layout.maxval);
        assert_images_close(&back, &image, 0, "download");
        gpuimg_array_release(copy);
        gpuimg_image_free(&back);
        gpuimg_image_free(&image);
    }
}

static void a_strided_view_leaves_its_surroundings_alone(void **state)
{
    (void)state;
    uint8_t source[4][64];
    uint8_t target[4][64];
    memset(source, 7, sizeof source);
    memset(target, 9, sizeof target);
    const gpuimg_layout layout = {5, 3, 1, GPUIMG_U8};
    gpuimg_array *array = NULL;
    assert_ok(gpuimg_array_borrow(device, &(gpuimg_image){layout, &source[1][2], 64}, &array,
                                  &last_error));
    assert_ok(
        gpuimg_array_download(array, &(gpuimg_image){layout, &target[0][1], 64}, &last_error));
    for (size_t y = 0; y < 4; y++)
        for (size_t x = 0; x < 64; x++)
            assert_int_equal(target[y][x], y < 3 && x >= 1 && x <= 5 ? 7 : 9);
    gpuimg_array_release(array);
}

static void shared_memory_is_not_copied(void **state)
{
    (void)state;
    gpuimg_image image = image_random((gpuimg_layout){333, 50, 1, GPUIMG_U8}, &random_state);
    gpuimg_array *array = NULL;
    gpuimg_image view;
    assert_ok(gpuimg_array_borrow(device, &image, &array, &last_error));
    assert_ok(gpuimg_array_view(array, &view, &last_error));
    assert_int_equal(view.data == image.data, gpuimg_device_describe(device)->shares_memory);
    assert_int_equal(gi_array_is_borrowed(array), view.data == image.data);
    gpuimg_array_release(array);
    gpuimg_image_free(&image);
}

static void images_travel_through_pinned_memory(void **state)
{
    (void)state;
    gpuimg_image image = image_random((gpuimg_layout){333, 50, 1, GPUIMG_U16}, &random_state);
    gpuimg_pinned *pinned = NULL;
    assert_ok(gpuimg_pinned_create(device, image.stride * 50, &pinned, &last_error));
    const gpuimg_image stop = {image.layout, gpuimg_pinned_data(pinned), image.stride};
    gpuimg_array *array = to_device(&image);
    assert_ok(gpuimg_array_download(array, &stop, &last_error));
    gpuimg_array_release(array);
    gpuimg_image back = from_device(to_device(&stop));
    assert_images_close(&back, &image, 0, "pinned");
    gpuimg_image_free(&back);
    gpuimg_image_free(&image);
    gpuimg_pinned_destroy(pinned);
    assert_refused(gpuimg_pinned_create(device, 0, &pinned, &last_error), GPUIMG_ERROR_DEVICE,
                   "pin");
    assert_null(pinned);
}

static void used_and_idle_buffers_stay_within_the_cap(void **state)
{
    (void)state;
    const size_t cap = 1 << 20;
    gi_work work = {.error = &last_error};
    gpuimg_array *list = NULL;
    assert_ok(gpuimg_device_open(GPUIMG_DEVICE_PARAMS(.memory = cap), &work.device, &last_error));
    for (int i = 0; i < 50; i++) {
        assert_ok(gi_list(&work, GPUIMG_U8, 1 + random_below(&random_state, cap), NULL, &list));
        size_t held = work.device->pool.used_bytes;
        for (const gi_buffer *buffer = work.device->pool.idle; buffer; buffer = buffer->next)
            held += buffer->bytes;
        assert_true(held <= cap);
        gi_work_end(&work, GPUIMG_OK);
    }
    assert_false(gpuimg_device_lacked_memory(work.device));
    assert_refused(gi_list(&work, GPUIMG_U8, cap + 1, NULL, &list), GPUIMG_ERROR_DEVICE,
                   "may use 1 MiB");
    assert_true(gpuimg_device_lacked_memory(work.device));
    gpuimg_device_close(work.device);
}

static void a_device_knows_which_choices_mean_it(void **state)
{
    (void)state;
    assert_true(gpuimg_device_matches(device, NULL));
    assert_true(gpuimg_device_matches(device, gpuimg_device_describe(device)->name));
    assert_false(gpuimg_device_matches(device, "abacus"));
}

static void a_large_download_takes_the_place_of_idle_buffers(void **state)
{
    (void)state;
    const size_t bytes = 16 << 20;
    gi_work work = {device, &last_error};
    gpuimg_array *lists[3];
    gi_pool_trim(&device->pool, 0);
    for (size_t i = 0; i < COUNT(lists); i++)
        assert_ok(gi_list(&work, GPUIMG_U8, bytes, NULL, &lists[i]));
    gi_discard(&work, lists[1]);
    gi_array_prepare_download(lists[0]);
    assert_int_equal(gi_pool_idle_bytes(&device->pool), bytes);
    gi_discard(&work, lists[2]);
    gi_array_prepare_download(lists[0]);
    assert_int_equal(gi_pool_idle_bytes(&device->pool),
                     gpuimg_device_describe(device)->shares_memory ? bytes : 2 * bytes);
    gi_work_end(&work, GPUIMG_OK);
}

static void repeated_work_allocates_nothing(void **state)
{
    (void)state;
    gpuimg_image image = image_random((gpuimg_layout){500, 400, 1, GPUIMG_U8}, &random_state);
    gpuimg_job *job = job_from("tophat radius=4");
    size_t allocations = 0;
    for (int round = 0; round < 5; round++) {
        gpuimg_image result = apply_job(job, &image);
        gpuimg_image_free(&result);
        if (round > 1)
            assert_int_equal(device->pool.allocations, allocations);
        allocations = device->pool.allocations;
    }
    gpuimg_job_destroy(job);
    gpuimg_image_free(&image);
    assert_int_equal(device->pool.used_bytes, 0);
}

static void the_pool_does_not_grow_with_a_batch_of_many_sizes(void **state)
{
    (void)state;
    for (int i = 0; i < 200; i++) {
        gi_work work = {.device = device, .error = &last_error};
        gpuimg_array *list = NULL;
        assert_ok(gi_list(&work, GPUIMG_U8, 1 + random_below(&random_state, 4 << 20), NULL, &list));
        gi_work_end(&work, GPUIMG_OK);
        size_t idle = 0;
        for (const gi_buffer *buffer = device->pool.idle; buffer; buffer = buffer->next)
            idle += buffer->bytes;
        assert_true(idle <= device->pool.peak_bytes * 3 / 2);
    }
}

static void a_program_is_built_once_for_each_preamble(void **state)
{
    (void)state;
    gi_work work = {.device = device, .error = &last_error};
    gi_program *programs[3];
    for (size_t i = 0; i < COUNT(programs); i++)
        assert_ok(gi_program_get(&work, &counter, &programs[i], "#define STEP %zu", 2 + i % 2));
    assert_ptr_equal(programs[0], programs[2]);

    const size_t length = 3 * gi_program_group(programs[1]);
    gpuimg_array *list = NULL;
    uint32_t last = 0;
    assert_ok(gi_list(&work, GPUIMG_U32, length, NULL, &list));
    assert_ok(GI_LAUNCH(&work, programs[1], "count", 3, GI_ARRAY(list), GI_INT(10)));
    assert_ok(GI_LAUNCH(&work, programs[1], "count", 0, GI_ARRAY(list), GI_INT(99)));
    assert_ok(gi_read(&work, list, length - 1, 1, &last));
    assert_int_equal(last, 10 + 3 * (length - 1));
    assert_ok(gi_zero(&work, list));
    assert_ok(gi_read(&work, list, length - 1, 1, &last));
    assert_int_equal(last, 0);
    gi_work_end(&work, GPUIMG_OK);
}

static void failures_name_the_program_and_the_kernel(void **state)
{
    (void)state;
    gi_work work = {.device = device, .error = &last_error};
    gi_program *program = NULL;
    assert_refused(gi_program_get(&work, &counter, &program, "#define STEP nonsense"),
                   GPUIMG_ERROR_DEVICE, "cannot build counter.cl");
    assert_null(strchr(last_error.message, '\n'));
    assert_ok(gi_program_get(&work, &counter, &program, "#define STEP 2"));
    assert_refused(GI_LAUNCH(&work, program, "count", 5, GI_ARRAY(NULL), GI_LONG(1)),
                   GPUIMG_ERROR_DEVICE, "count of counter.cl in 5 groups");
    gi_work_end(&work, GPUIMG_OK);
}

static bool read_flag(void *flag)
{
    return *(bool *)flag;
}

static void cancelled_work_launches_nothing(void **state)
{
    (void)state;
    gi_work work = {.device = device, .error = &last_error};
    gi_program *program = NULL;
    gpuimg_array *list = NULL;
    assert_ok(gi_program_get(&work, &counter, &program, "#define STEP 2"));
    assert_ok(gi_list(&work, GPUIMG_U32, gi_program_group(program), NULL, &list));
    assert_false(gi_array_is_borrowed(list));
    bool is_cancelled = false;
    gi_set_cancellation(device, (gi_cancellation){read_flag, &is_cancelled});
    assert_ok(GI_LAUNCH(&work, program, "count", 1, GI_ARRAY(list), GI_INT(7)));
    is_cancelled = true;
    const gpuimg_status status = GI_LAUNCH(&work, program, "count", 1, GI_ARRAY(list), GI_INT(9));
    gi_set_cancellation(device, (gi_cancellation){0});
    assert_refused(status, GPUIMG_ERROR_INPUT, "cancelled");
    uint32_t first = 0;
    assert_ok(gi_read(&work, list, 0, 1, &first));
    assert_int_equal(first, 7);
    gi_work_end(&work, GPUIMG_OK);
}

static void malformed_images_are_refused(void **state)
{
    (void)state;
    uint8_t pixels[16] = {0};
    const struct {
        gpuimg_image image;
        gpuimg_status status;
        const char *words;
    } cases[] = {
        {{{0, 1, 1, GPUIMG_U8}, pixels, 4}, GPUIMG_ERROR_INPUT, "empty"},
        {{{1, 1, 5, GPUIMG_U8}, pixels, 8}, GPUIMG_ERROR_INPUT, "channels"},
        {{{4, 2, 1, GPUIMG_U8}, pixels, 3}, GPUIMG_ERROR_USAGE, "stride"},
        {{{4, 2, 1, GPUIMG_U8, 300}, pixels, 4}, GPUIMG_ERROR_USAGE, "maxval"},
        {{{SIZE_MAX / 2, 4, 1, GPUIMG_U8}, pixels, 4}, GPUIMG_ERROR_INPUT, "too large"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        gpuimg_array *array = NULL;
        assert_refused(gpuimg_array_upload(device, &cases[i].image, &array, &last_error),
                       cases[i].status, cases[i].words);
        assert_null(array);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(images_of_awkward_sizes_come_back_unchanged),
        cmocka_unit_test(a_strided_view_leaves_its_surroundings_alone),
        cmocka_unit_test(shared_memory_is_not_copied),
        cmocka_unit_test(images_travel_through_pinned_memory),
        cmocka_unit_test(used_and_idle_buffers_stay_within_the_cap),
        cmocka_unit_test(a_device_knows_which_choices_mean_it),
        cmocka_unit_test(repeated_work_allocates_nothing),
        cmocka_unit_test(a_large_download_takes_the_place_of_idle_buffers),
        cmocka_unit_test(the_pool_does_not_grow_with_a_batch_of_many_sizes),
        cmocka_unit_test(a_program_is_built_once_for_each_preamble),
        cmocka_unit_test(failures_name_the_program_and_the_kernel),
        cmocka_unit_test(cancelled_work_launches_nothing),
        cmocka_unit_test(malformed_images_are_refused),
    };
    return RUN_SUITE(tests, argc, argv);
}
