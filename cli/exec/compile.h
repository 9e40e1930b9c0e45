/* The compile command: fills the kernel cache by running commands on small drawn inputs. */
#ifndef CLI_EXEC_COMPILE_H
#define CLI_EXEC_COMPILE_H

#include "args/request.h"

/* Call it before any thread starts or any device opens, since it forks. */
gpuimg_status compile_kernels(const struct request *request, gpuimg_error *error);

#endif
