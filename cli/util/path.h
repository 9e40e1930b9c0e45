/* Functions on file paths. "-" stands for a standard stream. */
#ifndef CLI_UTIL_PATH_H
#define CLI_UTIL_PATH_H

#include <gpuimg/status.h>

#include <stdbool.h>

/* These two know the streams by their names under /dev as well. */
bool path_is_stdin(const char *path);
bool path_is_stdout(const char *path);

/* What to call the file in a message. */
const char *path_input_label(const char *path);
const char *path_output_label(const char *path);

/* What follows the last slash. */
const char *path_name(const char *path);

/* The name's last dot and what follows it; its end if it has none. */
const char *path_suffix(const char *path);

bool path_is_regular(const char *path);
bool path_is_folder(const char *path);

/* Whether an output is written as it comes: an open descriptor, a FIFO or a device. */
bool path_is_stream(const char *path);

bool path_is_terminal(const char *path);

/* A new string, the same for every spelling of a path, whether or not its file exists yet. */
char *path_resolve(const char *path);

/* Refuses a file whose folder is missing or unwritable. `may_create`: a missing one will be made.
 */
gpuimg_status path_check_folder(const char *path, bool may_create, gpuimg_error *error);

/* Creates the folders that lead to a file. */
gpuimg_status path_make_folders(const char *path, gpuimg_error *error);

#endif
