/* The private state of a job, for this folder and for pipelines. */
#ifndef GI_JOB_JOB_H
#define GI_JOB_JOB_H

#include "job/op.h"

struct gpuimg_job {
    const gpuimg_operation *operation;
    gi_setting *settings;
    size_t setting_count;
    uint32_t wanted; /* a bit for each output */
    gpuimg_type preferred;
    double low, high;
    bool prefers_mesh;
    gpuimg_input_info input_info;
    gpuimg_warning_handler warnings;
    bool is_checked;
    void *parsed;
    gi_excerpt excerpt;

    /* What prepare made, and for which layout. Its device is NULL if there is nothing. */
    gi_work prepared;
    gpuimg_layout layout;
    size_t depth;
    void *state;

    gpuimg_record figures;
    gpuimg_record learned, learned_of_band;

    /* During a run. */
    gpuimg_sink sink;
    double start_ms;
    double trailing_ms;
    bool has_emitted;
};

/* Drops what prepare made. */
void gi_job_unprepare(gpuimg_job *job);

/* Forgets the last run. */
void gi_job_begin(gpuimg_job *job, gpuimg_device *device, const gpuimg_sink *sink);

/* Refuses an input of this layout for which the device has too little memory. */
gpuimg_status gi_job_check_memory(gpuimg_job *job, gpuimg_device *device,
                                  const gpuimg_layout *layout, gpuimg_error *error);

/* As gpuimg_job_run, on an input that stays on the host. */
gpuimg_status gi_job_run_tiled(gpuimg_job *job, gpuimg_device *device,
                               const struct gi_tiling *tiling, const gpuimg_sink *sink,
                               gpuimg_error *error);

/* As gi_emit_image, for an image on the host, which the sink may take over. */
gpuimg_status gi_emit_tiled(gi_run *run, gpuimg_image *image);

#endif
