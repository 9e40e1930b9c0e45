/* The public functions that read volumes: they recognise the format, and check the result. */
#include "io/gzip.h"
#include "io/unsupported.h"
#include "io/volume/hyperstack.h"
#include "io/volume/volume.h"

#include <sys/stat.h>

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
static gpuimg_status read_file(gpuimg_reader *reader, gpuimg_host_volume *volume,
                               gpuimg_error *error)
{
    begin(volume);
    reader->params.keep_f64 = false;
    const gpuimg_status status = gi_reader_status(reader, read_any(reader, volume, error), error);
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
    return read_file(reader, volume, error);
}

gpuimg_status gpuimg_read_volume_fd(int fd, const gpuimg_read_params *params,
                                    gpuimg_host_volume *volume, gpuimg_error *error)
{
    *volume = (gpuimg_host_volume){0};
    gpuimg_reader *reader = NULL;
    GI_TRY(gi_reader_open_any_fd(fd, params, &reader, error));
    return read_file(reader, volume, error);
}

gpuimg_status gpuimg_read_stack(const char *const *paths, size_t count,
                                const gpuimg_read_params *params, gpuimg_host_volume *volume,
                                gpuimg_error *error)
{
    begin(volume);
    return finish(gi_stack_read_files(paths, count, params, volume, error), volume, error);
}

char *gpuimg_volume_data_file(const char *path)
{
    struct stat file;
    gpuimg_reader *reader = NULL;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) ||
        gi_reader_open_any(path, NULL, &reader, NULL) != GPUIMG_OK)
        return NULL;
    char *found = NULL;
    if (gi_reader_unzip(reader, NULL) == GPUIMG_OK)
        found =
            gi_is_nrrd(&reader->source) ? gi_nrrd_data_file(reader) : gi_nifti_data_file(reader);
    gpuimg_reader_close(reader);
    return found;
}

/* Looking for a volume's header in a stream of small images could wait for the next of them. */
gpuimg_status gi_reader_find_volumes(gpuimg_reader *reader, gpuimg_error *error)
{
    const gpuimg_read_mode mode = reader->params.mode;
    const bool takes_all = mode == GPUIMG_READ_VOLUMES;
    if (mode == GPUIMG_READ_IMAGES || (!takes_all && gi_codec_recognise(&reader->source)))
        return GPUIMG_OK;
    GI_TRY(gi_reader_unzip(reader, error));
    gi_volume_reader *read = gi_volume_recognise(&reader->source);
    if (!takes_all && (read == gi_stack_read || read == gi_npy_read_volume))
        return GI_BAD_FILE(error, "the file is compressed; pipe it through zcat");
    if (!read && takes_all)
        GI_TRY(gi_reader_status(reader, gi_refuse_unsupported(&reader->source, error), error));
    reader->read_volume = read == gi_stack_read ? gi_hyperstack_read
                          : read || !takes_all  ? read
                                                : gi_cube_read;
    reader->params.keep_f64 &= !reader->read_volume;
    return GPUIMG_OK;
}

bool gpuimg_reader_has_volumes(const gpuimg_reader *reader)
{
    return reader->read_volume != NULL;
}

static gpuimg_status read_next(gpuimg_reader *reader, gpuimg_host_volume *volume,
                               gpuimg_error *error)
{
    const bool has_pages = reader->read_volume == gi_hyperstack_read;
    if (!reader->read_volume)
        return GI_FAIL(error, GPUIMG_ERROR_USAGE, "the file is read as images, not as volumes");
    if (reader->volumes == SIZE_MAX || (reader->volumes > 0 && !has_pages && !reader->times))
        return GPUIMG_OK;
    if (reader->params.has_channel && reader->params.channel > 0 && !has_pages)
        return GI_BAD_FILE(error, "its format has no channels; choose a data set with `dataset`");
    return gi_reader_status(reader, reader->read_volume(reader, volume, error), error);
}

gpuimg_status gpuimg_reader_next_volume(gpuimg_reader *reader, gpuimg_host_volume *volume,
                                        gpuimg_error *error)
{
    begin(volume);
    const gpuimg_status status = finish(read_next(reader, volume, error), volume, error);
    reader->volumes = volume->samples.data ? reader->volumes + 1 : SIZE_MAX;
    return status;
}
