/* Reporting failures and warnings from inside the library. */
#ifndef GI_BASE_STATUS_H
#define GI_BASE_STATUS_H

#include <gpuimg/status.h>

#include <stddef.h>

#define GI_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

GI_PRINTF(3) void gi_describe(gpuimg_error *error, gpuimg_status status, const char *format, ...);

/* Describes a failure and yields its status. A macro, so that analysers see which status. */
#define GI_FAIL(error, status, ...) (gi_describe(error, status, __VA_ARGS__), (status))

#define GI_NO_MEMORY(error) GI_FAIL(error, GPUIMG_ERROR_INPUT, "out of memory")

/* Gives the handler a warning: the cause, then the remedy. `handler` may be NULL. */
GI_PRINTF(2) void gi_warn(const gpuimg_warning_handler *handler, const char *format, ...);

/* Returns from the calling function if `call` fails. */
#define GI_TRY(call)                           \
    do {                                       \
        const gpuimg_status gi_tried = (call); \
        if (gi_tried != GPUIMG_OK)             \
            return gi_tried;                   \
    } while (0)

/*
 * Copies a caller's parameter struct, which may be NULL or of an older or newer size, into one of
 * ours. Members that the caller does not know are zero.
 */
void gi_params_copy(void *ours, size_t size, const void *theirs);

#endif
