#include "volumes.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

const char *save_text(const char *format, ...)
{
    FILE *file = fopen("text", "w");
    va_list arguments;
    va_start(arguments, format);
    vfprintf(file, format, arguments);
    va_end(arguments);
    assert_int_equal(fclose(file), 0);
    return "text";
}

const char *append_gzip(const char *path, blob content, size_t times)
{
    gzFile file = gzopen(path, "ab1");
    for (size_t i = 0; i < times; i++)
        assert_int_equal(gzwrite(file, content.bytes, (unsigned)content.size), content.size);
    assert_int_equal(gzclose(file), Z_OK);
    return path;
}

gpuimg_host_volume read_volume(const char *path, const gpuimg_read_params *params)
{
    gpuimg_host_volume volume;
    assert_ok(gpuimg_read_volume(path, params, &volume, &error));
    return volume;
}

void expect_volume(gpuimg_host_volume volume, const size_t shape[3], gpuimg_type type,
                   const double *samples)
{
    gpuimg_layout *layout = &volume.samples.layout;
    assert_int_equal(volume.volume.slices, shape[2]);
    assert_int_equal(layout->type, type);
    assert_int_equal(layout->channels, 1);
    if (type == GPUIMG_C64)
        *layout = LAYOUT(layout->width, layout->height, 2, GPUIMG_F32);
    gpuimg_image image = volume.samples;
    volume.samples = (gpuimg_image){0};
    expect(image,
           LAYOUT(shape[0], shape[1] * shape[2], image.layout.channels, image.layout.type,
                  image.layout.maxval),
           samples);
    gpuimg_host_volume_free(&volume);
}

void assert_placed(const gpuimg_host_volume *volume, double unit, const double place[12])
{
    assert_true(volume->volume.is_placed);
    assert_true(fabs(volume->volume.unit - unit) <= 1e-9 * unit);
    for (size_t i = 0; i < 12; i++) {
        const double found =
            i < 3 ? volume->volume.origin[i] : volume->volume.axes[i / 3 - 1][i % 3];
        if (!(fabs(found - place[i]) <= 1e-6 * fabs(place[i])))
            fail_msg("number %zu of the place is %g, not %g", i, found, place[i]);
    }
}

void assert_no_volume(const char *path, const gpuimg_read_params *params, const char *words)
{
    gpuimg_host_volume volume;
    assert_fails(gpuimg_read_volume(path, params, &volume, &error), GPUIMG_ERROR_INPUT, words);
    assert_null(volume.samples.data);
    assert_null(volume.volume.atoms);
}

static void assert_same(const gpuimg_host_volume *wanted, gpuimg_host_volume found)
{
    assert_images_equal(&found.samples, &wanted->samples);
    assert_memory_equal(found.volume.origin, wanted->volume.origin, sizeof found.volume.origin);
    assert_memory_equal(found.volume.axes, wanted->volume.axes, sizeof found.volume.axes);
    assert_int_equal(found.volume.atom_count, wanted->volume.atom_count);
    gpuimg_host_volume_free(&found);
}

static const char *respell(const char *text, char old, const char *new)
{
    save("respelt", BLOB(""));
    for (const char *c = text; *c; c++)
        append("respelt", *c == old ? TEXT(new) : (blob){c, 1});
    return "respelt";
}

void assert_reads_alike(const char *text)
{
    static const char *const line_ends[] = {"\r\n", "\r", "\n\n", " \t\n", "\n  "};
    gpuimg_host_volume plain = read_volume(save_text("%s", text), NULL);
    for (size_t i = 0; i < GI_COUNT(line_ends); i++)
        assert_same(&plain, read_volume(respell(text, '\n', line_ends[i]), NULL));
    assert_same(&plain, read_volume(respell(text, ' ', "\t"), NULL));
    assert_same(&plain, read_volume(save_text("\xef\xbb\xbf%s", text), NULL));
    assert_same(&plain, read_volume(save_text("\n\n%s\n\n", text), NULL));
    assert_same(&plain, read_volume(save("cut", (blob){text, strlen(text) - 1}), NULL));
    assert_same(&plain, read_volume(append_gzip(save("gz", BLOB("")), TEXT(text), 1), NULL));

    int write_end = -1;
    const int fd = fill_pipe(TEXT(text), &write_end);
    close(write_end);
    gpuimg_host_volume piped;
    assert_ok(gpuimg_read_volume_fd(fd, NULL, &piped, &error));
    assert_same(&plain, piped);
    close(fd);
    gpuimg_host_volume_free(&plain);
}
