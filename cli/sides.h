/* Side inputs: the files that options name, loaded once for every device and input. */
#ifndef CLI_SIDES_H
#define CLI_SIDES_H

#include "request.h"

#include <gpuimg/data.h>

struct side {
    size_t segment, option;
    const char *value; /* as it was typed */
    gpuimg_data *data;
};

struct sides {
    struct side *items;
    size_t count;
    char *warnings; /* from reading them; each begins with its file's name */
};

/* Adds those of one segment, with nothing in them yet. */
void sides_list(struct sides *sides, const struct request *request, size_t segment);

/* The same, and reads their files. */
gpuimg_status sides_load(struct sides *sides, const struct request *request, size_t segment,
                         gpuimg_read_params params, gpuimg_error *error);

const gpuimg_option *side_option(const struct side *side, const struct request *request);

/* What to call its file in a message. */
const char *side_label(const struct side *side, const struct request *request);

#endif
