/*
 * Helper processes for a first run. PoCL compiles on one core however many threads ask, so while
 * this process compiles the programs that it needs first, they put its last ones into the cache.
 */
#ifndef CLI_EXEC_COMPILERS_H
#define CLI_EXEC_COMPILERS_H

#include "args/request.h"

/* The program is such a helper when it is started under this name. */
#define COMPILER_NAME "gpuimg-compiler"

/* Only the first call, from any thread, does anything. The run does not depend on its success. */
void compilers_start(const struct request *request, const gpuimg_device *device);

/* Withdraws the programs that no helper has begun, and waits for the others. */
void compilers_stop(void);

/* The helper's side: compiles the programs that standard input names. */
void compilers_serve(const char *device_name);

#endif
