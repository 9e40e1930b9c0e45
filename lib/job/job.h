/* The private state of a job, for this folder and for pipelines. */
#ifndef GI_JOB_JOB_H
#define GI_JOB_JOB_H

#include "job/op.h"
#include "job/sampling.h"

struct gpuimg_job {
    const gpuimg_operation *operation;
    gi_setting *settings;
    size_t setting_count;
    uint32_t wanted; /* a bit for each output */
    gpuimg_type preferred;
    double low, high;
    bool prefers_mesh, needs_mesh, wants_scene;
    gpuimg_input_info input_info;
    gpuimg_warning_handler warnings;
    bool is_checked;
    void *parsed;
    gi_excerpt excerpt;

    /* What prepare made, and for which layout. Its device is NULL if there is nothing. */
    gi_work prepared;
    gpuimg_layout layout;
    gi_sampling grid;
    void *state;

    gpuimg_record figures;
    void *history;

    /* During a run. */
    gpuimg_sink sink;
    double start_ms;
    double trailing_ms;
    bool has_emitted;
    const gpuimg_volume *volume; /* the input, if it is one */
    size_t slice_height;

    /* The pipeline's input, on the device or else on the host. Its type is 0 if there is none. */
    gpuimg_image origin;
    gpuimg_array *origin_array;
    bool is_later_step;
};

/* Drops what prepare made. */
void gi_job_unprepare(gpuimg_job *job);

/* Sets a side input. `volume` is NULL for an image, and `name` unless the option takes one. */
gpuimg_status gi_job_set_side(gpuimg_job *job, const char *option, const char *name,
                              const gpuimg_image *samples, const gpuimg_volume *volume,
                              gpuimg_error *error);

/* Whether a checked job wants the input of its pipeline. */
bool gi_job_uses_origin(const gpuimg_job *job);

/* Forgets the last run. */
void gi_job_begin(gpuimg_job *job, gpuimg_device *device, const gpuimg_sink *sink);

/* Says that the input is this volume, until `job->volume` is cleared. */
gpuimg_status gi_job_begin_volume(gpuimg_job *job, const gpuimg_volume *volume,
                                  const gpuimg_layout *layout, gpuimg_error *error);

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
