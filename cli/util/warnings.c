#include "util/warnings.h"

#include "util/failure.h"

#include <stdlib.h>
#include <string.h>

/* An endless stream could otherwise bring a new warning with each frame. */
enum {
    MAX_WARNINGS = 32,
};

bool warnings_next(const char **rest, char message[WARNING_SIZE])
{
    if (!*rest || !**rest)
        return false;
    const size_t length = strcspn(*rest, "\n");
    snprintf(message, WARNING_SIZE, "%.*s", (int)length, *rest);
    *rest += length + ((*rest)[length] != '\0');
    return true;
}

bool warnings_add(char **warnings, const char *message)
{
    size_t count = 0;
    char known[WARNING_SIZE];
    for (const char *rest = *warnings; warnings_next(&rest, known);)
        if (equal(known, message) || ++count == MAX_WARNINGS)
            return false;
    char *longer = new_text("%s%s\n", *warnings ? *warnings : "", message);
    free(*warnings);
    *warnings = longer;
    return true;
}

void warnings_merge(char **warnings, const char *name, const char *others)
{
    char message[WARNING_SIZE];
    while (warnings_next(&others, message)) {
        char *line = new_text("%.400s%s%s", name ? name : "", name ? ": " : "", message);
        for (char *end = line; (end = strchr(end, '\n'));)
            *end = ' ';
        warnings_add(warnings, line);
        free(line);
    }
}

static void add_from_library(void *warnings, const char *message)
{
    char line[WARNING_SIZE];
    snprintf(line, sizeof line, "%s", message);
    spell_flags(line);
    warnings_add(warnings, line);
}

gpuimg_warning_handler warnings_handler(char **warnings)
{
    return (gpuimg_warning_handler){add_from_library, (void *)warnings};
}
