/* The C library's functions that need memory. */
#include "inject.h"

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static bool runs_out(const char *call)
{
    const bool strikes = fault_strikes(FAULT_MEMORY, call);
    if (strikes)
        errno = ENOMEM;
    return strikes;
}

#define CALL_OR(failure, name, ...) (runs_out(#name) ? (failure) : __real_##name(__VA_ARGS__))

WRAP(void *, malloc, size_t size)
{
    return CALL_OR(NULL, malloc, size);
}

WRAP(void *, calloc, size_t count, size_t size)
{
    return CALL_OR(NULL, calloc, count, size);
}

WRAP(void *, realloc, void *items, size_t size)
{
    return CALL_OR(NULL, realloc, items, size);
}

WRAP(void *, reallocarray, void *items, size_t count, size_t size)
{
    return CALL_OR(NULL, reallocarray, items, count, size);
}

WRAP(void *, aligned_alloc, size_t alignment, size_t size)
{
    return CALL_OR(NULL, aligned_alloc, alignment, size);
}

WRAP(void *, mmap64, void *address, size_t size, int access, int flags, int fd, off64_t offset)
{
    return CALL_OR(MAP_FAILED, mmap64, address, size, access, flags, fd, offset);
}

WRAP(int, memfd_create, const char *name, unsigned flags)
{
    return CALL_OR(-1, memfd_create, name, flags);
}

WRAP(char *, strdup, const char *text)
{
    return CALL_OR(NULL, strdup, text);
}

WRAP(char *, strndup, const char *text, size_t length)
{
    return CALL_OR(NULL, strndup, text, length);
}

WRAP(int, vasprintf, char **text, const char *format, va_list arguments)
{
    return CALL_OR(-1, vasprintf, text, format, arguments);
}

WRAP(int, asprintf, char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = __wrap_vasprintf(text, format, arguments);
    va_end(arguments);
    return length;
}

WRAP(FILE *, open_memstream, char **text, size_t *size)
{
    return CALL_OR(NULL, open_memstream, text, size);
}

/* As in the GNU C library before 2.37, this sets neither of the stream's flags. */
WRAP(ssize_t, getdelim, char **line, size_t *capacity, int end, FILE *stream)
{
    return CALL_OR(-1, getdelim, line, capacity, end, stream);
}

/* What an optimised getline calls. */
WRAP(ssize_t, __getdelim, char **line, size_t *capacity, int end, FILE *stream)
{
    return __wrap_getdelim(line, capacity, end, stream);
}

WRAP(int, scandir64, const char *path, struct dirent64 ***entries,
     int (*keep)(const struct dirent64 *),
     int (*compare)(const struct dirent64 **, const struct dirent64 **))
{
    return CALL_OR(-1, scandir64, path, entries, keep, compare);
}

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes,
     void *(*work)(void *), void *user)
{
    return CALL_OR(EAGAIN, pthread_create, thread, attributes, work, user);
}
