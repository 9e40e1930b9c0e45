/* The sampling grid of a job's input, and lengths in its pixels. */
#ifndef GI_JOB_SAMPLING_H
#define GI_JOB_SAMPLING_H

#include <gpuimg/job.h>

/* All that a plan depends on, besides the layout. gi_run describes the members. */
typedef struct gi_sampling {
    size_t depth; /* 0 for an image */
    double spacing[3], unit, aspect[3];
    gpuimg_layout origin;
} gi_sampling;

/* `layout` is that of the input or of a slab, or NULL. */
gi_sampling gi_sampling_of(const gpuimg_job *job, const gpuimg_layout *layout);

bool gi_same_sampling(const gi_sampling *a, const gi_sampling *b);

/* Gives each length that has a unit its `number` of pixels along x. */
gpuimg_status gi_resolve_lengths(gpuimg_job *job, gpuimg_error *error);

#endif
