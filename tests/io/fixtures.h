/* Files and images for the suites of lib/io. Each suite runs in a scratch folder of its own. */
#ifndef TESTS_IO_FIXTURES_H
#define TESTS_IO_FIXTURES_H

#include "base/image.h"
#include "base/metadata.h"
#include "base/size.h"

#include <gpuimg/io.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#define RUN_SUITE(tests) cmocka_run_group_tests(tests, enter_scratch, leave_scratch)
int enter_scratch(void **state);
int leave_scratch(void **state);

/* Every call under test is given this. */
extern gpuimg_error error;

#define assert_ok(call) assert_string_equal((call) == GPUIMG_OK ? "ok" : error.message, "ok")

/* The call must fail with that status, and with `words` in its message. */
#define assert_fails(call, status, words)      \
    do {                                       \
        assert_int_equal(call, status);        \
        assert_contains(error.message, words); \
    } while (0)

void assert_contains(const char *text, const char *words);

typedef struct blob {
    const void *bytes;
    size_t size;
} blob;

#define BLOB(literal) ((blob){literal, sizeof(literal) - 1})
#define TEXT(string) ((blob){string, strlen(string)})

/* Returns `path`. */
const char *save(const char *path, blob content);
void append(const char *path, blob content);

/* The bytes of a file, to be freed. */
uint8_t *load(const char *path, size_t *size);

void assert_file_is(const char *path, blob content);
void assert_files_equal(const char *a, const char *b);

/* The path of a file under GPUIMG_TEST_DATA, until the next call. Skips the test without it. */
const char *data_path(const char *name);

gpuimg_image read_file(const char *path);
gpuimg_image read_blob(blob content);
void write_file(const char *path, const gpuimg_image *image);

/* Reads every image of a file, and counts those that came before any failure. */
gpuimg_status count_images(const char *path, size_t *count);

void assert_refused(blob content, const char *words);

/* The read end of a pipe that holds `content`, up to 64 KiB. The caller closes both ends. */
int fill_pipe(blob content, int *write_end);

uint32_t random_next(uint64_t *seed);

/* Noise up to the maxval, or floats a little beyond 0..1. */
gpuimg_image random_image(gpuimg_layout layout, uint64_t seed);

void set_sample(const gpuimg_image *image, size_t x, size_t y, unsigned channel, double value);

/* An image that holds the listed samples, row by row. */
gpuimg_image image_of(gpuimg_layout layout, const double *samples);

#define LAYOUT(...) ((gpuimg_layout){__VA_ARGS__})
#define SAMPLES(...) ((const double[]){__VA_ARGS__})

void assert_layout(const gpuimg_image *image, gpuimg_layout layout);
void assert_images_equal(const gpuimg_image *a, const gpuimg_image *b);

/* Frees the image, so that it can come straight from a call. */
void expect(gpuimg_image image, gpuimg_layout layout, const double *samples);

/* Gives the image a resolution of 300 by 150 per inch, and a colour profile of that size. */
void add_metadata(gpuimg_image *image, size_t profile_size);

/* Writes a TIFF whose pages are one 8-bit pixel, their number, at 4 by 2 pixels to the unit. */
const char *save_stack(const char *path, size_t pages, const char *description,
                       gi_resolution_unit unit);

#endif
