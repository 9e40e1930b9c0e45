/* The last trade of a batch: writing an input's results, and giving account of them. */
#ifndef CLI_CLERK_H
#define CLI_CLERK_H

#include "ledger.h"
#include "outlet.h"
#include "schedule.h"

/* Belongs to one thread. */
struct clerk {
    struct schedule *schedule;
    struct ledger *ledger;
    struct outlet *outlets; /* one for each route; the first is the main one */

    struct task *task;
    gpuimg_status worst; /* of this input */
    gpuimg_status loss;  /* the worst that left a gap in its files */
    struct frame frame;  /* being written */
    struct entry entry;  /* its account, which waits until its file is in place */
    bool entry_waits;
    bool is_file;         /* the input is a regular file, so that its next image comes at once */
    char *shown_warnings; /* of this input */
};

void clerk_init(struct clerk *clerk, struct schedule *schedule, struct ledger *ledger);

/* Empties the task's queue of results, or abandons the task after a failure. */
void clerk_write(struct clerk *clerk, struct task *task);

/* Reports an input that is not even read: it is skipped, or else `failure` stopped it. */
void report_unread(struct report *report, const struct plan *plan, const struct input *input,
                   const char *device, const gpuimg_error *failure);

#endif
