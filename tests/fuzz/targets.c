#include "targets.h"

#include "base/size.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The first byte keeps a fuzzer from wandering off into another format. */
static const struct target {
    const char *name;
    const char *first_bytes; /* NULL for any */
    bool (*run)(input given);
} targets[] = {
    {"pnm", "P\xef \n", try_images},   {"png", "\x89", try_png},
    {"jpeg", "\xff", try_images},      {"bmp", "B", try_images},
    {"tiff", "IM", try_tiff},          {"npy", "\x93", try_npy},
    {"cube", " c\n\xef", try_volume},  {"nrrd", "N\xef", try_volume},
    {"mrc", NULL, try_volume},         {"nifti", NULL, try_volume},
    {"vasp", NULL, try_volume},        {"xsf", NULL, try_volume},
    {"opendx", NULL, try_volume},      {"stack", "P\x1f", try_volume},
    {"exif", NULL, try_exif},          {"element", NULL, try_element},
    {"stencil", NULL, try_stencil},    {"expression", NULL, try_expression},
    {"imagej", "IS", try_description}, {"imagej_tags", NULL, try_imagej_tags},
    {"ome", "<", try_description},     {"tifffile", "{s", try_description},
};

void break_promise(const char *promise)
{
    fprintf(stderr, "broken promise: %s\n", promise);
    abort();
}

void require_message(gpuimg_status status, const gpuimg_error *error)
{
    require(error->status == status, "an error has the status that was returned");
    require(*error->message && !strchr(error->message, '\n'), "an error is one line");
}

bool run_target(const char *name, input given)
{
    const struct target *target = targets;
    while (strcmp(target->name, name) != 0)
        require(++target < targets + GI_COUNT(targets), "the target exists");
    if (target->first_bytes && given.size > 0 && !strchr(target->first_bytes, given.bytes[0]))
        return false;
    return target->run(given);
}
