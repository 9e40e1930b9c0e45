/* The private structure of an open device. */
#ifndef GI_DEVICE_DEVICE_H
#define GI_DEVICE_DEVICE_H

#include "device/discover.h"
#include "device/pool.h"
#include "device/work.h"

struct gpuimg_device {
    gpuimg_device_list *list;
    const gi_candidate *hardware; /* in the list */
    gpuimg_device_params params;  /* without its strings, which were the caller's */
    char *cache_dir;              /* NULL if nothing is cached */
    uint64_t cache_limit;         /* bytes, for that folder and for the driver's */
    uint64_t cache_headroom;      /* bytes that may be added before the caches are measured again */
    int pocl_hold;                /* see gi_pocl_hold */
    cl_context context;
    cl_command_queue queue;
    gi_pool pool;
    bool lacked_memory; /* for the last thing that it refused */
    gi_cancellation cancellation;
    gi_program *programs;
    double build_ms; /* spent on building programs so far */
};

/* Milliseconds on a monotonic clock. */
double gi_now_ms(void);

#endif
