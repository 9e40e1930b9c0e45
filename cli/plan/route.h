/* Routes: the path and format of each of a command's outputs. */
#ifndef CLI_PLAN_ROUTE_H
#define CLI_PLAN_ROUTE_H

#include "plan/template.h"

#include <gpuimg/data.h>

struct route {
    const struct request *request;
    const struct segment *segment;
    const gpuimg_output *output;
    bool is_main;         /* -o, not one of the further outputs */
    const char *option;   /* the one that named it, with its dashes */
    const char *template; /* for a folder, one that names a file in it after the input */
    struct template_facts facts;
    bool is_folder;
    bool is_csv;
    bool is_stream;     /* standard output, a FIFO or a device */
    bool is_only_shown; /* the terminal draws its pictures, and no file takes them */
};

/* Routes output `index` of one of the request's commands, which must have a path. */
gpuimg_status route_make(struct route *route, const struct request *request,
                         const struct segment *segment, size_t index, gpuimg_error *error);

/* Refuses what could never be written there. `gives_frames`: one input makes several results. */
gpuimg_status route_check(const struct route *route, const struct input *inputs, size_t count,
                          bool gives_frames, gpuimg_error *error);

/* The caller frees the result. */
char *route_path(const struct route *route, const struct input *input, size_t frame);

/* A mistyped folder in a plain name is an error; folders and templates ask for theirs. */
bool route_makes_folders(const struct route *route);

/* The format that the command line fixes for an input's results; NULL if it leaves that open. */
const gpuimg_format *route_format(const struct route *route, const struct input *input);

/* The format for when it is left open. `input_format` is NULL for a generator. */
const gpuimg_format *route_default_format(const gpuimg_format *input_format,
                                          const gpuimg_content *result);

/* Refuses a format that cannot take a second image, of the same input or of another. */
gpuimg_status route_check_frames(const gpuimg_format *format, gpuimg_error *error);
gpuimg_status route_check_shared(const gpuimg_format *format, gpuimg_error *error);

#endif
