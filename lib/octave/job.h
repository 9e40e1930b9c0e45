/* The job of a request. The last one is kept, so that a loop plans and prepares only once. */
#ifndef OCTAVE_JOB_H
#define OCTAVE_JOB_H

#include "request.h"

/* The job is valid until the next call here, and remembers nothing of earlier inputs. */
gpuimg_status job_for(const struct request *request, gpuimg_device *device, gpuimg_job **job,
                      gpuimg_error *error);

void job_forget(void);

#endif
