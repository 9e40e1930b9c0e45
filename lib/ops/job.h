/* A job, shared between the file that sets it up and the one that runs it. */
#ifndef GI_OPS_JOB_H
#define GI_OPS_JOB_H

#include "ops/op.h"

struct gpuimg_job {
    const gpuimg_operation *operation;
    gi_setting *settings;
    size_t setting_count;
    uint32_t wanted; /* a bit for each output */
    gpuimg_type preferred;
    double low, high;
    bool prefers_mesh;
    bool is_checked;
    void *parsed;
    gi_excerpt excerpt;

    /* What prepare made, and for which layout. Its device is NULL if there is nothing. */
    gi_work prepared;
    gpuimg_layout layout;
    void *state;

    gpuimg_record figures;
    gpuimg_record learned;

    /* During a run. */
    gpuimg_sink sink;
    double start_ms;
    double trailing_ms;
};

/* Drops what prepare made. */
void gi_job_unprepare(gpuimg_job *job);

#endif
