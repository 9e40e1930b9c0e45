/*
 * The device as the layers above see it: arrays, programs and launches, with no OpenCL in sight.
 * Launches run in the order given, and nothing waits for them until the host needs a result.
 */
#ifndef GI_DEVICE_WORK_H
#define GI_DEVICE_WORK_H

#include "base/status.h"

#include <gpuimg/array.h>

/*
 * One call into the library. It owns the arrays made during the call, so that a function may return
 * early without cleaning up. Set the first two members, and end with gi_work_end.
 */
typedef struct gi_work {
    gpuimg_device *device;
    gpuimg_error *error;
    gpuimg_array **arrays;
    size_t count, capacity;
} gi_work;

/* Releases the work's arrays, and returns `status`. */
gpuimg_status gi_work_end(gi_work *work, gpuimg_status status);

/* The same, but the caller gets a reference to `*result`, or NULL after a failure. */
gpuimg_status gi_work_end_keeping(gi_work *work, gpuimg_status status, gpuimg_array **result);

/* Makes an array, not initialised, that lasts as long as the work unless it is retained. */
gpuimg_status gi_array(gi_work *work, const gpuimg_layout *layout, gpuimg_array **array);

/* The same, filled from rows that are padded like its own, padding included. */
gpuimg_status gi_array_from(gi_work *work, const gpuimg_layout *layout, const void *rows,
                            gpuimg_array **array);

/* The same for a list, filled from `values` unless that is NULL. */
gpuimg_status gi_list(gi_work *work, gpuimg_type type, size_t length, const void *values,
                      gpuimg_array **list);

/* The same for a copy of a host image, which must outlive the work. */
gpuimg_status gi_upload(gi_work *work, const gpuimg_image *image, gpuimg_array **array);

/* The same for a copy of some of an array's rows. */
gpuimg_status gi_copy_rows(gi_work *work, const gpuimg_array *array, size_t top, size_t rows,
                           gpuimg_array **copy);

/* Fills `image` from the part of an array that begins at this pixel. */
gpuimg_status gi_download(gi_work *work, const gpuimg_array *array, size_t left, size_t top,
                          const gpuimg_image *image);

/* Releases an array early, so that its memory serves the next. Ignores arrays of other owners. */
void gi_discard(gi_work *work, const gpuimg_array *array);

gpuimg_status gi_zero(gi_work *work, gpuimg_array *array);

/* Waits for the queue, and reads `count` values from position `first` of a list. */
gpuimg_status gi_read(gi_work *work, const gpuimg_array *list, size_t first, size_t count,
                      void *values);

/* Where the device's memory is the host's, may free idle buffers to make way for a copy of the
 * array. */
void gi_array_prepare_download(const gpuimg_array *array);

gpuimg_device *gi_array_device(const gpuimg_array *array);

/* Whether the array wraps the caller's pixels, and so must not outlive them. */
bool gi_array_is_borrowed(const gpuimg_array *array);

/* The bytes that further arrays may take. */
uint64_t gi_free_memory(const gpuimg_device *device);

/* Refuses work that needs more bytes than the device may hold. `user` begins the message. */
gpuimg_status gi_check_capacity(gpuimg_device *device, const char *user, uint64_t bytes,
                                gpuimg_error *error);

/* Call it as new work begins, so that gpuimg_device_lacked_memory speaks of that work. */
void gi_clear_memory_failure(gpuimg_device *device);

typedef struct gi_cancellation {
    bool (*is_cancelled)(void *user); /* may be NULL */
    void *user;
} gi_cancellation;

/* Sets a test that each launch makes, besides the one in the device's parameters. */
void gi_set_cancellation(gpuimg_device *device, gi_cancellation cancellation);

/* Kernel source, as kernels/embed.sh makes it. */
typedef struct gi_source {
    const char *name;
    const char *text;
} gi_source;

/* Belongs to its device. */
typedef struct gi_program gi_program;

/*
 * Finds or builds a program. The formatted text goes before the source, to set its macros; so do
 * GROUP, the work-group size, and STRIPS, which is 1 in that shape. See kernels/device/prelude.cl.
 */
#define gi_program_get(work, ...) gi_program_get_within(work, SIZE_MAX, __VA_ARGS__)

/* The same, with groups no larger than a power of two. */
GI_PRINTF(5)
gpuimg_status gi_program_get_within(gi_work *work, size_t largest_group, const gi_source *source,
                                    gi_program **program, const char *preamble, ...);

/* 1 for strips. For tiles, the largest power of two up to 256 with which all its kernels fit. */
size_t gi_program_group(const gi_program *program);

bool gi_program_has_strips(const gi_program *program);

/* How many groups to launch for `count` items that they divide with `group_range` in the prelude.
 */
size_t gi_groups_for(const gi_program *program, size_t count);

/* The OpenCL C name of a type. */
const char *gi_kernel_type(gpuimg_type type);

typedef struct gi_argument {
    const gpuimg_array *array; /* used if `size` is 0; may be NULL */
    const void *value;
    size_t size;
} gi_argument;

#define GI_ARRAY(a) ((gi_argument){.array = (a)})
#define GI_STRUCT(s) ((gi_argument){.value = &(s), .size = sizeof(s)})
#define GI_SCALAR(type, v) ((gi_argument){.value = &(type){(type)(v)}, .size = sizeof(type)})
#define GI_INT(v) GI_SCALAR(int32_t, v)
#define GI_LONG(v) GI_SCALAR(int64_t, v)
#define GI_FLOAT(v) GI_SCALAR(float, v)

/* Queues `groups` work-groups of a kernel, in one dimension. */
gpuimg_status gi_launch(gi_work *work, gi_program *program, const char *kernel, size_t groups,
                        const gi_argument *arguments, size_t count);

#define GI_LAUNCH(work, program, kernel, groups, ...)                            \
    gi_launch(work, program, kernel, groups, (const gi_argument[]){__VA_ARGS__}, \
              sizeof((const gi_argument[]){__VA_ARGS__}) / sizeof(gi_argument))

/* Whether kernels take the shape GPUIMG_SHAPE_STRIPS. */
bool gi_uses_strips(const gpuimg_device *device);

/* The group size that programs get unless their kernels need a smaller one. */
size_t gi_largest_group(const gpuimg_device *device);

/* How many work-groups keep the device busy, when each takes an equal part of the work. */
size_t gi_busy_groups(const gpuimg_device *device);

/* Milliseconds on a wall clock that stands still while programs are built. */
double gi_clock_ms(const gpuimg_device *device);

/* Whether anything that gi_log is given goes anywhere. */
bool gi_has_log(const gpuimg_device *device);

GI_PRINTF(2) void gi_log(const gpuimg_device *device, const char *format, ...);

#endif
