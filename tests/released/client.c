/*
 * A program that was written against the released headers beside it. It fills the padding of its
 * parameter structs with garbage, and follows each with more, which the library must not read.
 */
#include <gpuimg/gpuimg.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static gpuimg_error error;
static _Alignas(max_align_t) unsigned char garbage[512];

static void expect(bool is_true, const char *what)
{
    if (!is_true) {
        fprintf(stderr, "not true: %s (%s)\n", what, error.message);
        exit(EXIT_FAILURE);
    }
}

#define EXPECT(condition) expect(condition, #condition)
#define OK(call) expect((call) == GPUIMG_OK, #call)

static void *dirty(size_t size, size_t used)
{
    memset(garbage, 0xff, sizeof garbage);
    memset(garbage, 0, used);
    return memcpy(garbage, &size, sizeof size);
}

/* The defaults up to the last member, and garbage from there on. Valid until the next. */
#define DIRTY(type, last) \
    ((type *)dirty(sizeof(type), offsetof(type, last) + sizeof((type){0}.last)))

static uint8_t pixels[] = {0, 0, 0, 9, 0, 0, 0, 0, 0, 0, 0, 0, 3, 0, 0};
static const gpuimg_image picture = {{5, 3, 1, GPUIMG_U8, 0}, pixels, 5, NULL, NULL};

static void use_files(void)
{
    gpuimg_image read;
    gpuimg_image wide;
    OK(gpuimg_write_image("a.png", DIRTY(gpuimg_write_params, compression), &picture, &error));
    OK(gpuimg_read_image("a.png", DIRTY(gpuimg_read_params, orbital), &read, &error));
    gpuimg_convert_params *params = DIRTY(gpuimg_convert_params, high);
    params->type = GPUIMG_U16;
    OK(gpuimg_image_convert(&read, params, &wide, &error));
    EXPECT(wide.layout.maxval == 65535 && ((uint16_t *)wide.data)[3] == 9 * 257);
    gpuimg_image_free(&read);
    gpuimg_image_free(&wide);
}

static uint64_t first_of(gpuimg_array *list)
{
    gpuimg_image view;
    OK(gpuimg_array_view(list, &view, &error));
    const uint64_t first = *(const uint64_t *)view.data;
    gpuimg_array_release(list);
    return first;
}

static void use_parallel_core(const gpuimg_array *array)
{
    double sum = 0;
    gpuimg_array *list = NULL;
    OK(gpuimg_reduce(array, DIRTY(gpuimg_reduce_params, skip_alpha), &sum, &error));
    EXPECT(sum == 12);
    OK(gpuimg_histogram(array, DIRTY(gpuimg_histogram_params, skip_alpha), &list, &error));
    EXPECT(first_of(list) == 13);
    gpuimg_compact_params *range = DIRTY(gpuimg_compact_params, skip_alpha);
    range->low = range->high = 3;
    OK(gpuimg_compact(array, range, &list, &error));
    EXPECT(first_of(list) == 12);
    OK(gpuimg_label(array, DIRTY(gpuimg_label_params, four_connected), NULL, &list, &error));
    EXPECT(gpuimg_array_layout(list)->width == 2 * GPUIMG_OBJECT_WORDS && first_of(list) == 1);
}

static gpuimg_status take_largest(void *user, const gpuimg_result *result, gpuimg_error *unused)
{
    (void)unused;
    EXPECT(result->value.kind == GPUIMG_RECORD && result->output->kind == GPUIMG_RECORD);
    *(double *)user = gpuimg_record_find(result->value.record, "max")->number;
    return GPUIMG_OK;
}

static void use_jobs(gpuimg_device *device, gpuimg_array *array)
{
    gpuimg_job *job = NULL;
    OK(gpuimg_job_create(gpuimg_operation_find("dilate"), &job, &error));
    EXPECT(gpuimg_job_set(job, "radius", "-1", &error) == GPUIMG_ERROR_USAGE);
    OK(gpuimg_job_set(job, "size", "3x1", &error));
    gpuimg_needs *needs = DIRTY(gpuimg_needs, memory);
    OK(gpuimg_job_needs(job, &picture.layout, needs, &error));
    EXPECT(needs->is_local && needs->halo_x == 1 && garbage[sizeof *needs] == 0xff);

    gpuimg_array *grown = NULL;
    gpuimg_image view;
    OK(gpuimg_job_apply(job, array, &grown, &error));
    OK(gpuimg_array_view(grown, &view, &error));
    EXPECT(memcmp(view.data, (uint8_t[]){0, 0, 9, 9, 9}, 5) == 0);
    gpuimg_array_release(grown);
    gpuimg_job_destroy(job);

    double largest = 0;
    gpuimg_sink *sink = DIRTY(gpuimg_sink, user);
    sink->put = take_largest;
    sink->user = &largest;
    OK(gpuimg_job_create(gpuimg_operation_find("stats"), &job, &error));
    OK(gpuimg_job_run_image(job, device, &picture, sink, &error));
    EXPECT(largest == 9);
    gpuimg_job_destroy(job);
}

int main(void)
{
    gpuimg_device *device = NULL;
    gpuimg_array *array = NULL;
    use_files();
    OK(gpuimg_device_open(DIRTY(gpuimg_device_params, compiling), &device, &error));
    OK(gpuimg_array_upload(device, &picture, &array, &error));
    use_parallel_core(array);
    use_jobs(device, array);
    gpuimg_array_release(array);
    gpuimg_device_close(device);
    return EXIT_SUCCESS;
}
