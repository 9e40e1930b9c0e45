/* The private structure of a built program and its kernels. */
#ifndef GI_DEVICE_PROGRAM_H
#define GI_DEVICE_PROGRAM_H

#include "device/device.h"

typedef struct gi_kernel {
    cl_kernel handle;
    char name[64];
    bool has_run;
} gi_kernel;

struct gi_program {
    const gi_source *source;
    char *preamble;
    size_t group, largest_group;
    size_t busy_groups;
    bool has_strips;
    cl_program handle;
    gi_kernel kernels[16];
    cl_uint kernel_count;
    gi_program *next; /* of the device's programs */
};

/* Destroys a program and all that follow it. */
void gi_programs_destroy(gi_program *program);

#endif
