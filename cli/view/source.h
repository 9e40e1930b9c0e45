/* The input that the viewer has on the device: one page or data set of one of the line's files. */
#ifndef CLI_VIEW_SOURCE_H
#define CLI_VIEW_SOURCE_H

#include "plan/side_files.h"

struct source_place {
    size_t input; /* among the plan's */
    size_t page;  /* or volume of a hyperstack */
    size_t dataset, orbital;
};

/* Set the first two members. */
struct source {
    const struct plan *plan;
    gpuimg_device *device;

    struct source_place place;
    gpuimg_data *host;        /* NULL for a generator */
    gpuimg_data *resident;    /* the same on the device, if it fits there */
    struct side_inputs sides; /* for that page; none if they are the plan's */

    gpuimg_reader *reader; /* stays open, so that the next page costs no more than itself */
    size_t next_page;
};

/* A failure leaves the source as it was. */
gpuimg_status source_load(struct source *source, struct source_place place, gpuimg_error *error);

void source_close(struct source *source);

#endif
