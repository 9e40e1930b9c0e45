#include "io/deferred.h"

#include "base/size.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void gi_defer_warning(gi_deferred_warnings *deferred, const char *format, ...)
{
    if (deferred->count == GI_COUNT(deferred->messages))
        return;
    char *message = deferred->messages[deferred->count];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof *deferred->messages, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < deferred->count; i++)
        if (strcmp(deferred->messages[i], message) == 0)
            return;
    deferred->count++;
}

void gi_emit_deferred(const gi_deferred_warnings *deferred, const gpuimg_warning_handler *handler)
{
    for (size_t i = 0; i < deferred->count; i++)
        gi_warn(handler, "%s", deferred->messages[i]);
}
