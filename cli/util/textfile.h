/*
 * Files of lines. A stream gets each line at once. A regular file changes only when lines are
 * published, and never ends within a line.
 */
#ifndef CLI_UTIL_TEXTFILE_H
#define CLI_UTIL_TEXTFILE_H

#include <gpuimg/status.h>

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

struct text_file {
    FILE *stream; /* NULL while closed */
    char *target; /* the file that the lines will replace; NULL for a stream */

    char *temporary; /* a name beside the target */
    int draft;       /* the descriptor of `stream` */
    int fd;          /* of the new target, or -1 until it has replaced the old one */
    off_t confirmed; /* bytes that are ready to be published */
    off_t published; /* bytes that have been */
};

gpuimg_status text_file_open(struct text_file *file, const char *path, gpuimg_error *error);

/* Call it after each line. */
gpuimg_status text_file_flush(struct text_file *file, gpuimg_error *error);

/* Says that the lines so far are true, whatever happens later. */
void text_file_confirm(struct text_file *file);

/*
 * Brings the target up to the confirmed lines; the first time, it replaces the old file. Safe in a
 * signal handler. Returns false and sets errno if it fails, and may then be called again.
 */
bool text_file_publish(struct text_file *file);

/* Publishes all lines, and closes a regular file. */
gpuimg_status text_file_commit(struct text_file *file, gpuimg_error *error);

/* Discards whatever was not published. */
void text_file_close(struct text_file *file);

#endif
