/* Statuses, errors, warnings, the library's version, and the macros that all headers use. */
#ifndef GPUIMG_STATUS_H
#define GPUIMG_STATUS_H

#include <stddef.h>

#ifdef __cplusplus
#define GPUIMG_API extern "C" __attribute__((visibility("default")))
#else
#define GPUIMG_API __attribute__((visibility("default")))
#endif

/*
 * A pointer to a parameter struct with its size and the given members. It is valid to the end of
 * the block in C, and of the statement in C++, where members must be in their declared order.
 */
#ifdef __cplusplus
#pragma GCC system_header /* members that are left out are meant to be */
extern "C++" template <typename T> inline T *gpuimg_address_of(T &&temporary)
{
    return &temporary;
}
#define GPUIMG_PARAMS(type, ...) gpuimg_address_of(type{.size = sizeof(type), __VA_ARGS__})
#else
#define GPUIMG_PARAMS(type, ...) (&(type){.size = sizeof(type), __VA_ARGS__})
#endif

/*
 * Occupies the padding at the end of a struct, where a caller may leave garbage. A member that is
 * added after it begins past the old size, and so is known to be missing from an older caller's.
 */
/* clang-format off */
#define GPUIMG_TAIL_PADDING size_t : 0
/* clang-format on */

/* The values are the exit statuses of gpuimg(1). */
typedef enum gpuimg_status {
    GPUIMG_OK = 0,
    GPUIMG_ERROR_INPUT = 1,     /* bad data, failed I/O or no host memory */
    GPUIMG_ERROR_USAGE = 2,     /* a wrong argument or option */
    GPUIMG_ERROR_DEVICE = 3,    /* no usable device, or a device failure */
    GPUIMG_ERROR_NO_RESULT = 4, /* valid input for which there is no answer */
} gpuimg_status;

/* Owned by the caller, and written only on failure. Every call accepts NULL in its place. */
typedef struct gpuimg_error {
    gpuimg_status status;
    char message[1024]; /* one line: the cause, then the remedy if there is one */
} gpuimg_error;

/*
 * Receives warnings: a call succeeds, but its result is probably not what the user meant. The
 * message is one line, the cause and then the remedy, and is valid only during the call of `warn`.
 * That call comes on the caller's own thread, and may repeat an earlier message. If `warn` is NULL,
 * warnings are dropped.
 */
typedef struct gpuimg_warning_handler {
    void (*warn)(void *user, const char *message);
    void *user;
} gpuimg_warning_handler;

/* "MAJOR.MINOR.PATCH" */
GPUIMG_API const char *gpuimg_version(void);

#endif
