/* A parsed command line. Its strings belong to argv. */
#ifndef CLI_ARGS_REQUEST_H
#define CLI_ARGS_REQUEST_H

#include "util/support.h"

#include <gpuimg/io.h>
#include <gpuimg/operation.h>

/* A shared option as it was typed. */
struct typed_option {
    const gpuimg_option *option;
    const char *value;
};

/* A command with the options that bind to it, rather than to the whole line. */
struct segment {
    const gpuimg_operation *command;
    struct strings *values;    /* for each of its options: one unless it repeats; "" for a flag */
    const char **outputs;      /* for each of its outputs: the path, or NULL if it is not wanted */
    const char *depth, *range; /* NULL unless they are given */
    struct typed_option *shared; /* those that follow it */
    size_t shared_count;
};

struct request {
    char *const *arguments;   /* as they were given */
    struct segment *segments; /* a chain has several; only the last has a main output */
    size_t segment_count;

    struct strings inputs;
    const char *files_from;
    bool nul_separated;
    size_t shard, shards;         /* `shard` counts from 0 */
    size_t first_page, last_page; /* inclusive */
    uint64_t max_pixels;
    size_t dataset, orbital; /* as in gpuimg_read_params */
    size_t *orbitals;        /* of which `orbital` is the first */
    size_t orbital_count;
    bool volume;
    bool has_channel;
    size_t channel;
    const char *spacing;

    const char *output;
    const gpuimg_format *format;
    size_t compression;
    double fps; /* 0 unless it is given */
    bool keep_values;
    bool csv;
    bool skip_existing;
    const char *report;
    bool show, interactive;

    size_t jobs; /* 0 means one for each core */
    const char *device;
    uint64_t device_memory;
    bool no_server;
    bool verbose;
    bool quiet;
    bool wants_help;
    bool wants_version;
};

/* Frees what parsing allocated, even if it failed. */
void request_free(struct request *request);

/* The kind of input that the first command takes. */
static inline gpuimg_kind request_input_kind(const struct request *request)
{
    return request->segments->command->input;
}

static inline struct segment *request_last(const struct request *request)
{
    return &request->segments[request->segment_count - 1];
}

/* The rate of films: the shared --fps, or else a command's own option of that name, or else 0. */
double request_fps(const struct request *request);

/* Whether one of its commands takes nothing but a volume. */
bool request_needs_volume(const struct request *request);

static inline bool request_wants_answer(const struct request *request)
{
    return request->wants_help || request->wants_version;
}

/* Whether it asks for results, rather than for an answer about the program or the machine. */
bool request_is_work(const struct request *request);

/* The limit that --max-pixels sets, or its default. */
uint64_t request_max_pixels(const struct request *request);

/* The last value given to one of a segment's own options; "" for a flag; NULL if there is none. */
const char *segment_value(const struct segment *segment, const char *option);

#endif
