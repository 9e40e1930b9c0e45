/*
 * The GNU extensions that gpuimg uses and macOS lacks. On that system, the build includes this
 * header before every source file.
 */
#ifndef GI_BASE_DARWIN_H
#define GI_BASE_DARWIN_H

#include <crt_externs.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#define M_El 2.718281828459045235360287471352662498L
#define M_PIl 3.141592653589793238462643383279502884L
#define CLOCK_REALTIME_COARSE CLOCK_REALTIME
#define st_mtim st_mtimespec
#define environ (*_NSGetEnviron())

/* Newer releases declare some of these functions, so each has a name of its own. */
#define mempcpy gi_mempcpy
#define memrchr gi_memrchr
#define reallocarray gi_reallocarray

static inline void *gi_mempcpy(void *to, const void *from, size_t size)
{
    return (char *)memcpy(to, from, size) + size;
}

static inline void *gi_memrchr(const void *bytes, int byte, size_t size)
{
    while (size-- > 0)
        if (((const unsigned char *)bytes)[size] == (unsigned char)byte)
            return (unsigned char *)bytes + size;
    return NULL;
}

static inline void *gi_reallocarray(void *items, size_t count, size_t item_size)
{
    if (item_size && count > SIZE_MAX / item_size) {
        errno = ENOMEM;
        return NULL;
    }
    return realloc(items, count * item_size);
}

#endif
