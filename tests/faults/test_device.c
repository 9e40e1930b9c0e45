/* A device from its opening to its closing: discovery, building, the cache, and moving pixels. */
#include "device/work.h"
#include "trial.h"

#include <gpuimg/gpuimg.h>

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

static const gi_source source = {"count.cl", "kernel void count(global uint *numbers)\n"
                                             "{ numbers[get_group_id(0)] = get_group_id(0); }"};

static gpuimg_status count(gi_work *work)
{
    uint32_t numbers[3];
    gi_program *program = NULL;
    gpuimg_array *list = NULL;
    GI_TRY(gi_program_get(work, &source, &program, "%s", ""));
    GI_TRY(gi_list(work, GPUIMG_U32, GI_COUNT(numbers), NULL, &list));
    GI_TRY(GI_LAUNCH(work, program, "count", GI_COUNT(numbers), GI_ARRAY(list)));
    GI_TRY(gi_read(work, list, 0, GI_COUNT(numbers), numbers));
    note(numbers, sizeof numbers);
    return GPUIMG_OK;
}

/* Sends an image whose rows lie apart to the device, and has a copy come back. */
static gpuimg_status travel(gpuimg_device *device)
{
    uint8_t pixels[] = {1, 2, 0, 3, 4, 0};
    const gpuimg_image image = {{2, 2, 1, GPUIMG_U8}, pixels, 3};
    gpuimg_pinned *pinned = NULL;
    gpuimg_array *array = NULL;
    gpuimg_array *copy = NULL;
    if (!gpuimg_pinned_create(device, sizeof pixels, &pinned, &error) &&
        !gpuimg_array_upload(device, &image, &array, &error) &&
        !gpuimg_array_copy(array, &copy, &error)) {
        const gpuimg_image back = {image.layout, gpuimg_pinned_data(pinned), image.stride};
        if (gpuimg_array_download(copy, &back, &error) == GPUIMG_OK)
            note_image(&back);
    }
    gpuimg_array_release(copy);
    gpuimg_array_release(array);
    gpuimg_pinned_destroy(pinned);
    return error.status;
}

static gpuimg_status live(const void *cache_dir)
{
    gpuimg_device *device = NULL;
    GI_TRY(gpuimg_device_open(GPUIMG_DEVICE_PARAMS(.cache_dir = cache_dir), &device, &error));
    gi_work work = {.device = device, .error = &error};
    gpuimg_status status = gi_work_end(&work, count(&work));
    if (status == GPUIMG_OK)
        status = travel(device);
    gpuimg_device_close(device);
    return status;
}

/* Whatever else is in the cache is an unfinished entry. */
static void empty_cache(const void *cache_dir, gpuimg_status status)
{
    (void)status;
    glob_t entries;
    if (glob("cold/*.bin", 0, NULL, &entries) == 0)
        unlink(entries.gl_pathv[0]);
    globfree(&entries);
    assert_int_equal(count_files(cache_dir), 0);
}

TEST(with_an_empty_cache)
{
    assert_int_equal(mkdir("cold", 0777), 0);
    try_faults(&(trial){"compiling", "cold", live, empty_cache, .visits = 3});
}

TEST(with_a_filled_cache)
{
    try_faults(&(trial){"loading", "warm", live, .visits = 3});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_a_filled_cache),
        cmocka_unit_test(with_an_empty_cache),
    };
    return RUN_SUITE(tests);
}
