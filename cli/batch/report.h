/* Reports each image: a line for --report, and another for --verbose. */
#ifndef CLI_BATCH_REPORT_H
#define CLI_BATCH_REPORT_H

#include "util/textfile.h"

#include <stdbool.h>

struct entry {
    const char *input; /* NULL for a generator */
    size_t frame;
    const char *output;
    const char *device; /* its name; NULL if none is open */
    bool is_skipped;
    bool is_empty;               /* its result says that there is nothing */
    const gpuimg_error *failure; /* NULL if all went well */
    size_t width, height;        /* 0 if no image was read */
    double read_ms, compute_ms, write_ms;
    char *figures;  /* JSON members, or NULL */
    char *warnings; /* see warnings.h */
};

struct report {
    const char *path; /* NULL if none was asked for */
    struct text_file file;
};

gpuimg_status report_open(struct report *report, const char *path, gpuimg_error *error);

/* A failure to write shows in report_commit. */
void report_add(struct report *report, const struct entry *entry);

gpuimg_status report_commit(struct report *report, gpuimg_error *error);

#endif
