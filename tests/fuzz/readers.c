/*
 * The fuzz target for images and text grids. To run it under libFuzzer:
 *
 *     CC=clang meson setup build-fuzz -Db_sanitize=address,undefined -Db_lundef=false \
 *         -Dc_args=-fsanitize=fuzzer-no-link
 *     meson compile -C build-fuzz fuzz_readers fuzz_replay
 *     mkdir corpus && build-fuzz/tests/fuzz/fuzz_replay --seeds corpus
 *     build-fuzz/tests/fuzz/fuzz_readers corpus
 */
#include "readers.h"

#include "base/image.h"

#include <gpuimg/io.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MAX_PIXELS = 1 << 16,
    MOST_IMAGES = 8,
};

static void require(bool holds, const char *promise)
{
    if (holds)
        return;
    fprintf(stderr, "broken promise: %s\n", promise);
    abort();
}

/* Writing also exercises whatever metadata the reader made. */
static void check_writable(const gpuimg_image *image, const char *name)
{
    const gpuimg_format *format = gpuimg_format_find(name);
    const gpuimg_write_params *params = GPUIMG_WRITE_PARAMS(.format = format);
    gpuimg_error error = {0};
    if (format->available)
        require(gpuimg_write_image("/dev/null", params, image, &error) == GPUIMG_OK, error.message);
}

static void check_image(const gpuimg_image *image)
{
    const gpuimg_layout *layout = &image->layout;
    require(gi_image_check(image, NULL) == GPUIMG_OK, "an image is well formed");
    require(layout->width * layout->height <= MAX_PIXELS, "max_pixels holds");
    for (size_t y = 0; layout->maxval && y < layout->height; y++)
        for (size_t x = 0; x < layout->width; x++)
            for (unsigned c = 0; c < layout->channels; c++)
                require(gi_sample(image, x, y, c) <= layout->maxval, "no sample exceeds maxval");
    check_writable(image, "png");
    check_writable(image, "tiff");
}

/* Frees the image, and returns whether there was one. */
static bool check_result(gpuimg_status status, gpuimg_image *image, gpuimg_error *error)
{
    const bool has_image = image->data != NULL;
    if (status != GPUIMG_OK) {
        require(status == GPUIMG_ERROR_INPUT && error->status == status, "bad data is status 1");
        require(*error->message && !strchr(error->message, '\n'), "an error is one line");
        require(!has_image && !image->metadata, "a failure leaves no image");
    } else if (has_image) {
        check_image(image);
    }
    gpuimg_image_free(image);
    *error = (gpuimg_error){0};
    return has_image;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const int fd = memfd_create("input", 0);
    require(write(fd, bytes, size) == (ssize_t)size, "the input can be stored");
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);

    const gpuimg_read_params *params = GPUIMG_READ_PARAMS(.max_pixels = MAX_PIXELS);
    gpuimg_error error = {0};
    gpuimg_image image = {0};
    gpuimg_reader *reader = NULL;
    check_result(gpuimg_reader_open(path, params, &reader, &error), &image, &error);
    for (size_t i = 0; reader && i < MOST_IMAGES; i++)
        if (!check_result(gpuimg_reader_next(reader, &image, &error), &image, &error))
            break;
    if (!reader) {
        check_result(gpuimg_read_mask(path, params, &image, &error), &image, &error);
        check_result(gpuimg_read_grid(path, params, &image, &error), &image, &error);
    }
    gpuimg_reader_close(reader);
    close(fd);
    return 0;
}
