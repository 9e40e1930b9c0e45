/* An output file that is replaced atomically, or a stream that is written directly. */
#ifndef GI_IO_OUTPUT_H
#define GI_IO_OUTPUT_H

#include "io/source.h"

#include <gpuimg/status.h>

#include <stdbool.h>
#include <stddef.h>

typedef struct gi_output {
    int fd;
    bool owns_fd;
    char *target;    /* what a commit replaces; NULL for a stream. If set, `fd` can seek and read */
    char *temporary; /* the unfinished file's name, while it has one */
} gi_output;

/* Needs gi_output_close even if it fails. */
gpuimg_status gi_output_open(gi_output *output, const char *path, gpuimg_error *error);

/* The same with a temporary file that has a name, as on file systems without O_TMPFILE. */
gpuimg_status gi_output_open_named(gi_output *output, const char *path, gpuimg_error *error);

gpuimg_status gi_output_commit(gi_output *output, gpuimg_error *error);

/* Discards what was not committed. */
void gi_output_close(gi_output *output);

gpuimg_status gi_write_all(int fd, const void *bytes, size_t count, gpuimg_error *error);

/* Describes the errno of a failed write. */
gpuimg_status gi_write_failed(int number, gpuimg_error *error);

/* Makes a file without a name in $TMPDIR, for a format that must seek where a stream cannot. */
gpuimg_status gi_scratch_open(int *fd, gpuimg_error *error);

/* These copy to a descriptor the rest of a source, and all of a file that can seek. */
gpuimg_status gi_copy_source(gi_source *source, int fd, gpuimg_error *error);
gpuimg_status gi_copy_file(int from, int to, gpuimg_error *error);

#endif
