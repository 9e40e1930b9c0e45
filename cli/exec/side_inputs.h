/* Side inputs: the files that options name, loaded once for every device and input. */
#ifndef CLI_EXEC_SIDE_INPUTS_H
#define CLI_EXEC_SIDE_INPUTS_H

#include "args/request.h"

#include <gpuimg/data.h>

struct side_input {
    size_t segment, option;
    const char *value; /* as it was typed */
    gpuimg_data *data;
};

struct side_inputs {
    struct side_input *items;
    size_t count;
    char *warnings; /* from reading them; each begins with its file's name */
};

/* Adds those of one segment, with nothing in them yet. */
void side_inputs_list(struct side_inputs *sides, const struct request *request, size_t segment);

/* The same, and reads their files. */
gpuimg_status side_inputs_load(struct side_inputs *sides, const struct request *request,
                               size_t segment, gpuimg_read_params params, gpuimg_error *error);

const gpuimg_option *side_option(const struct side_input *side, const struct request *request);

/* What to call its file in a message. */
const char *side_label(const struct side_input *side, const struct request *request);

#endif
