/* The commands of a line as jobs, each to take the image that the one before it gives. */
#ifndef CLI_CHAIN_H
#define CLI_CHAIN_H

#include "step.h"

struct chain {
    const struct request *request;
    struct step *steps; /* one for each segment */
    size_t count;
    gpuimg_volume resident; /* the input's lattice, and for a live option its samples; owned */
};

/* Sets the options that need no file. Destroy the chain even if this fails. */
gpuimg_status chain_create(struct chain *chain, const struct request *request, gpuimg_error *error);

/* Sets the others, and checks them all against each other. */
gpuimg_status chain_set_sides(struct chain *chain, const struct sides *sides, gpuimg_error *error);

/* Says which format the last command's results will have, or with NULL, that this is open. */
void chain_aim(struct chain *chain, const gpuimg_format *format);

/* Forgets the last input, and what it taught. */
void chain_rewind(struct chain *chain);

bool chain_gives_frames(const struct chain *chain);
bool chain_needs_device(const struct chain *chain);

/* As gpuimg_job_excerpt. */
const char *chain_excerpt(const struct chain *chain);

/* The figures of the first `count` jobs as JSON members, the last of each name. The caller frees
 * it. */
char *chain_figures(const struct chain *chain, size_t count);

void chain_destroy(struct chain *chain);

#endif
