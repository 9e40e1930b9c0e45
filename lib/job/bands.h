/*
 * Data bands, for filters that would take the last of 2 or 4 channels for alpha. The band is
 * filtered as a grey image of its own, and then joins the result of the other channels.
 */
#ifndef GI_JOB_BANDS_H
#define GI_JOB_BANDS_H

#include "job/job.h"

/* Whether an input of this layout has a band that the job's operation cannot filter in one run. */
bool gi_job_splits_band(const gpuimg_job *job, const gpuimg_layout *layout);

/* As gpuimg_job_run_image. The results are arrays, or with `stays_on_host`, are `tiled`. */
gpuimg_status gi_job_run_split(gpuimg_job *job, gpuimg_device *device, const gpuimg_image *image,
                               bool stays_on_host, const gpuimg_sink *sink, gpuimg_error *error);

#endif
