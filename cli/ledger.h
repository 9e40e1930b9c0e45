/*
 * What the inputs of a batch share: its report, its tables and its totals. Those files follow the
 * results as they are put in place, so that they are true wherever the batch is stopped.
 */
#ifndef CLI_LEDGER_H
#define CLI_LEDGER_H

#include "plan.h"
#include "report.h"

/* A thread uses it for an input only once all earlier inputs are written. */
struct ledger {
    const struct plan *plan;
    struct report report;
    struct text_file *lines; /* for each route, in case its file takes the lines of all inputs */
    bool has_files;          /* the report or one of those is no stream */
    gpuimg_status worst;
    size_t failed_inputs;
};

/* The ledger must not move, and lasts as long as the process. */
gpuimg_status ledger_open(struct ledger *ledger, const struct plan *plan, gpuimg_error *error);

/*
 * These two enclose putting a result in place and adding its lines, which no signal then parts.
 * Lines that are not published at the end will be with later ones, or if a signal comes.
 */
void ledger_begin_update(const struct ledger *ledger);
void ledger_end_update(struct ledger *ledger, bool publishes);

gpuimg_status ledger_commit(struct ledger *ledger, gpuimg_error *error);

#endif
