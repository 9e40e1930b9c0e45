/* Builds the pipeline of a request. The last one is cached, so that a loop prepares only once. */
#ifndef OCTAVE_PIPELINE_H
#define OCTAVE_PIPELINE_H

#include "request.h"

/* The pipeline is valid until the next call here, and remembers nothing of earlier inputs. */
gpuimg_status pipeline_for(const struct request *request, gpuimg_pipeline **pipeline,
                           gpuimg_error *error);

void pipeline_forget(void);

#endif
