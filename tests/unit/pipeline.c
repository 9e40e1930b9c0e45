/* Pipelines, their data, and the calls that run one operation. */
#include "support/images.h"
#include "support/suite.h"

#include "base/image.h"
#include "job/tiles.h"

#include <string.h>

#define GREY(width, height) ((gpuimg_layout){width, height, 1, GPUIMG_U8})

static gpuimg_pipeline *pipeline;

static int begin(void **state)
{
    (void)state;
    return (int)gpuimg_pipeline_create(&pipeline, NULL);
}

static int end(void **state)
{
    (void)state;
    gpuimg_pipeline_destroy(pipeline);
    return 0;
}

static void add(const char *name, const gpuimg_setting *settings)
{
    assert_ok(gpuimg_pipeline_add(pipeline, gpuimg_operation_find(name), settings, &last_error));
}

static gpuimg_data *lend(const gpuimg_image *image)
{
    gpuimg_data *data = NULL;
    assert_ok(gpuimg_data_create(GPUIMG_CONTENT(.kind = GPUIMG_IMAGE, .image = *image), &data,
                                 &last_error));
    return data;
}

/* The result is in host memory. */
static gpuimg_data *apply(gpuimg_device *where, gpuimg_data *input)
{
    gpuimg_data *result = NULL;
    assert_ok(gpuimg_pipeline_apply(pipeline, where, input, &result, &last_error));
    assert_ok(gpuimg_data_download(&result, &last_error));
    return result;
}

/* Compares a run with two jobs, one after the other. */
static void assert_gives(gpuimg_device *where, gpuimg_data *input, const gpuimg_image *image,
                         const char *first, const char *second)
{
    gpuimg_job *jobs[] = {job_from("%s", first), job_from("%s", second)};
    gpuimg_image between = apply_job(jobs[0], image);
    gpuimg_image expected = apply_job(jobs[1], &between);
    gpuimg_data *result = apply(where, input);
    assert_images_close(&gpuimg_data_content(result)->image, &expected, 0, first);
    gpuimg_data_release(result);
    gpuimg_image_free(&between);
    gpuimg_image_free(&expected);
    gpuimg_job_destroy(jobs[0]);
    gpuimg_job_destroy(jobs[1]);
}

static void any_option_changes_between_runs_on_one_upload(void **state)
{
    (void)state;
    gpuimg_image image = image_random(GREY(37, 23), &(random_source){1});
    gpuimg_data *input = lend(&image);
    assert_ok(gpuimg_data_upload(&input, device, &last_error));
    assert_null(gpuimg_data_content(input)->image.data);
    add("dilate", GPUIMG_SETTINGS(GPUIMG_NUMBER("radius", 2.5)));
    add("erode", NULL);
    assert_gives(device, input, &image, "dilate radius=2.5", "erode");

    assert_ok(gpuimg_pipeline_set(
        pipeline, 1, GPUIMG_SETTINGS(GPUIMG_TEXT("shape", "square"), GPUIMG_NUMBER("radius", 2)),
        &last_error));
    assert_gives(device, input, &image, "dilate radius=2.5", "erode shape=square radius=2");

    gpuimg_job *first = gpuimg_pipeline_job(pipeline, 0);
    assert_ok(gpuimg_job_set_numbers(first, "size", (double[]){5, 1}, 2, &last_error));
    assert_refused(gpuimg_pipeline_check(pipeline, &last_error), GPUIMG_ERROR_USAGE, "one way");
    assert_ok(gpuimg_job_unset(first, "radius", &last_error));
    assert_gives(device, input, &image, "dilate size=5x1", "erode shape=square radius=2");
    gpuimg_data_release(input);
    gpuimg_image_free(&image);
}

static void what_does_not_fit_goes_through_tiles(void **state)
{
    (void)state;
    gpuimg_device *small = NULL;
    assert_ok(gpuimg_device_open(GPUIMG_DEVICE_PARAMS(.memory = 200 << 10), &small, &last_error));
    gpuimg_image image = image_random(GREY(400, 300), &(random_source){2});
    gpuimg_data *input = lend(&image);
    add("dilate", NULL);
    add("erode", GPUIMG_SETTINGS(GPUIMG_NUMBER("radius", 2)));
    assert_gives(small, input, &image, "dilate", "erode radius=2");
    assert_ok(gpuimg_data_upload(&input, small, &last_error));
    assert_gives(small, input, &image, "dilate", "erode radius=2");
    gpuimg_data_release(input);
    gpuimg_image_free(&image);
    gpuimg_pipeline_destroy(pipeline);
    pipeline = NULL;
    gpuimg_device_close(small);
}

static void a_conversion_needs_no_device_and_can_be_taken_back(void **state)
{
    (void)state;
    uint8_t pixels[] = {10, 20, 30};
    gpuimg_data *input = lend(&(gpuimg_image){GREY(3, 1), pixels, 3});
    assert_ok(gpuimg_pipeline_add(pipeline, gpuimg_conversion(),
                                  GPUIMG_SETTINGS(GPUIMG_NUMBER("depth", 16)), &last_error));
    gpuimg_job *job = gpuimg_pipeline_conversion(pipeline, 0);
    assert_ok(gpuimg_job_set_numbers(job, "range", (double[]){30, 10}, 2, &last_error));
    gpuimg_data *result = apply(NULL, input);
    const uint16_t expected[] = {65535, 32768, 0};
    assert_memory_equal(gpuimg_data_content(result)->image.data, expected, sizeof expected);
    assert_int_equal(gpuimg_data_content(result)->effect, GPUIMG_EFFECT_REPLACES);
    gpuimg_data_release(result);

    gpuimg_image alone = apply_job(job, &gpuimg_data_content(input)->image);
    assert_memory_equal(alone.data, expected, sizeof expected);
    gpuimg_image_free(&alone);

    assert_ok(gpuimg_job_unset(job, "range", &last_error));
    assert_ok(gpuimg_job_unset(job, "depth", &last_error));
    result = apply(NULL, input);
    assert_ptr_equal(gpuimg_data_content(result)->image.data, pixels);
    assert_int_equal(gpuimg_data_content(result)->effect, GPUIMG_EFFECT_COPIES);
    gpuimg_data_release(result);
    gpuimg_data_release(input);
}

static bool count_down(void *user)
{
    return --*(int *)user < 0;
}

static void a_run_is_cancelled_within_a_step(void **state)
{
    (void)state;
    gpuimg_image image = image_random(GREY(37, 23), &(random_source){3});
    gpuimg_data *input = lend(&image);
    add("dilate", NULL);
    add("erode", NULL);
    int questions = 0;
    int left = 0;
    gpuimg_status status = GPUIMG_OK;
    do {
        left = questions++;
        status = gpuimg_pipeline_run(pipeline, device, input,
                                     GPUIMG_RUN_PARAMS(.is_cancelled = count_down, .user = &left),
                                     &last_error);
        if (left < 0)
            assert_refused(status, GPUIMG_ERROR_INPUT, "cancelled");
        assert_gives(device, input, &image, "dilate", "erode");
    } while (left < 0);
    assert_int_equal(status, GPUIMG_OK);
    assert_true(questions > 4);
    gpuimg_data_release(input);
    gpuimg_image_free(&image);
}

/* An operation that hands back its image or volume, and reports the depth that it prepared for. */

static gpuimg_status prepare_same(gi_run *run)
{
    *(size_t *)run->state = run->depth;
    return GPUIMG_OK;
}

static gpuimg_status run_same(gi_run *run)
{
    GI_TRY(
        gi_record_number(run->figures, "depth", (double)*(size_t *)run->state, run->work->error));
    return gi_emit(run, 0, *run->input);
}

static const gpuimg_operation same = {
    .name = "same",
    .input = GPUIMG_IMAGE,
    .outputs = (const gpuimg_output[]){{"image", GPUIMG_IMAGE, .shows_input = true}, {0}},
    .methods = &(const struct gpuimg_methods){.state_size = sizeof(size_t),
                                              .prepare = prepare_same,
                                              .run = run_same},
    .other_inputs = 1U << GPUIMG_VOLUME,
};

static void volumes_of_as_many_rows_do_not_share_a_plan(void **state)
{
    (void)state;
    gpuimg_image samples = image_random(GREY(5, 24), &(random_source){4});
    assert_ok(gpuimg_pipeline_add(pipeline, &same, NULL, &last_error));
    assert_ok(gpuimg_pipeline_add(pipeline, &same, GPUIMG_SETTINGS(GPUIMG_NUMBER("depth", 16)),
                                  &last_error));
    for (size_t depth = 1; depth <= 4; depth++) {
        gpuimg_content *content =
            GPUIMG_CONTENT(.kind = GPUIMG_VOLUME, .image = samples, .depth = depth,
                           .geometry = {.unit = 2, .atoms = &(gpuimg_atom){8}, .atom_count = 1});
        content->image.layout.height /= depth;
        gpuimg_data *input = NULL;
        assert_ok(gpuimg_data_create(content, &input, &last_error));
        gpuimg_data *result = apply(device, input);
        gpuimg_data_release(input);

        const gpuimg_content *got = gpuimg_data_content(result);
        assert_true(gpuimg_pipeline_figure(pipeline, 0)->number == (double)depth);
        assert_null(gpuimg_pipeline_figure(pipeline, 1));
        assert_true(got->kind == GPUIMG_VOLUME && got->depth == depth);
        assert_true(got->image.layout.height == 24 / depth && got->geometry.unit == 2);
        assert_int_equal(got->geometry.atoms->element, 8);
        assert_true(image_get(&got->image, 4, 23) == 257 * image_get(&samples, 4, 23));
        gpuimg_data_release(result);
    }
    add("isosurface", NULL);
    gpuimg_image_free(&samples);
}

/* An operation that moves a volume back by `distance`, and reports how it saw the lengths. */

static size_t slices_to_move(const gi_run *run)
{
    return (size_t)(run->settings->number / run->aspect[2]);
}

static void shift_needs(const gi_run *run, gpuimg_needs *needs)
{
    needs->halo_z = slices_to_move(run);
    needs->memory *= 2;
}

static gpuimg_status shift_part(gi_run *run, void *user, gpuimg_array **result)
{
    (void)user;
    gpuimg_image view;
    GI_TRY(gpuimg_array_view(run->input->image, &view, run->work->error));
    gpuimg_image moved = image_blank(view.layout);
    const size_t height = view.layout.height / run->depth;
    const size_t rows = slices_to_move(run) * height;
    for (size_t y = 0; y < view.layout.height; y++) {
        if (y >= rows)
            memcpy(gi_row(&moved, y), gi_row(&view, y - rows), view.layout.width);
        *(uint8_t *)gi_row(&moved, y) = (uint8_t)(gi_front(run) + y / height);
    }
    const gpuimg_status status = gi_array_from(run->work, &moved.layout, moved.data, result);
    gpuimg_image_free(&moved);
    return status;
}

static gpuimg_status run_shift(gi_run *run)
{
    GI_TRY(gi_record_number(run->figures, "pixels", run->settings->number, run->work->error));
    GI_TRY(gi_record_number(run->figures, "slices", (double)run->depth, run->work->error));
    return gi_emit_local(run, shift_part, NULL);
}

static const gpuimg_operation shift = {
    .name = "shift",
    .input = GPUIMG_IMAGE,
    .options = (const gpuimg_option[]){{"distance", 0, GPUIMG_OPTION_LENGTH, .max = 99}, {0}},
    .outputs = (const gpuimg_output[]){{"image", GPUIMG_IMAGE, .shows_input = true}, {0}},
    .methods =
        &(const struct gpuimg_methods){.needs = shift_needs, .run = run_shift, .tiles = true},
    .other_inputs = 1U << GPUIMG_VOLUME,
};

static void set_text(const char *name, const char *text)
{
    assert_ok(
        gpuimg_pipeline_set(pipeline, 0, GPUIMG_SETTINGS(GPUIMG_TEXT(name, text)), &last_error));
}

static void slabs_have_a_halo_of_a_physical_length(void **state)
{
    (void)state;
    gpuimg_device *small = NULL;
    assert_ok(gpuimg_device_open(GPUIMG_DEVICE_PARAMS(.memory = 100 << 10), &small, &last_error));
    gpuimg_image samples = image_random(GREY(60, (size_t)50 * 41), &(random_source){5});
    gpuimg_content *content = GPUIMG_CONTENT(.kind = GPUIMG_VOLUME, .image = samples, .depth = 41);
    content->image.layout.height = 50;
    gpuimg_data *input = NULL;
    assert_ok(gpuimg_data_create(content, &input, &last_error));
    assert_ok(gpuimg_pipeline_add(pipeline, &shift, NULL, &last_error));
    set_text("distance", "600nm");
    assert_refused(gpuimg_pipeline_run(pipeline, small, input, NULL, &last_error),
                   GPUIMG_ERROR_INPUT, "size of a pixel is unknown");
    set_text("spacing", "1nm");
    assert_refused(gpuimg_pipeline_run(pipeline, small, input, NULL, &last_error),
                   GPUIMG_ERROR_INPUT, "600 pixels");

    set_text("spacing", "0.1,0.1,0.3um");
    gpuimg_data *result = apply(small, input);
    const gpuimg_content *got = gpuimg_data_content(result);
    assert_true(gpuimg_pipeline_figure(pipeline, 0)->number == 6);
    assert_true(gpuimg_pipeline_figure(pipeline, 1)->number < 41);
    assert_true(got->depth == 41 && got->geometry.axes[2][2] == 0.3 && got->geometry.unit == 1e-6);
    for (size_t y = 0; y < samples.layout.height; y++) {
        assert_int_equal(image_get(&got->image, 0, y), y / 50);
        assert_true(image_get(&got->image, 7, y) ==
                    (y < 100 ? 0 : image_get(&samples, 7, y - 100)));
    }
    gpuimg_data_release(result);
    gpuimg_data_release(input);
    gpuimg_image_free(&samples);
    gpuimg_pipeline_destroy(pipeline);
    pipeline = NULL;
    gpuimg_device_close(small);
}

static void spoil(void *image)
{
    memset(((gpuimg_image *)image)->data, 0xff, 1);
}

static void a_result_outlives_the_pixels_that_were_lent(void **state)
{
    (void)state;
    gpuimg_image image = image_blank(GREY(64, 2));
    gpuimg_data *input = NULL;
    gpuimg_data *result = NULL;
    assert_ok(gpuimg_data_create(
        GPUIMG_CONTENT(.kind = GPUIMG_IMAGE, .image = image, .release = spoil, .user = &image),
        &input, &last_error));
    assert_ok(gpuimg_pipeline_add(pipeline, &same, NULL, &last_error));
    assert_ok(gpuimg_pipeline_apply(pipeline, device, input, &result, &last_error));
    assert_true(image_get(&image, 0, 0) == 0);
    gpuimg_data_release(input);
    assert_true(image_get(&image, 0, 0) == 0xff);
    assert_ok(gpuimg_data_download(&result, &last_error));
    assert_true(image_get(&gpuimg_data_content(result)->image, 0, 0) == 0);
    gpuimg_data_release(result);
    gpuimg_image_free(&image);
}

static void one_call_fills_a_buffer_or_makes_an_image(void **state)
{
    (void)state;
    uint8_t pixels[] = {0, 0, 9, 0, 77, 0, 0, 0, 0, 77};
    gpuimg_image image = {GREY(4, 2), pixels, 5};
    const gpuimg_setting *wide = GPUIMG_SETTINGS(GPUIMG_TEXT("size", "3x1"));
    assert_ok(gpuimg_apply(device, "dilate", wide, &image, &image, &last_error));
    assert_memory_equal(pixels, ((uint8_t[]){0, 9, 9, 9, 77, 0, 0, 0, 0, 77}), sizeof pixels);

    const gpuimg_setting *floats =
        GPUIMG_SETTINGS(GPUIMG_TEXT("depth", "float"), GPUIMG_FLAG("keep-values"));
    assert_refused(gpuimg_apply(device, "dilate", floats, &image, &image, &last_error),
                   GPUIMG_ERROR_USAGE, "4x2 with 1 channel of float samples");
    gpuimg_image made = {0};
    assert_ok(gpuimg_apply(device, "dilate", floats, &image, &made, &last_error));
    assert_true(made.layout.type == GPUIMG_F32 && image_get(&made, 1, 1) == 9);
    gpuimg_image_free(&made);
    assert_refused(gpuimg_apply(device, "stats", NULL, &image, &made, &last_error),
                   GPUIMG_ERROR_USAGE, "'stats' that gives an image");
    assert_refused(gpuimg_apply(device, "dilate", NULL, NULL, &made, &last_error),
                   GPUIMG_ERROR_USAGE, "takes an image");
    assert_refused(gpuimg_apply(NULL, "dilate", NULL, &image, &made, &last_error),
                   GPUIMG_ERROR_USAGE, "needs a device");
    assert_null(made.data);
}

static void mistakes_are_refused_and_change_nothing(void **state)
{
    (void)state;
    const gpuimg_operation *dilate = gpuimg_operation_find("dilate");
    assert_refused(gpuimg_pipeline_run(pipeline, device, NULL, NULL, &last_error),
                   GPUIMG_ERROR_USAGE, "no steps");
    assert_refused(gpuimg_pipeline_add(pipeline, NULL, NULL, &last_error), GPUIMG_ERROR_USAGE,
                   "no such operation");
    assert_refused(gpuimg_pipeline_add(pipeline, dilate,
                                       GPUIMG_SETTINGS(GPUIMG_NUMBER("radius", -0.1)), &last_error),
                   GPUIMG_ERROR_USAGE, "`radius` takes a number");
    assert_refused(gpuimg_pipeline_set(pipeline, 0, NULL, &last_error), GPUIMG_ERROR_USAGE,
                   "no step 0");
    add("stats", NULL);
    assert_refused(
        gpuimg_pipeline_set(pipeline, 0, GPUIMG_SETTINGS(GPUIMG_NUMBER("depth", 8)), &last_error),
        GPUIMG_ERROR_USAGE, "stats has no option 'depth'");
    assert_refused(gpuimg_pipeline_add(pipeline, dilate, NULL, &last_error), GPUIMG_ERROR_USAGE,
                   "nothing can follow");
    assert_null(gpuimg_pipeline_job(pipeline, 1));

    gpuimg_data *data = NULL;
    const gpuimg_image image = {GREY(1, 1), &(uint8_t){0}, 1};
    assert_refused(gpuimg_data_create(GPUIMG_CONTENT(.image = image), &data, &last_error),
                   GPUIMG_ERROR_USAGE, "kind");
    assert_refused(gpuimg_data_create(GPUIMG_CONTENT(.kind = GPUIMG_VOLUME, .image = image), &data,
                                      &last_error),
                   GPUIMG_ERROR_USAGE, "0 slices");
    assert_null(data);
}

#define WITH_PIPELINE(test) cmocka_unit_test_setup_teardown(test, begin, end)

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        WITH_PIPELINE(any_option_changes_between_runs_on_one_upload),
        WITH_PIPELINE(what_does_not_fit_goes_through_tiles),
        WITH_PIPELINE(a_conversion_needs_no_device_and_can_be_taken_back),
        WITH_PIPELINE(a_run_is_cancelled_within_a_step),
        WITH_PIPELINE(volumes_of_as_many_rows_do_not_share_a_plan),
        WITH_PIPELINE(slabs_have_a_halo_of_a_physical_length),
        WITH_PIPELINE(a_result_outlives_the_pixels_that_were_lent),
        WITH_PIPELINE(one_call_fills_a_buffer_or_makes_an_image),
        WITH_PIPELINE(mistakes_are_refused_and_change_nothing),
    };
    return RUN_SUITE(tests, argc, argv);
}
