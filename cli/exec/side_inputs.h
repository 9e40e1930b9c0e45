/* Side inputs: the files that options name, with their contents. */
#ifndef CLI_EXEC_SIDE_INPUTS_H
#define CLI_EXEC_SIDE_INPUTS_H

#include "args/request.h"

#include <gpuimg/data.h>

struct side_input {
    size_t segment, option;
    const char *value; /* as it was typed */
    gpuimg_data *data;
    char *path;  /* the file in hand, or NULL for the one typed; owned */
    bool varies; /* from input to input, or from page to page */
};

struct side_inputs {
    struct side_input *items;
    size_t count;
    char *warnings; /* from reading them; each begins with its file's name */
};

/* Lists those of a line, with nothing in them yet. */
struct side_inputs side_inputs_list(const struct request *request);

void side_inputs_free(struct side_inputs *sides);

const gpuimg_option *side_option(const struct side_input *side, const struct request *request);

/* What to call its file in a message. */
const char *side_label(const struct side_input *side, const struct request *request);

#endif
