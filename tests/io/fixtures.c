#include "fixtures.h"
#include "support/skip.h"

#include "io/bytes.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

gpuimg_error error;

static char scratch[PATH_MAX];
static char data_folder[PATH_MAX];

int enter_scratch(void **state)
{
    (void)state;
    const char *data = getenv("GPUIMG_TEST_DATA");
    if (data && *data && !realpath(data, data_folder))
        return -1;
    const char *parent = getenv("TMPDIR");
    snprintf(scratch, sizeof scratch, "%s/gpuimg-test-XXXXXX", parent ? parent : "/tmp");
    return mkdtemp(scratch) ? chdir(scratch) : -1;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

int leave_scratch(void **state)
{
    (void)state;
    return nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void assert_contains(const char *text, const char *words)
{
    if (!strstr(text, words))
        fail_msg("\"%s\" lacks \"%s\"", text, words);
}

void append(const char *path, blob content)
{
    const int fd = open(path, O_WRONLY | O_CREAT | O_APPEND, 0666);
    assert_int_equal(write(fd, content.bytes, content.size), content.size);
    assert_int_equal(close(fd), 0);
}

const char *save(const char *path, blob content)
{
    unlink(path);
    append(path, content);
    return path;
}

uint8_t *load(const char *path, size_t *size)
{
    const int fd = open(path, O_RDONLY);
    struct stat facts = {0};
    assert_int_equal(fstat(fd, &facts), 0);
    *size = (size_t)facts.st_size;
    uint8_t *bytes = calloc(*size + 1, 1);
    assert_int_equal(read(fd, bytes, *size), *size);
    close(fd);
    return bytes;
}

void assert_file_is(const char *path, blob content)
{
    size_t size = 0;
    uint8_t *bytes = load(path, &size);
    assert_int_equal(size, content.size);
    assert_memory_equal(bytes, content.bytes, size);
    free(bytes);
}

void assert_files_equal(const char *a, const char *b)
{
    size_t size = 0;
    uint8_t *bytes = load(a, &size);
    assert_file_is(b, (blob){bytes, size});
    free(bytes);
}

const char *data_path(const char *name)
{
    static char path[2 * PATH_MAX];
    if (!*data_folder)
        skip_because("$GPUIMG_TEST_DATA does not name a folder of real files");
    snprintf(path, sizeof path, "%s/%s", data_folder, name);
    return path;
}

gpuimg_image read_file(const char *path)
{
    gpuimg_image image;
    assert_ok(gpuimg_read_image(path, GPUIMG_READ_PARAMS(.keep_f64 = true), &image, &error));
    return image;
}

gpuimg_image read_blob(blob content)
{
    return read_file(save("blob", content));
}

void write_file(const char *path, const gpuimg_image *image)
{
    assert_ok(gpuimg_write_image(path, NULL, image, &error));
}

gpuimg_status count_images(const char *path, size_t *count)
{
    gpuimg_reader *reader = NULL;
    gpuimg_status status = gpuimg_reader_open(path, NULL, &reader, &error);
    for (*count = 0; status == GPUIMG_OK; ++*count) {
        gpuimg_image image;
        status = gpuimg_reader_next(reader, &image, &error);
        if (!image.data)
            break;
        gpuimg_image_free(&image);
    }
    gpuimg_reader_close(reader);
    return status;
}

void assert_refused(blob content, const char *words)
{
    gpuimg_image image;
    assert_fails(gpuimg_read_image(save("blob", content), NULL, &image, &error), GPUIMG_ERROR_INPUT,
                 words);
    assert_null(image.data);
}

int fill_pipe(blob content, int *write_end)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], content.bytes, content.size), content.size);
    *write_end = ends[1];
    return ends[0];
}

uint32_t random_next(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33);
}

void set_sample(const gpuimg_image *image, size_t x, size_t y, unsigned channel, double value)
{
    void *row = gi_row(image, y);
    const size_t i = x * image->layout.channels + channel;
    if (image->layout.type == GPUIMG_U8)
        ((uint8_t *)row)[i] = (uint8_t)value;
    else if (image->layout.type == GPUIMG_U16)
        ((uint16_t *)row)[i] = (uint16_t)value;
    else if (image->layout.type == GPUIMG_U32)
        ((uint32_t *)row)[i] = (uint32_t)value;
    else if (image->layout.type == GPUIMG_F32)
        ((float *)row)[i] = (float)value;
    else
        ((double *)row)[i] = value;
}

gpuimg_image random_image(gpuimg_layout layout, uint64_t seed)
{
    gpuimg_image image;
    assert_ok(gpuimg_image_alloc(&layout, &image, &error));
    const unsigned maxval = image.layout.maxval;
    for (size_t y = 0; y < layout.height; y++)
        for (size_t x = 0; x < layout.width; x++)
            for (unsigned c = 0; c < layout.channels; c++) {
                const uint32_t noise = random_next(&seed);
                set_sample(&image, x, y, c, maxval ? noise % (maxval + 1) : noise / 1.5e9 - 0.2);
            }
    return image;
}

gpuimg_image image_of(gpuimg_layout layout, const double *samples)
{
    gpuimg_image image;
    assert_ok(gpuimg_image_alloc(&layout, &image, &error));
    for (size_t y = 0; y < layout.height; y++)
        for (size_t x = 0; x < layout.width; x++)
            for (unsigned c = 0; c < layout.channels; c++)
                set_sample(&image, x, y, c, *samples++);
    return image;
}

void assert_layout(const gpuimg_image *image, gpuimg_layout layout)
{
    assert_int_equal(image->layout.width, layout.width);
    assert_int_equal(image->layout.height, layout.height);
    assert_int_equal(image->layout.channels, layout.channels);
    assert_int_equal(image->layout.type, layout.type);
    assert_int_equal(image->layout.maxval, gi_layout_normal(&layout).maxval);
}

void assert_images_equal(const gpuimg_image *a, const gpuimg_image *b)
{
    assert_layout(a, b->layout);
    for (size_t y = 0; y < a->layout.height; y++)
        for (size_t x = 0; x < a->layout.width; x++)
            for (unsigned c = 0; c < a->layout.channels; c++) {
                const double got = gi_sample(a, x, y, c);
                const double wanted = gi_sample(b, x, y, c);
                if (got != wanted && !(isnan(got) && isnan(wanted)))
                    fail_msg("row %zu, column %zu, channel %u: %.9g is not %.9g", y, x, c, got,
                             wanted);
            }
}

void expect(gpuimg_image image, gpuimg_layout layout, const double *samples)
{
    gpuimg_image wanted = image_of(layout, samples);
    assert_images_equal(&image, &wanted);
    gpuimg_image_free(&wanted);
    gpuimg_image_free(&image);
}

static void put_signature(uint8_t *at, const char *signature)
{
    memcpy(at, signature, 4);
}

void add_metadata(gpuimg_image *image, size_t profile_size)
{
    /* A valid header with no tags, and noise where their data would be. */
    uint8_t *profile = calloc(profile_size, 1);
    gi_store_big(profile, 4, (uint32_t)profile_size);
    profile[8] = 2;
    put_signature(profile + 12, "mntr");
    put_signature(profile + 16, gi_colours(&image->layout) == 1 ? "GRAY" : "RGB ");
    put_signature(profile + 20, "XYZ ");
    put_signature(profile + 36, "acsp");
    const uint32_t d50[] = {0xf6d6, 0x10000, 0xd32d};
    for (size_t i = 0; i < GI_COUNT(d50); i++)
        gi_store_big(profile + 68 + 4 * i, 4, d50[i]);
    uint64_t seed = profile_size;
    for (size_t i = 132; i < profile_size; i++)
        profile[i] = (uint8_t)random_next(&seed);

    assert_ok(gi_metadata_attach(image, &error));
    assert_ok(gi_metadata_append_profile(image->metadata, profile, profile_size, &error));
    image->metadata->resolution = (gi_resolution){300, 150, GI_UNIT_INCH};
    free(profile);
}

const char *save_stack(const char *path, size_t pages, const char *description,
                       gi_resolution_unit unit)
{
    if (!gpuimg_format_find("tiff")->available)
        skip_because("built without TIFF");
    gpuimg_writer *writer = NULL;
    assert_ok(gpuimg_writer_open(path, NULL, &writer, &error));
    for (size_t page = 0; page < pages; page++) {
        uint8_t i = (uint8_t)page;
        /* The writer copies a caption whatever it says. */
        gpuimg_metadata metadata = {.resolution = {4, 2, unit},
                                    .description = i == 0 ? (char *)description : NULL};
        assert_ok(gpuimg_writer_put(writer, &(gpuimg_image){{1, 1, 1, GPUIMG_U8}, &i, 1, &metadata},
                                    &error));
    }
    assert_ok(gpuimg_writer_commit(writer, &error));
    gpuimg_writer_close(writer);
    return path;
}
