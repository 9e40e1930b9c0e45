/* The targets for TIFF, and for what ImageJ, OME and tifffile store in one. */
#include "targets.h"

#include "base/size.h"
#include "io/bytes.h"

#include <gpuimg/io.h>

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    PAGES = 6,
    WIDTH = 5,
    HEIGHT = 2,
    MAX_IMAGES = 8,
    FIRST_DIRECTORY = 128,
    DIRECTORY_SIZE = 128,
    FIRST_VALUES = FIRST_DIRECTORY + PAGES * DIRECTORY_SIZE,
};

enum {
    BYTE = 1,
    ASCII = 2,
    LONG = 4,
};

static void count_warning(void *user, const char *message)
{
    require(!strchr(message, '\n'), "a warning is one line");
    ++*(size_t *)user;
}

struct reading {
    size_t images, warnings;
};

/* Reads the images from `first` up to `end`, and writes them unless `writer` is NULL. */
static struct reading copy_images(int fd, size_t first, size_t end, gpuimg_writer *writer)
{
    struct reading reading = {0};
    const gpuimg_read_params *params =
        GPUIMG_READ_PARAMS(.max_pixels = MAX_PIXELS, .keep_u32 = true, .keep_wide = true,
                           .warnings = {count_warning, &reading.warnings});
    gpuimg_reader *reader = NULL;
    lseek(fd, 0, SEEK_SET);
    if (gpuimg_reader_open_fd(fd, params, &reader, NULL) != GPUIMG_OK)
        return reading;
    gpuimg_image image;
    for (size_t i = 0; i < end && !gpuimg_reader_next(reader, &image, NULL) && image.data; i++) {
        gpuimg_error error = {0};
        if (writer && i >= first)
            require(gpuimg_writer_put(writer, &image, &error) == GPUIMG_OK, error.message);
        reading.images += i >= first;
        gpuimg_image_free(&image);
    }
    gpuimg_reader_close(reader);
    return reading;
}

/* Copies all pages, and some ranges of them. Returns the warnings that reading the copies gets. */
static size_t check_copies(int source)
{
    static const size_t ranges[][2] = {{0, MAX_IMAGES}, {1, 2}, {1, 4}, {2, 6}};
    const gpuimg_write_params *params = GPUIMG_WRITE_PARAMS(.format = gpuimg_format_find("tiff"));
    size_t warnings = 0;
    for (size_t i = 0; i < GI_COUNT(ranges); i++) {
        const int copy = memfd_create("copy", 0);
        gpuimg_writer *writer = NULL;
        gpuimg_error error = {0};
        require(gpuimg_writer_open_fd(copy, params, &writer, &error) == GPUIMG_OK, error.message);
        const size_t count = copy_images(source, ranges[i][0], ranges[i][1], writer).images;
        require(gpuimg_writer_commit(writer, &error) == GPUIMG_OK, error.message);
        const struct reading again = copy_images(copy, 0, SIZE_MAX, NULL);
        require(again.images == count, "a copy has every image");
        warnings += again.warnings;
        gpuimg_writer_close(writer);
        close(copy);
    }
    return warnings;
}

bool try_tiff(input given)
{
    if (!try_images(given))
        return false;
    const int fd = store_input(given);
    check_copies(fd);
    close(fd);
    try_volume(given);
    return true;
}

static uint8_t *put_entry(uint8_t *entry, uint32_t tag, uint32_t type, size_t count, size_t value)
{
    gi_store_little(entry, 4, tag | type << 16);
    gi_store_little(entry + 4, 4, (uint32_t)count);
    gi_store_little(entry + 8, 4, (uint32_t)value);
    return entry + 12;
}

/* Makes a TIFF of grey pages. The first has a description, and ImageJ's two binary tags. */
static input make_tiff(input description, input sizes, input data)
{
    const size_t sizes_at = FIRST_VALUES + description.size + 8;
    const size_t data_at = sizes_at + sizes.size;
    uint8_t *file = calloc(data_at + data.size, 1);
    require(file != NULL, "the input can be stored");
    memcpy(file, (uint8_t[]){'I', 'I', 42, 0, FIRST_DIRECTORY}, 5);
    memcpy(file + FIRST_VALUES, description.bytes, description.size);
    memcpy(file + sizes_at, sizes.bytes, sizes.size);
    memcpy(file + data_at, data.bytes, data.size);
    for (size_t page = 0; page < PAGES; page++) {
        const size_t offset = FIRST_DIRECTORY + page * DIRECTORY_SIZE;
        uint8_t *entry = put_entry(file + offset + 2, 256, LONG, 1, WIDTH);
        entry = put_entry(entry, 257, LONG, 1, HEIGHT);
        entry = put_entry(entry, 258, LONG, 1, 8);
        entry = put_entry(entry, 262, LONG, 1, 1);
        if (page == 0)
            entry = put_entry(entry, 270, ASCII, description.size + 8, FIRST_VALUES);
        entry = put_entry(entry, 273, LONG, 1, 8 + page * WIDTH * HEIGHT);
        entry = put_entry(entry, 279, LONG, 1, (size_t)WIDTH * HEIGHT);
        if (page == 0 && data.size > 4 && sizes.size > 4) {
            entry = put_entry(entry, 50838, LONG, sizes.size / 4, sizes_at);
            entry = put_entry(entry, 50839, BYTE, data.size, data_at);
        }
        file[offset] = (uint8_t)((entry - file - offset) / 12);
        gi_store_little(entry, 4, page + 1 < PAGES ? (uint32_t)offset + DIRECTORY_SIZE : 0);
    }
    return (input){file, data_at + data.size};
}

/* Returns whether the file is read without a warning. */
static bool try_metadata(input description, input sizes, input data)
{
    const input file = make_tiff(description, sizes, data);
    const int fd = store_input(file);
    const struct reading reading = copy_images(fd, 0, SIZE_MAX, NULL);
    require(reading.images == PAGES, "no description costs a page");
    require(check_copies(fd) == 0, "what is written is true of the pages");
    try_volume(file);
    close(fd);
    free((void *)file.bytes);
    return reading.warnings == 0;
}

bool try_description(input given)
{
    const input nothing = {(const uint8_t *)"", 0};
    return try_metadata(given, nothing, nothing);
}

/* The first byte counts the sizes, which are followed by the data. */
bool try_imagej_tags(input given)
{
    static const char text[] = "ImageJ=1.53t\nimages=6\nchannels=2\nslices=3\nmode=composite\n";
    const size_t split = given.size > 0 ? 1 + 4 * (size_t)given.bytes[0] : 1;
    return split <= given.size && try_metadata((input){(const uint8_t *)text, strlen(text)},
                                               (input){given.bytes + 1, split - 1},
                                               (input){given.bytes + split, given.size - split});
}
