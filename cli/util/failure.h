/* Builds error messages, which are passed up to the one place that prints them. */
#ifndef CLI_UTIL_FAILURE_H
#define CLI_UTIL_FAILURE_H

#include "util/support.h"

#include <gpuimg/status.h>

PRINTF_LIKE(3) void describe(gpuimg_error *error, gpuimg_status status, const char *format, ...);

/* Describes a failure and yields its status. A macro, so that analysers see which status. */
#define FAIL(error, status, ...) (describe(error, status, __VA_ARGS__), (status))

#define MISUSE(error, ...) FAIL(error, GPUIMG_ERROR_USAGE, __VA_ARGS__)

/* For a call that has just set errno. */
#define SYSTEM_FAILURE(error, action) (describe_errno(error, action), GPUIMG_ERROR_INPUT)
void describe_errno(gpuimg_error *error, const char *action);

/* Returns from the calling function if `call` fails. */
#define TRY(call)                           \
    do {                                    \
        const gpuimg_status tried = (call); \
        if (tried != GPUIMG_OK)             \
            return tried;                   \
    } while (0)

/* The library writes an option as `name`. This respells each as --name, in as many bytes. */
void spell_flags(char *message);

/* Yields the status of a library call, and after a failure, spells the flags in its message. */
gpuimg_status from_library(gpuimg_status status, gpuimg_error *error);

/* The same, and puts the name of the file at fault before the message. */
gpuimg_status prefix_error(const char *name, gpuimg_status status, gpuimg_error *error);

/* The status that a batch keeps when it has met both. */
gpuimg_status worse_status(gpuimg_status a, gpuimg_status b);

#endif
