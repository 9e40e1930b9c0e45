/* Lists the input files of a command line. */
#ifndef CLI_PLAN_INPUTS_H
#define CLI_PLAN_INPUTS_H

#include "args/request.h"

#include <gpuimg/data.h>

struct input {
    const char *path;      /* NULL for a generator's one run */
    size_t index;          /* among the inputs of all shards */
    bool is_skipped;       /* its outputs exist */
    struct strings slices; /* all the files of a stack; `path` is the first */
};

/* Lists the inputs of all shards. Refuses two users of standard input before it reads any. */
gpuimg_status inputs_gather(const struct request *request, struct input **inputs, size_t *count,
                            gpuimg_error *error);

/* Makes the inputs one: the slices of a volume. */
gpuimg_status inputs_stack(struct input *inputs, size_t *count, gpuimg_error *error);

/* Reads a file, a folder or a stack of files as one volume. */
gpuimg_status input_read_volume(const struct input *input, const gpuimg_read_params *params,
                                gpuimg_data **data, gpuimg_error *error);

#endif
