/* Reads text line by line: the values of a live option, and lists of files. */
#ifndef CLI_UTIL_LINES_H
#define CLI_UTIL_LINES_H

#include "util/support.h"

#include <gpuimg/status.h>

/*
 * The next line of standard input that is not blank, without the space around it; NULL after the
 * last. The caller frees it. A terminal is prompted with the option's name.
 */
gpuimg_status lines_next(const char *option, char **result, gpuimg_error *error);

/* Adds the names in a list to `paths`. Names that end with NUL are taken just as they are. */
gpuimg_status lines_read_names(const char *path, char separator, struct strings *paths,
                               gpuimg_error *error);

#endif
