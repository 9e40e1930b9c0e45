#include "io/description.h"

#include "base/size.h"
#include "io/bytes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool begins_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool gi_is_imagej_description(const char *description)
{
    return description && begins_with(description, "ImageJ=");
}

static bool is_ome_description(const char *description)
{
    return description && strstr(description, "openmicroscopy.org") && strstr(description, "OME>");
}

bool gi_is_stack_description(const char *description)
{
    return gi_is_imagej_description(description) || is_ome_description(description);
}

const char *gi_description_value(const char *description, const char *key, size_t *length)
{
    *length = 0;
    const bool is_imagej = gi_is_imagej_description(description);
    if (!is_imagej && !is_ome_description(description))
        return NULL;
    const char *scope = is_imagej ? description : strstr(description, "Pixels ");
    const char *end = scope ? scope + strcspn(scope, is_imagej ? "" : ">") : NULL;
    for (const char *c = scope; c && (c = strstr(c + 1, key)) && c < end;) {
        const char *value = c + strlen(key);
        if (!gi_is_space(c[-1]) || *value++ != '=')
            continue;
        value += !is_imagej && *value;
        *length = strcspn(value, is_imagej ? "\r\n" : "\"'");
        return value;
    }
    return NULL;
}

size_t gi_imagej_images(const char *description)
{
    size_t length = 0;
    const char *value = gi_description_value(description, "images", &length);
    return value ? strtoul(value, NULL, 10) : 0;
}

static const char *ome_type(gpuimg_type type)
{
    switch (type) {
    case GPUIMG_U8:
        return "uint8";
    case GPUIMG_U16:
        return "uint16";
    case GPUIMG_F32:
        return "float";
    case GPUIMG_F64:
        return "double";
    default:
        return "uint32";
    }
}

/* Closes a stream from open_memstream, and returns its text. */
static char *take_text(FILE *stream, char **text)
{
    const bool failed = ferror(stream) != 0;
    if (fclose(stream) == 0 && !failed)
        return *text;
    free(*text);
    return NULL;
}

/* Readers of OME believe the type of each Pixels element over the TIFF's own tags. */
char *gi_description_for_type(const char *description, gpuimg_type type)
{
    if (!is_ome_description(description))
        return strdup(description);
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return NULL;
    static const char key[] = " Type=\"";
    const char *rest = description;
    for (const char *element = rest; (element = strstr(element, "Pixels "));) {
        const size_t length = strcspn(element, ">");
        const char *attribute = memmem(element, length, key, strlen(key));
        if (attribute) {
            const char *value = attribute + strlen(key);
            fprintf(stream, "%.*s%s", (int)(value - rest), rest, ome_type(type));
            rest = value + strcspn(value, "\">");
        }
        element += length;
    }
    fputs(rest, stream);
    return take_text(stream, &text);
}

static bool counts_images(const char *line)
{
    static const char *const keys[] = {"images=", "channels=", "slices=", "frames=", "hyperstack="};
    for (size_t i = 0; i < GI_COUNT(keys); i++)
        if (begins_with(line, keys[i]))
            return true;
    return false;
}

/*
 * Some pages of a stack make a plain series. ImageJ's calibration holds for it; OME's planes are
 * numbered through the whole document, so nothing of that is kept.
 */
char *gi_description_for_pages(const char *description, size_t pages)
{
    if (!gi_is_imagej_description(description))
        return strdup("");
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return NULL;
    for (const char *line = description; *line;) {
        const size_t length = strcspn(line, "\n");
        if (!counts_images(line))
            fprintf(stream, "%.*s\n", (int)length, line);
        if (line == description)
            fprintf(stream, "images=%zu\nslices=%zu\n", pages, pages);
        line += length + (line[length] == '\n');
    }
    return take_text(stream, &text);
}
