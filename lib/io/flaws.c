#include "io/flaws.h"

#include "base/size.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void gi_note_flaw(gi_flaws *flaws, const char *format, ...)
{
    if (flaws->count == GI_COUNT(flaws->messages))
        return;
    char *message = flaws->messages[flaws->count];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof *flaws->messages, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < flaws->count; i++)
        if (strcmp(flaws->messages[i], message) == 0)
            return;
    flaws->count++;
}

void gi_warn_of_flaws(const gi_flaws *flaws, const gpuimg_warning_handler *handler)
{
    for (size_t i = 0; i < flaws->count; i++)
        gi_warn(handler, "%s", flaws->messages[i]);
}
