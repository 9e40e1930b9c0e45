#include "support/suite.h"

#include "support/images.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

gpuimg_error last_error;
gpuimg_device *device;

void assert_refused(gpuimg_status got, gpuimg_status expected, const char *words)
{
    assert_int_equal(got, expected);
    assert_int_equal(last_error.status, expected);
    if (!strstr(last_error.message, words))
        fail_msg("'%s' does not say '%s'", last_error.message, words);
}

void assert_within_at(double got, double expected, double tolerance, int line)
{
    if (!(fabs(got - expected) <= tolerance))
        fail_msg("line %d: %.9g is not within %.3g of %.9g", line, got, tolerance, expected);
}

int open_device(void **state)
{
    (void)state;
    const char *name = getenv("GPUIMG_KERNEL_SHAPE");
    gpuimg_kernel_shape shape = GPUIMG_SHAPE_AUTO;
    if (name)
        shape = strcmp(name, "tiles") == 0 ? GPUIMG_SHAPE_TILES : GPUIMG_SHAPE_STRIPS;
    gpuimg_claim_driver_cache();
    assert_ok(gpuimg_device_open(GPUIMG_DEVICE_PARAMS(.shape = shape), &device, &last_error));
    print_message("on %s, in %s\n", gpuimg_device_describe(device)->name,
                  name ? name : "its own shape");
    return 0;
}

int close_device(void **state)
{
    (void)state;
    gpuimg_device_close(device);
    return 0;
}

gpuimg_job *job_from(const char *format, ...)
{
    char words[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);

    char *rest = words;
    gpuimg_job *job = NULL;
    assert_ok(gpuimg_job_create(gpuimg_operation_find(strsep(&rest, " ")), &job, &last_error));
    while (rest) {
        char *value = strsep(&rest, " ");
        const char *name = strsep(&value, "=");
        if (*name)
            assert_ok(gpuimg_job_set(job, name, value, &last_error));
    }
    return job;
}

gpuimg_array *to_device(const gpuimg_image *image)
{
    gpuimg_array *array = NULL;
    assert_ok(gpuimg_array_upload(device, image, &array, &last_error));
    return array;
}

gpuimg_image from_device(gpuimg_array *array)
{
    const gpuimg_image image = image_blank(*gpuimg_array_layout(array));
    assert_ok(gpuimg_array_download(array, &image, &last_error));
    gpuimg_array_release(array);
    return image;
}

gpuimg_image apply_job(gpuimg_job *job, const gpuimg_image *image)
{
    gpuimg_array *input = NULL;
    gpuimg_array *result = NULL;
    assert_ok(gpuimg_array_borrow(device, image, &input, &last_error));
    assert_ok(gpuimg_job_apply(job, input, &result, &last_error));
    gpuimg_array_release(input);
    return from_device(result);
}
