/* Small jobs that between them need the kernels of each command's common uses. */
#ifndef CLI_EXEC_EXAMPLES_H
#define CLI_EXEC_EXAMPLES_H

#include <gpuimg/pipeline.h>

/* Runs the operation, with each of its common settings, on each common kind of input. */
gpuimg_status examples_run(const gpuimg_operation *operation, gpuimg_device *device,
                           gpuimg_error *error);

#endif
