/* Files of lines, written whole or not at all. A stream gets each line at once. */
#ifndef CLI_TEXTFILE_H
#define CLI_TEXTFILE_H

#include <gpuimg/status.h>

#include <stdio.h>

struct text_file {
    FILE *stream; /* NULL while closed */
    char *target; /* the file that the lines will replace; NULL for a stream */
};

gpuimg_status text_file_open(struct text_file *file, const char *path, gpuimg_error *error);

/* Call it after each line. */
gpuimg_status text_file_flush(struct text_file *file, gpuimg_error *error);

gpuimg_status text_file_commit(struct text_file *file, gpuimg_error *error);

/* Discards whatever was not committed. */
void text_file_close(struct text_file *file);

#endif
