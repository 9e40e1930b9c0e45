/*
 * Batch totals: the report, the tables and the exit status that all inputs share. Those files
 * follow the results as they are put in place, so that they are true wherever the batch is stopped.
 */
#ifndef CLI_BATCH_TOTALS_H
#define CLI_BATCH_TOTALS_H

#include "batch/report.h"
#include "plan/plan.h"

/* A thread uses it for an input only once all earlier inputs are written. */
struct totals {
    const struct plan *plan;
    struct report report;
    struct text_file *lines; /* for each route, in case its file takes the lines of all inputs */
    bool has_files;          /* the report or one of those is no stream */
    gpuimg_status worst;
    size_t failed_inputs;
};

/* The totals must not move, and last as long as the process. */
gpuimg_status totals_open(struct totals *totals, const struct plan *plan, gpuimg_error *error);

/*
 * These two enclose putting a result in place and adding its lines, which no signal then parts.
 * Lines that are not published at the end will be with later ones, or if a signal comes.
 */
void totals_begin_update(const struct totals *totals);
void totals_end_update(struct totals *totals, bool publishes);

gpuimg_status totals_commit(struct totals *totals, gpuimg_error *error);

#endif
