/* The targets for files. */
#include "targets.h"

#include "base/image.h"
#include "io/bytes.h"
#include "io/deflate.h"
#include "io/exif.h"

#include <gpuimg/io.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MOST_IMAGES = 8,
};

static const gpuimg_read_params limits = {.size = sizeof limits, .max_pixels = MAX_PIXELS};

struct file {
    int fd;
    char path[32];
};

int store_input(input given)
{
    const int fd = memfd_create("input", 0);
    require(write(fd, given.bytes, given.size) == (ssize_t)given.size, "the input can be stored");
    return fd;
}

static struct file store(input given)
{
    struct file file = {.fd = store_input(given)};
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.fd);
    return file;
}

/* Writing also exercises whatever metadata the reader made. */
static void check_writable(const gpuimg_image *image, const char *name)
{
    const gpuimg_format *format = gpuimg_format_find(name);
    /* Without `keep_values`, integers that do not fit a format are refused. */
    const gpuimg_write_params *params =
        GPUIMG_WRITE_PARAMS(.format = format, .keep_values = gpuimg_image_holds_integers(image));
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
}

/* Returns whether there is an image. */
static bool check_result(gpuimg_status status, const gpuimg_image *image, gpuimg_error *error)
{
    if (status != GPUIMG_OK) {
        require(status == GPUIMG_ERROR_INPUT, "bad data is status 1");
        require_message(status, error);
        require(!image->data && !image->metadata, "a failure leaves no image");
    } else if (image->data) {
        check_image(image);
    }
    *error = (gpuimg_error){0};
    return image->data != NULL;
}

bool try_images(input given)
{
    const struct file file = store(given);
    gpuimg_error error = {0};
    gpuimg_image image = {0};
    gpuimg_reader *reader = NULL;
    check_result(gpuimg_reader_open(file.path, &limits, &reader, &error), &image, &error);
    size_t images = 0;
    for (; reader && images < MOST_IMAGES; images++) {
        if (!check_result(gpuimg_reader_next(reader, &image, &error), &image, &error))
            break;
        check_writable(&image, "png");
        if (image.metadata)
            check_writable(&image, "tiff");
        gpuimg_image_free(&image);
    }
    gpuimg_reader_close(reader);
    close(file.fd);
    return images > 0;
}

/* Mends the chunks' checksums, which would otherwise hide all that lies behind them. */
bool try_png(input given)
{
    uint8_t *bytes = malloc(given.size + 1);
    require(bytes != NULL, "the input can be stored");
    memcpy(bytes, given.bytes, given.size);
    for (size_t at = 8; at + 12 <= given.size;) {
        const size_t length = gi_load_big(bytes + at, 4);
        if (length <= given.size - at - 12)
            gi_store_big(bytes + at + 8 + length, 4, gi_crc32(0, bytes + at + 4, 4 + length));
        at += length + 12;
    }
    const bool accepted = try_images((input){bytes, given.size});
    free(bytes);
    return accepted;
}

static void check_volume(const gpuimg_host_volume *host)
{
    const gpuimg_layout *layout = &host->samples.layout;
    const gpuimg_volume *volume = &host->volume;
    require(layout->channels == 1 && layout->type != GPUIMG_F64, "a volume has one plain channel");
    require(volume->slices > 0 && layout->height % volume->slices == 0, "slices are whole");
    for (size_t i = 0; i < 9; i++)
        require(isfinite(volume->axes[i / 3][i % 3] + volume->origin[i / 3]),
                "its place is finite");
    for (size_t i = 0; i < 3 * volume->atom_count; i++)
        require(isfinite((float)volume->atoms[i / 3].position[i % 3]), "so are its atoms");
}

/* Tries one format for each input, which its size chooses. */
static void check_volume_writable(const gpuimg_host_volume *volume, size_t choice)
{
    size_t count = 1;
    while (gpuimg_volume_format_at(count))
        count++;
    const gpuimg_format *format = gpuimg_volume_format_at(choice % count);
    if (!format->available || (volume->samples.layout.type == GPUIMG_C64 && !format->holds_complex))
        return;
    gpuimg_writer *writer = NULL;
    gpuimg_error error = {0};
    require(
        !gpuimg_writer_open("/dev/null", GPUIMG_WRITE_PARAMS(.format = format), &writer, &error) &&
            !gpuimg_writer_put_volume(writer, volume, &error) &&
            !gpuimg_writer_commit(writer, &error),
        error.message);
    gpuimg_writer_close(writer);
}

bool try_volume(input given)
{
    const struct file file = store(given);
    bool accepted = false;
    for (size_t choice = 0; choice < 3; choice++) {
        gpuimg_read_params params = limits;
        params.dataset = choice == 1 ? 2 : 0;
        params.orbital = choice == 2 ? 7 : 0;
        gpuimg_error error = {0};
        gpuimg_host_volume volume;
        const gpuimg_status status = gpuimg_read_volume(file.path, &params, &volume, &error);
        if (check_result(status, &volume.samples, &error)) {
            check_volume(&volume);
            check_volume_writable(&volume, given.size + choice);
            accepted = true;
        }
        gpuimg_host_volume_free(&volume);
        if (!accepted)
            break;
    }
    close(file.fd);
    return accepted;
}

bool try_npy(input given)
{
    const bool is_image = try_images(given);
    return try_volume(given) || is_image;
}

bool try_exif(input given)
{
    const gi_exif exif = gi_exif_parse(given.bytes, given.size);
    require(isfinite(exif.resolution.x + exif.resolution.y), "a resolution is finite");
    return exif.orientation != 0;
}

static bool try_grid(input given, bool is_mask)
{
    const struct file file = store(given);
    gpuimg_error error = {0};
    gpuimg_image image;
    const gpuimg_status status =
        (is_mask ? gpuimg_read_mask : gpuimg_read_grid)(file.path, &limits, &image, &error);
    const bool accepted = check_result(status, &image, &error);
    gpuimg_image_free(&image);
    close(file.fd);
    return accepted;
}

bool try_element(input given)
{
    return try_grid(given, true);
}

bool try_stencil(input given)
{
    return try_grid(given, false);
}
