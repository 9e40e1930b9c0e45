/* The arguments of a call to an operation, sorted out by its descriptor. */
#ifndef OCTAVE_REQUEST_H
#define OCTAVE_REQUEST_H

#include "support.h"

struct setting {
    const gpuimg_option *option;
    bool given;
    const char *text;     /* as gpuimg_job_set takes it */
    const mxArray *side;  /* or else the matrix or handle of a side input */
    const char *name;     /* of that, if the option's images have names */
    struct setting *next; /* of an option that repeats: the value given after this one */
};

/* Lasts as long as the call. */
struct request {
    const gpuimg_operation *operation;
    const mxArray *input;     /* NULL for a generator */
    struct setting *settings; /* one for each option */
    size_t setting_count;
    gpuimg_type depth;   /* 0 leaves it to the operation */
    size_t output_count; /* how many of the operation's outputs are wanted */
};

/* `arguments` are those after the operation's name. */
gpuimg_status request_parse(struct request *request, const gpuimg_operation *operation,
                            const mxArray **arguments, size_t count, gpuimg_error *error);

bool is_side_input(const gpuimg_option *option);

/* Whether the operation takes the option "depth", which is the binding's own. */
bool takes_depth(const gpuimg_operation *operation);

#endif
