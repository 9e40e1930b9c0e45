#include "io/tiff/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static tmsize_t on_read(thandle_t handle, void *bytes, tmsize_t size)
{
    gi_tiff_file *file = handle;
    tmsize_t done = 0;
    while (done < size) {
        const ssize_t count = pread(file->fd, (char *)bytes + done, (size_t)(size - done),
                                    (off_t)(file->base + file->position));
        if (count < 0 && errno == EINTR)
            continue;
        if (count <= 0) {
            /* EINVAL is an offset beyond any file. */
            file->hit_end = count == 0 || errno == EINVAL;
            file->failure = file->hit_end ? file->failure : errno;
            break;
        }
        done += count;
        file->position += (uint64_t)count;
    }
    return done;
}

static tmsize_t on_write(thandle_t handle, void *bytes, tmsize_t size)
{
    gi_tiff_file *file = handle;
    tmsize_t done = 0;
    while (done < size) {
        const ssize_t count = pwrite(file->fd, (char *)bytes + done, (size_t)(size - done),
                                     (off_t)(file->base + file->position));
        if (count < 0 && errno == EINTR)
            continue;
        if (count <= 0) {
            file->failure = count < 0 ? errno : ENOSPC;
            break;
        }
        done += count;
        file->position += (uint64_t)count;
    }
    return done;
}

static bool transfer_at(gi_tiff_file *file, TIFFReadWriteProc transfer, uint64_t position,
                        void *bytes, size_t size)
{
    const uint64_t previous = file->position;
    file->position = position;
    const bool is_done = transfer(file, bytes, (tmsize_t)size) == (tmsize_t)size;
    file->position = previous;
    return is_done;
}

bool gi_tiff_read_at(gi_tiff_file *file, uint64_t position, void *bytes, size_t size)
{
    return transfer_at(file, on_read, position, bytes, size);
}

bool gi_tiff_write_at(gi_tiff_file *file, uint64_t position, const void *bytes, size_t size)
{
    return transfer_at(file, on_write, position, (void *)bytes, size);
}

uint64_t gi_tiff_size(const gi_tiff_file *file)
{
    struct stat facts;
    if (fstat(file->fd, &facts) != 0 || (uint64_t)facts.st_size < file->base)
        return 0;
    return (uint64_t)facts.st_size - file->base;
}

static toff_t on_size(thandle_t handle)
{
    return gi_tiff_size(handle);
}

static toff_t on_seek(thandle_t handle, toff_t offset, int origin)
{
    gi_tiff_file *file = handle;
    if (origin == SEEK_CUR)
        offset += file->position;
    else if (origin == SEEK_END)
        offset += gi_tiff_size(file);
    file->position = offset;
    return offset;
}

static int on_close(thandle_t handle)
{
    (void)handle;
    return 0;
}

#if GI_HAVE_TIFF_OPTIONS

__attribute__((format(printf, 4, 0))) static int
on_error(TIFF *tiff, void *handle, const char *module, const char *format, va_list arguments)
{
    (void)tiff, (void)module;
    gi_tiff_file *file = handle;
    if (!*file->message)
        vsnprintf(file->message, sizeof file->message, format, arguments);
    return 1;
}

/* The decoders of JPEG and of fax codes fill in what is damaged, and carry on. */
__attribute__((format(printf, 4, 0))) static int
on_warning(TIFF *tiff, void *handle, const char *module, const char *format, va_list arguments)
{
    (void)tiff;
    gi_tiff_file *file = handle;
    char text[sizeof file->message];
    vsnprintf(text, sizeof text, format, arguments);
    const bool is_fax = module && strncmp(module, "Fax", strlen("Fax")) == 0;
    if (is_fax || strstr(text, "Premature end of JPEG") ||
        (strstr(text, "Corrupt JPEG data") && !strstr(text, "extraneous"))) {
        file->is_corrupt = true;
        memcpy(file->message, text, sizeof text);
    }
    return 1;
}

static TIFF *open_silently(gi_tiff_file *file, const char *mode)
{
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return NULL;
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, file);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, file);
    TIFF *tiff = TIFFClientOpenExt("TIFF", mode, file, on_read, on_write, on_seek, on_close,
                                   on_size, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    return tiff;
}

#else

/* Before 4.5, libtiff's handlers belong to the whole process, and by default they print. */
static TIFF *open_silently(gi_tiff_file *file, const char *mode)
{
    TIFFSetErrorHandler(NULL);
    TIFFSetWarningHandler(NULL);
    return TIFFClientOpen("TIFF", mode, file, on_read, on_write, on_seek, on_close, on_size, NULL,
                          NULL);
}

#endif

bool gi_tiff_open(gi_tiff_file *file, const char *mode)
{
    if (file->tiff)
        TIFFClose(file->tiff);
    file->position = 0;
    file->tiff = open_silently(file, mode);
    return file->tiff != NULL;
}

void gi_tiff_close(gi_tiff_file *file)
{
    if (file->tiff)
        TIFFClose(file->tiff);
    if (file->owns_fd)
        close(file->fd);
    *file = (gi_tiff_file){.fd = -1};
}

gpuimg_status gi_tiff_use_scratch(gi_tiff_file *file, gpuimg_error *error)
{
    GI_TRY(gi_scratch_open(&file->fd, error));
    file->owns_fd = true;
    return GPUIMG_OK;
}

gpuimg_status gi_tiff_read_failed(const gi_tiff_file *file, gpuimg_error *error)
{
    if (file->failure)
        return GI_BAD_FILE(error, "cannot read: %s", strerror(file->failure));
    if (file->hit_end)
        return GI_BAD_FILE(error, "the file is truncated: the TIFF points past its end");
    return GI_BAD_FILE(error, "the TIFF is damaged or not supported: %s",
                       *file->message ? file->message : "invalid data");
}

gpuimg_status gi_tiff_write_failed(const gi_tiff_file *file, gpuimg_error *error)
{
    if (file->failure)
        return gi_write_failed(file->failure, error);
    return GI_FAIL(error, GPUIMG_ERROR_INPUT, "cannot encode the TIFF: %s",
                   *file->message ? file->message : "libtiff failed");
}
