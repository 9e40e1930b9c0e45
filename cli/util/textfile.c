/*
 * Lines gather in a draft that has no name, and are copied from there to the target. A batch may
 * run for hours, and this way no stray file is left behind however it is stopped.
 */
#include "util/textfile.h"

#include "util/failure.h"
#include "util/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char *temporary_name(const char *target)
{
    static atomic_uint count;
    return new_text("%.*s.gpuimg-%ld-%.0f-%u", (int)(path_name(target) - target), target,
                    (long)getpid(), now_ms() * 1e3, count++);
}

static gpuimg_status open_draft(struct text_file *file, const char *path, gpuimg_error *error)
{
    file->target = path_resolve(path);
    file->temporary = temporary_name(file->target);
    file->stream = fopen(file->temporary, "w+xe");
    if (!file->stream)
        return SYSTEM_FAILURE(error, "create it");
    unlink(file->temporary);
    file->draft = fileno(file->stream);
    return GPUIMG_OK;
}

gpuimg_status text_file_open(struct text_file *file, const char *path, gpuimg_error *error)
{
    *file = (struct text_file){.fd = -1};
    if (path_is_folder(path))
        return FAIL(error, GPUIMG_ERROR_INPUT, "is a folder; name a file");
    if (!path_is_stream(path)) {
        const gpuimg_status status = open_draft(file, path, error);
        if (status != GPUIMG_OK)
            text_file_close(file);
        return status;
    }
    file->stream = path_is_stdout(path) ? stdout : fopen(path, "ae");
    return file->stream ? GPUIMG_OK : SYSTEM_FAILURE(error, "open it");
}

gpuimg_status text_file_flush(struct text_file *file, gpuimg_error *error)
{
    if (fflush(file->stream) != 0 || ferror(file->stream))
        return SYSTEM_FAILURE(error, "write");
    return GPUIMG_OK;
}

void text_file_confirm(struct text_file *file)
{
    if (file->target && fflush(file->stream) == 0 && !ferror(file->stream))
        file->confirmed = ftello(file->stream);
}

static bool copy_new_lines(const struct text_file *file, int fd)
{
    for (off_t at = file->published; at < file->confirmed;) {
        char block[BUFSIZ];
        const size_t wanted = min_size(sizeof block, (size_t)(file->confirmed - at));
        const ssize_t size = pread(file->draft, block, wanted, at);
        const ssize_t written = size > 0 ? pwrite(fd, block, (size_t)size, at) : -1;
        if (written <= 0)
            return false;
        at += written;
    }
    return true;
}

/* A network file system reports a full disk only when a descriptor is closed. */
static bool is_stored(int fd)
{
    const int twin = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    return twin >= 0 && close(twin) == 0;
}

/* The new file takes the permissions of the old. */
static bool replace_target(struct text_file *file)
{
    const int fd = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return false;
    struct stat old;
    if (stat(file->target, &old) == 0)
        fchmod(fd, old.st_mode & 0777);
    if (copy_new_lines(file, fd) && is_stored(fd) && rename(file->temporary, file->target) == 0) {
        file->fd = fd;
        return true;
    }
    const int cause = errno;
    close(fd);
    unlink(file->temporary);
    errno = cause;
    return false;
}

/* A failure takes back the part of a line that it has left. */
static bool extend_target(const struct text_file *file)
{
    if (copy_new_lines(file, file->fd))
        return true;
    const int cause = errno;
    if (ftruncate(file->fd, file->published) == 0)
        errno = cause;
    return false;
}

bool text_file_publish(struct text_file *file)
{
    if (file->target && !(file->fd < 0 ? replace_target(file) : extend_target(file)))
        return false;
    file->published = file->confirmed;
    return true;
}

gpuimg_status text_file_commit(struct text_file *file, gpuimg_error *error)
{
    TRY(text_file_flush(file, error));
    if (!file->target)
        return GPUIMG_OK;
    file->confirmed = ftello(file->stream);
    if (!text_file_publish(file))
        return SYSTEM_FAILURE(error, "write");

    /* A file that fails to close has lost an unknown part of its lines. */
    const gpuimg_status status = close(file->fd) == 0 ? GPUIMG_OK : SYSTEM_FAILURE(error, "write");
    if (status != GPUIMG_OK)
        unlink(file->target);
    file->fd = -1;
    text_file_close(file);
    return status;
}

void text_file_close(struct text_file *file)
{
    if (file->stream && file->stream != stdout)
        fclose(file->stream);
    if (file->target && file->fd >= 0)
        close(file->fd);
    free(file->target);
    free(file->temporary);
    *file = (struct text_file){0};
}
