/* The write stage: encodes an input's results and reports them. */
#ifndef CLI_BATCH_WRITE_STAGE_H
#define CLI_BATCH_WRITE_STAGE_H

#include "batch/output_file.h"
#include "batch/schedule.h"
#include "batch/totals.h"

/* Belongs to one thread. */
struct write_stage {
    struct schedule *schedule;
    struct totals *totals;
    struct output_file *files; /* one for each route; the first is the main one */

    struct task *task;
    gpuimg_status worst; /* of this input */
    gpuimg_status loss;  /* the worst that left a gap in its files */
    struct frame frame;  /* being written */
    struct entry entry;  /* its line of the report, which waits until its file is in place */
    bool entry_waits;
    bool is_file;         /* the input is a regular file, so that its next image comes at once */
    char *shown_warnings; /* of this input */
};

void write_stage_init(struct write_stage *stage, struct schedule *schedule, struct totals *totals);

/* Empties the task's queue of results, or abandons the task after a failure. */
void write_stage_run(struct write_stage *stage, struct task *task);

/* Reports an input that is not even read: it is skipped, or else `failure` stopped it. */
void report_unread(struct report *report, const struct plan *plan, const struct input *input,
                   const char *device, const gpuimg_error *failure);

#endif
