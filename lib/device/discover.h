/* Finding devices, and choosing one. */
#ifndef GI_DEVICE_DISCOVER_H
#define GI_DEVICE_DISCOVER_H

#include "device/opencl.h"

#include <gpuimg/device.h>

typedef struct gi_candidate {
    gpuimg_device_info info; /* its texts point into the arrays below */
    cl_platform_id platform_id;
    cl_device_id id;
    cl_device_type type;
    size_t max_group;
    uint64_t local_memory;
    uint64_t max_allocation;
    unsigned nvidia_generation; /* the major compute capability; 0 for other makes */
    bool is_mesa;
    char name[256];
    char platform[256];
    char platform_version[256];
    char driver[256];
} gi_candidate;

struct gpuimg_device_list {
    gi_candidate *candidates;
    size_t count, capacity;
};

/* Finds the best usable device that `choice` names, or says why there is none. */
gpuimg_status gi_choose(const gpuimg_device_list *list, const char *choice, gi_candidate **chosen,
                        gpuimg_error *error);

#endif
