#include "util/failure.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void describe(gpuimg_error *error, gpuimg_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
}

void describe_errno(gpuimg_error *error, const char *action)
{
    describe(error, GPUIMG_ERROR_INPUT, "cannot %s: %s", action, strerror(errno));
}

void spell_flags(char *message)
{
    for (char *c = message; (c = strchr(c, '`')); c++) {
        const size_t length = strspn(c + 1, "abcdefghijklmnopqrstuvwxyz-");
        if ((c == message || c[-1] == ' ') && length > 0 && c[length + 1] == '`') {
            memmove(c + 2, c + 1, length);
            c[0] = c[1] = '-';
        }
    }
}

gpuimg_status from_library(gpuimg_status status, gpuimg_error *error)
{
    if (status != GPUIMG_OK)
        spell_flags(error->message);
    return status;
}

gpuimg_status prefix_error(const char *name, gpuimg_status status, gpuimg_error *error)
{
    if (from_library(status, error) == GPUIMG_OK)
        return status;

    /* A very long name loses its beginning, so that the cause still fits. */
    const size_t capacity = sizeof error->message / 2;
    const size_t cut = strlen(name) > capacity ? strlen(name) - capacity : 0;
    const gpuimg_error cause = *error;
    describe(error, status, "%s%s: %s", cut ? "..." : "", name + cut, cause.message);
    return status;
}

gpuimg_status worse_status(gpuimg_status a, gpuimg_status b)
{
    static const int rank[] = {
        [GPUIMG_OK] = 0,          [GPUIMG_ERROR_NO_RESULT] = 1, [GPUIMG_ERROR_INPUT] = 2,
        [GPUIMG_ERROR_USAGE] = 3, [GPUIMG_ERROR_DEVICE] = 4,
    };
    return rank[b] > rank[a] ? b : a;
}
