#include "base/status.h"

#include "base/size.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *gpuimg_version(void)
{
    return GPUIMG_VERSION;
}

/* Messages quote files, options and drivers, and must stay one harmless line. */
static void blank_control_characters(char *message)
{
    for (char *c = message; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f')
            *c = ' ';
}

void gi_describe(gpuimg_error *error, gpuimg_status status, const char *format, ...)
{
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
    blank_control_characters(error->message);
}

void gi_warn(const gpuimg_warning_handler *handler, const char *format, ...)
{
    if (!handler || !handler->warn)
        return;
    char message[sizeof(gpuimg_error){0}.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    blank_control_characters(message);
    handler->warn(handler->user, message);
}

void gi_params_copy(void *ours, size_t size, const void *theirs)
{
    memset(ours, 0, size);
    if (theirs)
        memcpy(ours, theirs, gi_min(size, *(const size_t *)theirs));
}
