/* One step of a pipeline, and the rules for the sample types and ranges that it takes and gives. */
#ifndef GI_PIPELINE_STEP_H
#define GI_PIPELINE_STEP_H

#include "job/job.h"

#include <gpuimg/pipeline.h>

typedef struct gi_step {
    gpuimg_job *job;        /* NULL if the step only converts */
    gpuimg_job *conversion; /* holds the options of gpuimg_conversion(), and never runs */
} gi_step;

struct gpuimg_pipeline {
    gi_step *steps;
    size_t count, capacity;
    double compute_ms; /* that no result holds yet */
};

static inline const gpuimg_operation *gi_step_operation(const gi_step *step)
{
    return (step->job ? step->job : step->conversion)->operation;
}

/*
 * Tells the job of its input, and which type and range to compute. `format` is that of its results,
 * or NULL if that is open.
 */
void gi_step_configure(const gi_step *step, const gpuimg_content *input,
                       const gpuimg_format *format);

/* Gives the geometry of its input the spacing that the step's options state, if they do. */
void gi_step_apply_spacing(const gi_step *step, gpuimg_content *content);

/* What the operation did to the samples of its main result, before any conversion. */
gpuimg_effect gi_step_effect(const gi_step *step, const gpuimg_layout *input,
                             const gpuimg_layout *result);

/* The conversion that the step's options ask of its main result. Returns false if there is none. */
bool gi_step_conversion(const gi_step *step, const gpuimg_layout *input,
                        const gpuimg_layout *result, bool shows_range,
                        gpuimg_convert_params *params);

/* The same for an input that the step cannot take as it is, or that a pipe would have changed. */
bool gi_step_input_conversion(const gpuimg_pipeline *pipeline, size_t index,
                              const gpuimg_content *input, gpuimg_convert_params *params);

#endif
