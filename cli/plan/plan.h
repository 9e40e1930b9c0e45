/* The plan: the inputs and outputs of a command line, as settled before a device is opened. */
#ifndef CLI_PLAN_PLAN_H
#define CLI_PLAN_PLAN_H

#include "exec/side_inputs.h"
#include "plan/file_uses.h"

/* Threads share it, so it never changes once it is made. */
struct plan {
    const struct request *request;
    struct input *all_inputs; /* of all shards */
    struct input *inputs;     /* of this one */
    size_t input_count;
    bool is_batch;        /* all shards together have several inputs */
    struct route *routes; /* the main output, then the further ones that are wanted */
    size_t route_count;
    struct file_uses reads, writes; /* of all shards; of each input's frames, only the first */

    struct side_inputs sides;
    gpuimg_read_params read_params;  /* for the main inputs */
    gpuimg_read_params *side_params; /* for the side inputs of each segment */
    bool has_volumes;                /* whatever the inputs' formats */
    bool needs_device;
    bool gives_frames;         /* one image gives several results */
    const gpuimg_option *live; /* the option whose values come from standard input, or NULL */
    char *excerpt;             /* after a fault in an expression: see gpuimg_job_excerpt */
};

/* The index of the route for an output of a segment; `route_count` if it has none. */
size_t plan_find_route(const struct plan *plan, size_t segment, size_t output);

/* Whether an input is read as volumes. If not, its content may still show that it is one. */
bool plan_reads_volumes(const struct plan *plan, const struct input *input);

/* Whether an input is read with input_read_volume, and not page by page. */
bool plan_reads_one_volume(const struct plan *plan, const struct input *input);

gpuimg_read_params plan_read_params(const struct plan *plan, const struct input *input);

/* The number of the first result that an input gives. */
size_t plan_first_frame(const struct plan *plan);

/* Whether the route leads to one table, which has the lines of several inputs. */
bool plan_shares_table(const struct plan *plan, const struct route *route);

/* Whether --skip-existing keeps the route's file at `path` as it is. */
bool plan_keeps(const struct plan *plan, const struct route *route, const char *path);

/* Whether a run that ends so also ends its input. */
bool plan_gives_up(const struct plan *plan, gpuimg_status status);

#endif
