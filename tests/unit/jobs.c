/* Descriptors, settings and the running of jobs, through an operation that has one of everything.
 */
#include "support/images.h"
#include "support/suite.h"

#include "job/op.h"

#include <math.h>
#include <string.h>

enum {
    FRAMES,
    LEVEL,
    TITLE,
};

enum {
    PICTURE,
    SURFACE,
    FACTS,
};

static int preparations;

static gpuimg_status prepare(gi_run *run)
{
    preparations++;
    return gi_list(run->work, GPUIMG_U32, 3, (uint32_t[]){0, 1, 2}, run->state);
}

static gpuimg_status run_everything(gi_run *run)
{
    gpuimg_error *error = run->work->error;
    const double frames = run->settings[FRAMES].number;
    GI_TRY(gi_record_number(run->figures, "level", gi_intensity(&run->settings[LEVEL], run->layout),
                            error));
    GI_TRY(gi_record_text(run->figures, "title", run->settings[TITLE].text, error));
    for (int frame = 1; frame <= frames; frame++) {
        GI_TRY(gi_record_number(run->figures, "frame", frame, error));
        GI_TRY(gi_emit_image(run, run->input->volume->samples));
        gi_progress(run, frame / frames);
    }
    const gpuimg_mesh mesh = {.triangles = *(gpuimg_array **)run->state};
    GI_TRY(gi_emit(run, SURFACE, (gpuimg_value){.kind = GPUIMG_MESH, .mesh = &mesh}));
    return gi_emit(run, FACTS, (gpuimg_value){.kind = GPUIMG_RECORD, .record = run->figures});
}

static const gpuimg_operation everything = {
    .name = "everything",
    .input = GPUIMG_VOLUME,
    .options =
        (const gpuimg_option[]){
            [FRAMES] = {"frames", 0, GPUIMG_OPTION_INTEGER, "N", "2", .min = 1, .max = 9},
            [LEVEL] = {"level", 0, GPUIMG_OPTION_INTENSITY, "L", "50%", .max = INFINITY},
            [TITLE] = {"title", 0, GPUIMG_OPTION_TEXT, "TEXT", "none"},
            {0},
        },
    .outputs =
        (const gpuimg_output[]){
            [PICTURE] = {"picture", GPUIMG_IMAGE},
            [SURFACE] = {"surface", GPUIMG_MESH},
            [FACTS] = {"facts", GPUIMG_RECORD},
            {0},
        },
    .methods =
        &(const struct gpuimg_methods){
            .state_size = sizeof(gpuimg_array *),
            .prepare = prepare,
            .run = run_everything,
        },
};

/* A letter for each result, and a digit for each report of progress. */
typedef struct diary {
    char entries[32];
    size_t count;
    size_t patience; /* entries after which the sink fails */
} diary;

static gpuimg_status note_result(void *user, const gpuimg_result *result, gpuimg_error *error)
{
    diary *d = user;
    if (d->count >= d->patience)
        return GI_FAIL(error, GPUIMG_ERROR_INPUT, "the disk is full");
    assert_int_equal(result->value.kind, result->output->kind);
    if (result->value.kind == GPUIMG_MESH)
        assert_int_equal(gpuimg_array_layout(result->value.mesh->triangles)->width, 3);
    d->entries[d->count++] = result->output->name[0];
    return GPUIMG_OK;
}

static void note_progress(void *user, double fraction)
{
    diary *d = user;
    d->entries[d->count++] = (char)('0' + lround(fraction * 8));
}

static gpuimg_status run_on_volume(gpuimg_job *job, size_t width, diary *d)
{
    gpuimg_image slices = image_blank((gpuimg_layout){width, 6, 1, GPUIMG_U16, 1000});
    const gpuimg_volume volume = {.samples = to_device(&slices), .slices = 2};
    const gpuimg_status status = gpuimg_job_run(
        job, device, &(gpuimg_value){.kind = GPUIMG_VOLUME, .volume = &volume},
        GPUIMG_SINK(.put = note_result, .progress = note_progress, .user = d), &last_error);
    gpuimg_array_release(volume.samples);
    gpuimg_image_free(&slices);
    return status;
}

static void results_of_every_kind_reach_the_sink_in_order(void **state)
{
    (void)state;
    gpuimg_job *job = NULL;
    diary plain = {.patience = 99};
    diary full = {.patience = 99};
    diary cut = {.patience = 2};
    assert_ok(gpuimg_job_create(&everything, &job, &last_error));
    assert_ok(run_on_volume(job, 4, &plain));
    assert_string_equal(plain.entries, "p4p8");
    assert_true(gpuimg_record_find(gpuimg_job_figures(job), "level")->number == 500);

    assert_ok(gpuimg_job_want(job, "surface", &last_error));
    assert_ok(gpuimg_job_want(job, "facts", &last_error));
    assert_ok(gpuimg_job_set(job, "frames", "4", &last_error));
    assert_ok(gpuimg_job_set(job, "level", "7", &last_error));
    assert_ok(gpuimg_job_set(job, "title", "a \"b\"", &last_error));
    assert_ok(run_on_volume(job, 4, &full));
    assert_string_equal(full.entries, "p2p4p6p8sf");
    assert_true(gpuimg_record_find(gpuimg_job_figures(job), "level")->number == 7);
    assert_string_equal(gpuimg_record_find(gpuimg_job_figures(job), "title")->text, "a \"b\"");

    assert_refused(run_on_volume(job, 4, &cut), GPUIMG_ERROR_INPUT, "disk is full");
    assert_true(gpuimg_record_find(gpuimg_job_figures(job), "frame")->number == 2);
    gpuimg_job_destroy(job);
}

static void a_job_prepares_again_only_for_a_new_layout(void **state)
{
    (void)state;
    gpuimg_job *job = NULL;
    assert_ok(gpuimg_job_create(&everything, &job, &last_error));
    preparations = 0;
    const size_t widths[] = {4, 4, 4, 5, 5};
    for (size_t i = 0; i < COUNT(widths); i++)
        assert_ok(run_on_volume(job, widths[i], &(diary){.patience = 99}));
    assert_int_equal(preparations, 2);
    gpuimg_job_destroy(job);
}

static void wrong_settings_are_refused_with_what_is_allowed(void **state)
{
    (void)state;
    const char *const cases[][3] = {
        {"radius", "-1", "at least 0"},   {"radius", "nan", "a number"},
        {"radius", "0x10", "a number"},   {"radius", " 1", "a number"},
        {"radius", "1,5", "'1,5'"},       {"radius", NULL, "needs a value"},
        {"size", "3", "WIDTHxHEIGHT"},    {"size", "0x3", "from 1"},
        {"size", "3x3x3x3", "WIDTH"},     {"shape", "Disk", "diamond or"},
        {"element", "e.txt", "an image"}, {"colour", "red", "no option"},
    };
    gpuimg_job *job = job_from("dilate");
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_refused(gpuimg_job_set(job, cases[i][0], cases[i][1], &last_error),
                       GPUIMG_ERROR_USAGE, cases[i][2]);
    assert_refused(gpuimg_job_want(job, "mask", &last_error), GPUIMG_ERROR_USAGE, "no output");
    assert_refused(gpuimg_job_run(job, device, NULL, NULL, &last_error), GPUIMG_ERROR_USAGE,
                   "input");
    gpuimg_job_destroy(job);
}

static void every_descriptor_is_complete(void **state)
{
    (void)state;
    for (size_t i = 0; gpuimg_operation_at(i); i++) {
        const gpuimg_operation *operation = gpuimg_operation_at(i);
        assert_ptr_equal(gpuimg_operation_find(operation->name), operation);
        assert_non_null(operation->summary);
        assert_non_null(gpuimg_operation_output(operation, 0));
        for (const gpuimg_option *option = operation->options; option->name; option++) {
            assert_non_null(option->help);
            assert_int_equal(!option->placeholder, option->type == GPUIMG_OPTION_FLAG);
            assert_int_equal(!option->choices, option->type != GPUIMG_OPTION_CHOICE);
        }
        gpuimg_job_destroy(job_from("%s", operation->name)); /* its defaults parse */
    }
}

static void a_struct_from_an_older_header_is_not_overrun(void **state)
{
    (void)state;
    gpuimg_needs needs = {.size = offsetof(gpuimg_needs, memory), .memory = 12345};
    gpuimg_job *job = job_from("open radius=3");
    assert_ok(gpuimg_job_needs(job, &(gpuimg_layout){64, 64, 1, GPUIMG_U8}, &needs, &last_error));
    assert_int_equal(needs.halo_x, 6);
    assert_int_equal(needs.memory, 12345);
    gpuimg_job_destroy(job);
}

static gpuimg_status keep_tiled(void *user, const gpuimg_result *result, gpuimg_error *error)
{
    (void)error;
    assert_null(result->value.image);
    *(gpuimg_image *)user = *result->tiled;
    *result->tiled = (gpuimg_image){0};
    return GPUIMG_OK;
}

/* The same job runs whole and in tiles by turns, on sizes that leave awkward last tiles. */
static void tiles_of_any_size_give_the_same_bytes(void **state)
{
    (void)state;
    random_source random = {5};
    for (int round = 0; round < 8; round++) {
        const gpuimg_layout layout = {600 + random_below(&random, 3000),
                                      40 + random_below(&random, 60), 1, GPUIMG_U8};
        gpuimg_device *small = NULL;
        assert_ok(
            gpuimg_device_open(GPUIMG_DEVICE_PARAMS(.memory = 40000 + random_below(&random, 20000)),
                               &small, &last_error));
        gpuimg_image image = image_random(layout, &random);
        gpuimg_job *job = job_from("dilate size=%zux%zu", 1 + random_below(&random, 40),
                                   1 + random_below(&random, 20));
        gpuimg_image tiled = {0};
        assert_ok(gpuimg_job_run_image(
            job, small, &image, GPUIMG_SINK(.put = keep_tiled, .user = &tiled), &last_error));
        gpuimg_image whole = apply_job(job, &image);
        assert_images_close(&tiled, &whole, 0, "tiles");
        gpuimg_image_free(&tiled);
        gpuimg_image_free(&whole);
        gpuimg_image_free(&image);
        gpuimg_job_destroy(job);
        gpuimg_device_close(small);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_of_every_kind_reach_the_sink_in_order),
        cmocka_unit_test(a_job_prepares_again_only_for_a_new_layout),
        cmocka_unit_test(wrong_settings_are_refused_with_what_is_allowed),
        cmocka_unit_test(every_descriptor_is_complete),
        cmocka_unit_test(tiles_of_any_size_give_the_same_bytes),
        cmocka_unit_test(a_struct_from_an_older_header_is_not_overrun),
    };
    return RUN_SUITE(tests, argc, argv);
}
