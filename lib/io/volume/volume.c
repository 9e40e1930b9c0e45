/* Recognises a volume's format, and checks what its reader gives. */
#include "io/volume/volume.h"

#include "base/size.h"
#include "io/unsupported.h"

#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>

/* Of the cell that three axes of length 1 span. */
#define SMALLEST_CELL 1e-9

gpuimg_status gi_volume_check_limits(const gpuimg_reader *reader, const size_t size[4],
                                     gpuimg_error *error)
{
    size_t count = 1;
    bool fits = true;
    for (size_t i = 0; i < 4; i++) {
        if (size[i] == 0)
            return GI_BAD_FILE(error, "the volume is empty (%zux%zux%zu)", size[0], size[1],
                               size[2]);
        fits = fits && gi_checked_mul(count, size[i], &count);
    }
    if (fits && count <= reader->params.max_pixels && count <= SIZE_MAX / 1024) {
        gi_reader_allow_pixels(reader, count);
        return GPUIMG_OK;
    }
    return GI_BAD_FILE(error,
                       "a volume of %zux%zux%zu%s is over the limit of %" PRIu64
                       " points; raise it with `max-pixels`",
                       size[0], size[1], size[2], size[3] > 1 ? " with all its data sets" : "",
                       reader->params.max_pixels);
}

gpuimg_status gi_volume_choose_set(const gpuimg_read_params *params, size_t sets, size_t *set,
                                   gpuimg_error *error)
{
    if (params->orbital)
        return GI_BAD_FILE(error,
                           "the file lists no orbitals, and has %zu data set%s; drop `orbital`%s",
                           sets, sets == 1 ? "" : "s", sets == 1 ? "" : " and use `dataset`");
    if (params->dataset > sets && sets == 1)
        return GI_BAD_FILE(error, "there is no data set %zu: the file has only one; drop `dataset`",
                           params->dataset);
    if (params->dataset > sets)
        return GI_BAD_FILE(error, "there is no data set %zu; give `dataset` from 1 to %zu",
                           params->dataset, sets);
    *set = params->dataset ? params->dataset - 1 : 0;
    return GPUIMG_OK;
}

gpuimg_status gi_volume_check_placement(const gpuimg_volume *volume, gpuimg_error *error)
{
    double a[3][3];
    for (size_t i = 0; i < 3; i++) {
        const double *axis = volume->axes[i];
        const double length = hypot(hypot(axis[0], axis[1]), axis[2]);
        if (!isfinite((float)length) || !isfinite((float)volume->origin[i]))
            return GI_BAD_FILE(error, "the origin or an axis is not finite; correct the header");
        for (size_t j = 0; j < 3; j++)
            a[i][j] = (float)length > 0 ? axis[j] / length : 0;
    }
    const double cell = a[0][0] * (a[1][1] * a[2][2] - a[1][2] * a[2][1]) -
                        a[0][1] * (a[1][0] * a[2][2] - a[1][2] * a[2][0]) +
                        a[0][2] * (a[1][0] * a[2][1] - a[1][1] * a[2][0]);
    if (fabs(cell) < SMALLEST_CELL)
        return GI_BAD_FILE(error, "the three axes span no volume: one is zero, or they lie in a "
                                  "plane; correct the header");
    return GPUIMG_OK;
}

static void begin(gpuimg_host_volume *volume)
{
    *volume = (gpuimg_host_volume){.volume.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
}

static gpuimg_status finish(gpuimg_status status, gpuimg_host_volume *volume, gpuimg_error *error)
{
    if (status == GPUIMG_OK)
        status = gi_volume_check_placement(&volume->volume, error);
    if (status != GPUIMG_OK)
        gpuimg_host_volume_free(volume);
    return status;
}

/* CUBE has no signature, so its reader explains what is wrong with any other text. */
static gpuimg_status read_any(gpuimg_reader *reader, gpuimg_host_volume *volume,
                              gpuimg_error *error)
{
    GI_TRY(gi_reader_unzip(reader, error));
    gi_volume_reader *read = gi_volume_recognise(&reader->source);
    if (!read)
        GI_TRY(gi_refuse_unsupported(&reader->source, error));
    return (read ? read : gi_cube_read)(reader, volume, error);
}

/* Closes the reader. */
static gpuimg_status read_file(gpuimg_reader *reader, const char *path, gpuimg_host_volume *volume,
                               gpuimg_error *error)
{
    begin(volume);
    reader->params.keep_f64 = false;
    reader->path = path;
    gpuimg_status status = read_any(reader, volume, error);
    status = gi_reader_status(reader, status, error);
    gpuimg_reader_close(reader);
    return finish(status, volume, error);
}

gpuimg_status gpuimg_read_volume(const char *path, const gpuimg_read_params *params,
                                 gpuimg_host_volume *volume, gpuimg_error *error)
{
    struct stat file;
    if (stat(path, &file) == 0 && S_ISDIR(file.st_mode)) {
        begin(volume);
        return finish(gi_stack_read_folder(path, params, volume, error), volume, error);
    }
    *volume = (gpuimg_host_volume){0};
    gpuimg_reader *reader = NULL;
    GI_TRY(gi_reader_open_any(path, params, &reader, error));
    return read_file(reader, path, volume, error);
}

gpuimg_status gpuimg_read_volume_fd(int fd, const gpuimg_read_params *params,
                                    gpuimg_host_volume *volume, gpuimg_error *error)
{
    *volume = (gpuimg_host_volume){0};
    gpuimg_reader *reader = NULL;
    GI_TRY(gi_reader_open_any_fd(fd, params, &reader, error));
    return read_file(reader, NULL, volume, error);
}

gpuimg_status gpuimg_read_stack(const char *const *paths, size_t count,
                                const gpuimg_read_params *params, gpuimg_host_volume *volume,
                                gpuimg_error *error)
{
    begin(volume);
    return finish(gi_stack_read_files(paths, count, params, volume, error), volume, error);
}
