/* What a command line asks for. Its strings belong to argv. */
#ifndef CLI_REQUEST_H
#define CLI_REQUEST_H

#include "support.h"

#include <gpuimg/io.h>
#include <gpuimg/operation.h>

/* One end of --range. */
struct level {
    double value;
    bool is_percent;
};

/* A command with the options that bind to it, rather than to the whole line. */
struct segment {
    const gpuimg_operation *command;
    struct strings *values; /* for each of its options: one unless it repeats; "" for a flag */
    const char **outputs;   /* for each of its outputs: the path, or NULL if it is not wanted */
    gpuimg_type depth;      /* 0 keeps the result's own */
    bool has_range;
    struct level low, high;
};

struct request {
    struct segment segment;

    struct strings inputs;
    const char *files_from;
    bool nul_separated;
    size_t shard, shards;         /* `shard` counts from 0 */
    size_t first_page, last_page; /* inclusive */
    uint64_t max_pixels;
    size_t dataset, orbital; /* as in gpuimg_read_params */

    const gpuimg_format *format;
    bool keep_values;
    bool csv;
    bool skip_existing;
    const char *report;

    const char *device;
    bool verbose;
    bool quiet;
    bool wants_help;
    bool wants_version;
};

/* Parses the arguments that follow the program's name. Touches no file and no device. */
gpuimg_status request_parse(struct request *request, char *const *arguments, gpuimg_error *error);

#endif
