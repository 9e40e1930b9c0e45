#include "io/output.h"

#include "base/size.h"
#include "base/status.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_LINKS = 40,
    MAX_NAMES = 100,
    LARGEST_WRITE = 1 << 30,
};

gpuimg_status gi_write_failed(int number, gpuimg_error *error)
{
    const char *remedy = "";
    if (number == ENOSPC || number == EDQUOT)
        remedy = "; free some space or write elsewhere";
    else if (number == ENOENT)
        remedy = "; create its folder first";
    return GI_FAIL(error, GPUIMG_ERROR_INPUT, "cannot write: %s%s", strerror(number), remedy);
}

gpuimg_status gi_write_all(int fd, const void *bytes, size_t count, gpuimg_error *error)
{
    for (const char *next = bytes; count > 0;) {
        const ssize_t written = write(fd, next, gi_min(count, LARGEST_WRITE));
        if (written > 0) {
            next += written;
            count -= (size_t)written;
        } else if (written == 0) {
            return gi_write_failed(ENOSPC, error);
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return gi_write_failed(errno, error);
        }
    }
    return GPUIMG_OK;
}

/* The path of `name` in the folder that holds `path`, to be freed. */
static char *beside(const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');
    const int folder_length = slash && name[0] != '/' ? (int)(slash + 1 - path) : 0;
    char *joined = NULL;
    return asprintf(&joined, "%.*s%s", folder_length, path, name) < 0 ? NULL : joined;
}

/* /dev/stdout and its like end in a link under /proc, which stands for a file already open. */
static bool is_descriptor_link(const struct stat *link)
{
    struct stat proc;
    return lstat("/proc/self", &proc) == 0 && proc.st_dev == link->st_dev;
}

/*
 * Follows symbolic links, even to a file that is not there yet, so that the rename replaces the
 * file and not the link. Leaves no target if the path stands for an open descriptor.
 */
static gpuimg_status find_target(gi_output *output, const char *path, gpuimg_error *error)
{
    output->target = strdup(path);
    for (int hop = 0; output->target; hop++) {
        struct stat link;
        if (lstat(output->target, &link) != 0 || !S_ISLNK(link.st_mode))
            return GPUIMG_OK;
        if (is_descriptor_link(&link)) {
            free(output->target);
            output->target = NULL;
            return GPUIMG_OK;
        }
        char name[PATH_MAX] = {0};
        if (hop == MAX_LINKS || readlink(output->target, name, sizeof name - 1) < 0)
            return gi_write_failed(hop == MAX_LINKS ? ELOOP : errno, error);
        char *next = beside(output->target, name);
        free(output->target);
        output->target = next;
    }
    return GI_NO_MEMORY(error);
}

static bool create_file(gi_output *output, const char *path, mode_t mode)
{
    output->fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    return output->fd >= 0;
}

static bool link_file(const gi_output *output, const char *path)
{
    char descriptor[32];
    snprintf(descriptor, sizeof descriptor, "/proc/self/fd/%d", output->fd);
    return linkat(AT_FDCWD, descriptor, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

/* Gives the unfinished file a fresh name beside the target, creating it unless it is open. */
static gpuimg_status name_temporary(gi_output *output, mode_t mode, gpuimg_error *error)
{
    int failure = EEXIST;
    for (int attempt = 0; attempt < MAX_NAMES && failure == EEXIST; attempt++) {
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        char name[64];
        snprintf(name, sizeof name, ".gpuimg-%ld-%ld.tmp", (long)getpid(), now.tv_nsec + attempt);
        char *path = beside(output->target, name);
        if (!path)
            return GI_NO_MEMORY(error);
        if (output->fd >= 0 ? link_file(output, path) : create_file(output, path, mode)) {
            output->temporary = path;
            return GPUIMG_OK;
        }
        failure = errno;
        free(path);
    }
    return gi_write_failed(failure, error);
}

/* A file without a name leaves nothing behind, however the process ends. Returns -1 if none. */
static int create_nameless(const char *target, mode_t mode)
{
    int fd = -1;
#ifdef O_TMPFILE
    char *folder = beside(target, ".");
    if (folder && access("/proc/self/fd", X_OK) == 0)
        fd = open(folder, O_RDWR | O_TMPFILE | O_CLOEXEC, mode);
    free(folder);
#else
    (void)target, (void)mode;
#endif
    return fd;
}

/* Best effort: only root may give a file away, and some file systems have no permissions. */
static void inherit_access(int fd, const struct stat *old)
{
    mode_t mode = old->st_mode & (S_IRWXU | S_IRWXG | S_IRWXO);
    const bool same_group =
        fchown(fd, old->st_uid, old->st_gid) == 0 || fchown(fd, (uid_t)-1, old->st_gid) == 0;
    /* What was granted to one group must not pass to another, beyond what everyone had. */
    if (!same_group)
        mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3;
    fchmod(fd, mode);
}

/* A rename ignores the old file's permissions, but the user who set them would not expect that. */
static bool is_read_only(const char *path, const struct stat *file)
{
    return !(file->st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) || access(path, W_OK) != 0;
}

static gpuimg_status open_stream(gi_output *output, const char *path, int flags,
                                 gpuimg_error *error)
{
    output->fd = open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC | flags);
    return output->fd >= 0 ? GPUIMG_OK : gi_write_failed(errno, error);
}

static gpuimg_status open_output(gi_output *output, const char *path, bool nameless,
                                 gpuimg_error *error)
{
    *output = (gi_output){.fd = -1, .owns_fd = true};
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (!exists && errno != ENOENT)
        return gi_write_failed(errno, error);
    if (exists && !S_ISREG(old.st_mode))
        return open_stream(output, path, 0, error);

    GI_TRY(find_target(output, path, error));
    if (!output->target)
        return open_stream(output, path, O_APPEND, error);
    if (exists && is_read_only(path, &old))
        return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                       "the file is read-only; make it writable or choose another name");

    /* The kernel applies the umask to a new file, which a library cannot safely ask for. */
    const mode_t mode = exists ? 0600 : 0666;
    if (nameless)
        output->fd = create_nameless(output->target, mode);
    if (output->fd < 0)
        GI_TRY(name_temporary(output, mode, error));
    if (exists)
        inherit_access(output->fd, &old);
    return GPUIMG_OK;
}

gpuimg_status gi_output_open(gi_output *output, const char *path, gpuimg_error *error)
{
    return open_output(output, path, true, error);
}

gpuimg_status gi_output_open_named(gi_output *output, const char *path, gpuimg_error *error)
{
    return open_output(output, path, false, error);
}

/*
 * A link cannot replace a file, so that takes a temporary name and a rename. A new file gets its
 * own name at once, and then a process that is killed leaves no other behind.
 */
static gpuimg_status name_finished(gi_output *output, gpuimg_error *error)
{
    if (!link_file(output, output->target))
        return errno == EEXIST ? name_temporary(output, 0, error) : gi_write_failed(errno, error);
    /* The file is still removed if closing it fails. */
    output->temporary = output->target;
    output->target = NULL;
    return GPUIMG_OK;
}

gpuimg_status gi_output_commit(gi_output *output, gpuimg_error *error)
{
    if (!output->owns_fd)
        return GPUIMG_OK;
    if (output->target && !output->temporary)
        GI_TRY(name_finished(output, error));

    /* A network file system reports a full disk only now. */
    output->owns_fd = false;
    if (close(output->fd) != 0 && errno != EINTR)
        return gi_write_failed(errno, error);
    if (output->target && rename(output->temporary, output->target) != 0)
        return gi_write_failed(errno, error);
    free(output->temporary);
    output->temporary = NULL;
    return GPUIMG_OK;
}

void gi_output_close(gi_output *output)
{
    if (output->owns_fd && output->fd >= 0)
        close(output->fd);
    if (output->temporary)
        unlink(output->temporary);
    free(output->temporary);
    free(output->target);
    *output = (gi_output){.fd = -1};
}

gpuimg_status gi_scratch_open(int *fd, gpuimg_error *error)
{
    const char *folder = getenv("TMPDIR");
    if (!folder || !*folder)
        folder = "/tmp";
    char *path = NULL;
    if (asprintf(&path, "%s/gpuimg-XXXXXX", folder) < 0)
        return GI_NO_MEMORY(error);
    *fd = mkostemp(path, O_CLOEXEC);
    const int failure = errno;
    if (*fd >= 0)
        unlink(path);
    free(path);
    if (*fd < 0)
        return GI_FAIL(error, GPUIMG_ERROR_INPUT,
                       "cannot make a temporary file in %s: %s; set TMPDIR to another folder",
                       folder, strerror(failure));
    return GPUIMG_OK;
}

gpuimg_status gi_copy_source(gi_source *source, int fd, gpuimg_error *error)
{
    for (const uint8_t *bytes; (bytes = gi_source_peek(source, 1));) {
        const size_t size = gi_source_buffered(source);
        GI_TRY(gi_write_all(fd, bytes, size, error));
        gi_source_consume(source, size);
    }
    if (source->failure)
        return GI_FAIL(error, GPUIMG_ERROR_INPUT, "cannot read: %s", strerror(source->failure));
    return GPUIMG_OK;
}

gpuimg_status gi_copy_file(int from, int to, gpuimg_error *error)
{
    gi_source source = {.fd = from};
    lseek(from, 0, SEEK_SET);
    const gpuimg_status status = gi_copy_source(&source, to, error);
    gi_source_release(&source);
    return status;
}
