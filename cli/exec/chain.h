/* Builds the library's pipeline for the commands of a line. */
#ifndef CLI_EXEC_CHAIN_H
#define CLI_EXEC_CHAIN_H

#include "exec/side_inputs.h"

#include <gpuimg/pipeline.h>

struct chain {
    const struct request *request;
    gpuimg_pipeline *pipeline; /* has a step for each segment */
    const gpuimg_option *live; /* the option whose values come from standard input, or NULL */
    gpuimg_data *live_input;   /* stays on the device for all those values */
};

/* Sets the options that need no file. Destroy the chain even if this fails. */
gpuimg_status chain_create(struct chain *chain, const struct request *request, gpuimg_error *error);

/* Sets the others, in place of any earlier ones, and checks them all against each other. */
gpuimg_status chain_set_side_inputs(struct chain *chain, const struct side_inputs *sides,
                                    gpuimg_error *error);

/* How to read the files that a segment takes. */
gpuimg_read_params chain_read_params(const struct chain *chain, size_t segment);

void chain_destroy(struct chain *chain);

#endif
