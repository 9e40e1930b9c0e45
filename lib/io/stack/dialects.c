#include "io/stack/dialects.h"

#include "base/decimal.h"
#include "base/size.h"
#include "base/status.h"
#include "io/bytes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool begins_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

gi_stack_dialect gi_dialect_of(const char *description)
{
    if (begins_with(description, "ImageJ=") || begins_with(description, "SCIFIO="))
        return GI_DIALECT_IMAGEJ;
    if (begins_with(description, "shape=(") ||
        (*description == '{' && strstr(description, "\"shape\":")))
        return GI_DIALECT_SHAPED;
    const char *tag = description + strspn(description, "\xef\xbb\xbf \t\r\n");
    if (*tag == '<' && (strstr(tag, "<OME") || strstr(tag, ":OME")))
        return GI_DIALECT_OME;
    return GI_DIALECT_NONE;
}

static const char *skip_space(const char *text)
{
    while (gi_is_space(*text))
        text++;
    return text;
}

size_t gi_count_in(const char *text, size_t otherwise)
{
    if (!text || !gi_is_digit(*skip_space(text)))
        return otherwise;
    char *end = NULL;
    const unsigned long long count = strtoull(text, &end, 10);
    return *skip_space(end) ? otherwise : count < SIZE_MAX ? (size_t)count : SIZE_MAX;
}

double gi_length_in(const char *text)
{
    double number = 0;
    bool is_whole = false;
    const char *end = text ? gi_scan_double(skip_space(text), &number, &is_whole) : NULL;
    return end && !*skip_space(end) && number > 0 && isfinite(number) ? number : 0;
}

void gi_warn_of_mismatch(const gpuimg_warning_handler *warnings, const char *dialect)
{
    gi_warn(warnings,
            "the %s description does not fit the file's pages, which are taken as a plain "
            "sequence; check that the file is whole",
            dialect);
}

gpuimg_status gi_finish_text(FILE *stream, char **text, gpuimg_error *error)
{
    const bool failed = ferror(stream) != 0;
    if (fclose(stream) == 0 && !failed && *text)
        return GPUIMG_OK;
    free(*text);
    *text = NULL;
    return GI_NO_MEMORY(error);
}
