/* OpenCL devices. Do not fork after the first of these calls: some drivers hang in the child. */
#ifndef GPUIMG_DEVICE_H
#define GPUIMG_DEVICE_H

#include <gpuimg/status.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Allocated by the library, which may add members at the end. */
typedef struct gpuimg_device_info {
    size_t index; /* among the devices of all platforms */
    const char *name;
    const char *platform;
    const char *driver;   /* its version */
    const char *kind;     /* "gpu", "cpu" or "accelerator" */
    const char *unusable; /* why gpuimg cannot use it; NULL if it can */
    bool is_auto;         /* the one that "auto" chooses */
    bool shares_memory;   /* with the host, so that images need no copy */
    bool has_f64;
    unsigned compute_units;
    uint64_t memory; /* bytes */
} gpuimg_device_info;

/*
 * Gives the CPU driver PoCL a cache folder that only gpuimg uses, which devices then keep within
 * $GPUIMG_CACHE_SIZE. If the usual place is read-only or full, it is a temporary one. This changes
 * the environment, so call it before other threads start, and before any other OpenCL call.
 */
GPUIMG_API void gpuimg_claim_driver_cache(void);

/* Fails, saying why, unless devices opened with no `cache_dir` can keep what they compile. */
GPUIMG_API gpuimg_status gpuimg_check_cache(gpuimg_error *error);

/*
 * The folder that every device reads compiled kernels from when its own cache lacks them:
 * $GPUIMG_SYSTEM_CACHE_DIR, else /var/cache/gpuimg. An empty name means none.
 */
GPUIMG_API const char *gpuimg_system_cache_dir(void);

typedef struct gpuimg_device_list gpuimg_device_list;

/* Lists the devices of every platform. Fails, naming what to install, if there is none. */
GPUIMG_API gpuimg_status gpuimg_device_list_create(gpuimg_device_list **list, gpuimg_error *error);

/* NULL past the last. Valid as long as the list. */
GPUIMG_API const gpuimg_device_info *gpuimg_device_list_at(const gpuimg_device_list *list,
                                                           size_t index);

GPUIMG_API void gpuimg_device_list_destroy(gpuimg_device_list *list);

/* How kernels divide their work. Every shape gives the same result on every device. */
typedef enum gpuimg_kernel_shape {
    GPUIMG_SHAPE_AUTO,
    GPUIMG_SHAPE_TILES,  /* many work-items that share tiles: fast on a GPU */
    GPUIMG_SHAPE_STRIPS, /* a few that each stream a strip of rows: fast on a CPU */
} gpuimg_kernel_shape;

typedef struct gpuimg_device_params {
    size_t size;
    /* "auto", "gpu", "cpu", an index or part of a name. NULL means $GPUIMG_DEVICE, else "auto". */
    const char *choice;
    /*
     * Where compiled kernels are kept; "" keeps none. NULL means $GPUIMG_CACHE_DIR, else
     * $XDG_CACHE_HOME/gpuimg, else ~/.cache/gpuimg.
     */
    const char *cache_dir;
    gpuimg_kernel_shape shape;
    /* If set, is told in single lines of refused devices, programs built and paths taken. */
    void (*log)(void *user, const char *line);
    void *log_user;
    bool trace;      /* wait for every launch, and log its time on the device */
    uint64_t memory; /* a limit on the bytes used on the device; 0 means all that it has */
    /* If set, is told with `log_user` when kernels start to be compiled, and when that ends. */
    void (*compiling)(void *user, bool has_begun);
    /*
     * If set, is asked with `log_user` before every launch, so it must be quick. An answer of true
     * ends the call that is under way with GPUIMG_ERROR_INPUT, and the device stays usable.
     */
    bool (*is_cancelled)(void *user);
} gpuimg_device_params;

#define GPUIMG_DEVICE_PARAMS(...) GPUIMG_PARAMS(gpuimg_device_params, __VA_ARGS__)

/* An open device, with its queue, its compiled programs and a pool of buffers. */
typedef struct gpuimg_device gpuimg_device;

/* `params` may be NULL. Only "auto" ever falls back to another device. */
GPUIMG_API gpuimg_status gpuimg_device_open(const gpuimg_device_params *params,
                                            gpuimg_device **device, gpuimg_error *error);

GPUIMG_API const gpuimg_device_info *gpuimg_device_describe(const gpuimg_device *device);

/* Whether opening a device by this choice, which may be NULL, would give the same hardware. */
GPUIMG_API bool gpuimg_device_matches(const gpuimg_device *device, const char *choice);

/* After GPUIMG_ERROR_DEVICE: whether the device is sound, and only had too little memory. */
GPUIMG_API bool gpuimg_device_lacked_memory(const gpuimg_device *device);

/* Waits for all queued work. */
GPUIMG_API gpuimg_status gpuimg_device_finish(gpuimg_device *device, gpuimg_error *error);

/* Release the device's arrays and destroy the jobs that ran on it first. */
GPUIMG_API void gpuimg_device_close(gpuimg_device *device);

#endif
