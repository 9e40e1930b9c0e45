/* Adds a line for each launch, of the kernel's file and name, to the file $GPUIMG_TEST_LAUNCHES. */
#include "device/program.h"

#include <stdio.h>
#include <stdlib.h>

__typeof__(gi_launch) __real_gi_launch, __wrap_gi_launch;

gpuimg_status __wrap_gi_launch(gi_work *work, gi_program *program, const char *kernel,
                               size_t groups, const gi_argument *arguments, size_t count)
{
    const char *path = getenv("GPUIMG_TEST_LAUNCHES");
    FILE *list = path && groups > 0 ? fopen(path, "ae") : NULL;
    if (list) {
        fprintf(list, "%s %s\n", program->source->name, kernel);
        fclose(list);
    }
    return __real_gi_launch(work, program, kernel, groups, arguments, count);
}
