/* The C library's functions that can find the disk full. */
#include "inject.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_full(const char *call)
{
    const bool strikes = fault_strikes(FAULT_DISK, call);
    if (strikes)
        errno = ENOSPC;
    return strikes;
}

/* Standard error stays sound, since the message must get out. */
static bool is_output(int fd)
{
    return fd >= 0 && fd != STDERR_FILENO && (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

#define CALL_OR(failure, can_fail, name, ...) \
    ((can_fail) && is_full(#name) ? (failure) : __real_##name(__VA_ARGS__))

WRAP(int, open64, const char *path, int flags, ...)
{
    const bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    va_list arguments;
    va_start(arguments, flags);
    const mode_t mode = creates ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return CALL_OR(-1, creates, open64, path, flags, mode);
}

WRAP(int, mkstemp64, char *path)
{
    return CALL_OR(-1, true, mkstemp64, path);
}

WRAP(int, mkostemp64, char *path, int flags)
{
    return CALL_OR(-1, true, mkostemp64, path, flags);
}

WRAP(int, mkdir, const char *path, mode_t mode)
{
    return CALL_OR(-1, access(path, F_OK) != 0, mkdir, path, mode);
}

WRAP(ssize_t, write, int fd, const void *bytes, size_t count)
{
    return CALL_OR(-1, is_output(fd), write, fd, bytes, count);
}

WRAP(ssize_t, pwrite64, int fd, const void *bytes, size_t count, off64_t offset)
{
    return CALL_OR(-1, true, pwrite64, fd, bytes, count, offset);
}

WRAP(int, ftruncate64, int fd, off64_t size)
{
    return CALL_OR(-1, true, ftruncate64, fd, size);
}

WRAP(int, linkat, int old_folder, const char *old, int folder, const char *path, int flags)
{
    return CALL_OR(-1, true, linkat, old_folder, old, folder, path, flags);
}

WRAP(int, rename, const char *old, const char *path)
{
    return CALL_OR(-1, true, rename, old, path);
}

/* A file whose closing fails is closed all the same, and has lost what was written to it. */
WRAP(int, close, int fd)
{
    struct stat file;
    const bool fails = is_output(fd) && fstat(fd, &file) == 0 && file.st_nlink > 0 &&
                       S_ISREG(file.st_mode) && is_full("close") && __real_ftruncate64(fd, 0) == 0;
    const int result = __real_close(fd);
    return fails ? -1 : result;
}

WRAP(FILE *, fopen64, const char *path, const char *mode)
{
    return CALL_OR(NULL, mode[0] != 'r', fopen64, path, mode);
}

WRAP(int, fflush, FILE *stream)
{
    if (__fpending(stream) == 0 || !is_output(fileno(stream)) || !is_full("fflush"))
        return __real_fflush(stream);
    __fpurge(stream);
    return EOF;
}

/* A stream with no descriptor is one in memory, and lacks that instead. */
WRAP(int, fclose, FILE *stream)
{
    const bool fails =
        fileno(stream) < 0 ? fault_strikes(FAULT_MEMORY, "fclose") : __wrap_fflush(stream) != 0;
    const int result = __real_fclose(stream);
    return fails ? EOF : result;
}
