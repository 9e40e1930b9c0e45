/* What the suites that need a device share. */
#ifndef TESTS_SUPPORT_SUITE_H
#define TESTS_SUPPORT_SUITE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <gpuimg/gpuimg.h>

#include <stdlib.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Pass this to a call, and assert_ok prints its message. */
extern gpuimg_error last_error;

/* cmocka's failures do not return, but analysers cannot see that. */
#define assert_ok(call)                         \
    do {                                        \
        if ((call) != GPUIMG_OK) {              \
            fail_msg("%s", last_error.message); \
            abort();                            \
        }                                       \
    } while (0)

/* cmocka's assert_float_equal would take NaN and infinity for equal to anything. */
#define assert_within(got, expected, tolerance) assert_within_at(got, expected, tolerance, __LINE__)
void assert_within_at(double got, double expected, double tolerance, int line);

/* Fails unless the call fails with this status, and with a message that holds `words`. */
void assert_refused(gpuimg_status got, gpuimg_status expected, const char *words);

/* The suite's device: $GPUIMG_DEVICE, with the shape that $GPUIMG_KERNEL_SHAPE names. */
extern gpuimg_device *device;

int open_device(void **state);
int close_device(void **state);

/*
 * Runs the tests, or those that match the pattern on the command line. Tests whose names begin with
 * small_ are light enough for a simulator.
 */
#define RUN_SUITE(tests, argc, argv)                           \
    ((argc) > 1 ? cmocka_set_test_filter((argv)[1]) : (void)0, \
     cmocka_run_group_tests(tests, open_device, close_device))

/* Makes a job from words such as "dilate radius=3 shape=square". */
__attribute__((format(printf, 1, 2))) gpuimg_job *job_from(const char *format, ...);

gpuimg_array *to_device(const gpuimg_image *image);

/* Downloads the array and releases it. */
gpuimg_image from_device(gpuimg_array *array);

/* Runs a job from image to image. */
gpuimg_image apply_job(gpuimg_job *job, const gpuimg_image *image);

#endif
