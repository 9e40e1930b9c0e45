#include "device/device.h"

#include "base/size.h"
#include "device/cache.h"
#include "device/pocl.h"
#include "device/program.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static gpuimg_status attach(gpuimg_device *device, const gi_candidate *hardware,
                            gpuimg_error *error)
{
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)hardware->platform_id, 0};
    cl_int code = CL_SUCCESS;
    cl_context context = clCreateContext(properties, 1, &hardware->id, NULL, NULL, &code);
    GI_TRY(gi_cl_check(code, "start", error));
    cl_command_queue queue =
        clCreateCommandQueue(context, hardware->id, CL_QUEUE_PROFILING_ENABLE, &code);
    if (code != CL_SUCCESS) {
        clReleaseContext(context);
        return gi_cl_check(code, "make a queue", error);
    }
    device->hardware = hardware;
    device->context = context;
    device->queue = queue;
    return GPUIMG_OK;
}

static gpuimg_status attach_choice(gpuimg_device *device, const char *choice, gpuimg_error *error)
{
    for (;;) {
        gi_candidate *chosen = NULL;
        GI_TRY(gi_choose(device->list, choice, &chosen, error));
        const gpuimg_status status = attach(device, chosen, error);
        if (status == GPUIMG_OK || strcasecmp(choice, "auto") != 0)
            return status;
        chosen->info.unusable = "it failed to start";
    }
}

static const char *spelled_out(const char *choice)
{
    if (!choice)
        choice = getenv("GPUIMG_DEVICE");
    return choice && *choice ? choice : "auto";
}

/* Mesa runs a CPU as it does a GPU, with the items of a group in the lanes of a vector. */
static gpuimg_kernel_shape best_shape(const gi_candidate *hardware)
{
    const bool has_strips = (hardware->type & CL_DEVICE_TYPE_CPU) && !hardware->is_mesa;
    return has_strips ? GPUIMG_SHAPE_STRIPS : GPUIMG_SHAPE_TILES;
}

static gpuimg_status start(gpuimg_device *device, gpuimg_error *error)
{
    device->pocl_hold = -1;
    GI_TRY(gi_cache_limit(&device->cache_limit, error));
    GI_TRY(gpuimg_device_list_create(&device->list, error));
    const gpuimg_status status = attach_choice(device, spelled_out(device->params.choice), error);
    for (size_t i = 0; i < device->list->count; i++) {
        const gpuimg_device_info *info = gpuimg_device_list_at(device->list, i);
        if (info->unusable)
            gi_log(device, "passed over device %zu, %s: %s", i, info->name, info->unusable);
    }
    GI_TRY(status);

    if (device->params.shape == GPUIMG_SHAPE_AUTO)
        device->params.shape = best_shape(device->hardware);
    device->cache_dir = gi_cache_dir(device->params.cache_dir);
    if (gi_is_pocl(device->hardware))
        device->pocl_hold = gi_pocl_hold();
    device->params.choice = device->params.cache_dir = NULL;
    gi_log(device, "kernels work in %s", gi_uses_strips(device) ? "strips" : "tiles");
    return GPUIMG_OK;
}

gpuimg_status gpuimg_device_open(const gpuimg_device_params *params, gpuimg_device **device,
                                 gpuimg_error *error)
{
    *device = calloc(1, sizeof **device);
    if (!*device)
        return GI_NO_MEMORY(error);
    gi_params_copy(&(*device)->params, sizeof(*device)->params, params);
    const gpuimg_status status = start(*device, error);
    if (status != GPUIMG_OK) {
        gpuimg_device_close(*device);
        *device = NULL;
    }
    return status;
}

void gpuimg_device_close(gpuimg_device *device)
{
    if (!device)
        return;
    if (device->queue) {
        clFinish(device->queue);
        gi_programs_destroy(device->programs);
        gi_pool_trim(&device->pool, 0);
        clReleaseCommandQueue(device->queue);
        clReleaseContext(device->context);
    }
    gpuimg_device_list_destroy(device->list);
    if (device->pocl_hold >= 0)
        close(device->pocl_hold);
    free(device->cache_dir);
    free(device);
}

const gpuimg_device_info *gpuimg_device_describe(const gpuimg_device *device)
{
    return &device->hardware->info;
}

bool gpuimg_device_matches(const gpuimg_device *device, const char *choice)
{
    gi_candidate *chosen = NULL;
    return gi_choose(device->list, spelled_out(choice), &chosen, NULL) == GPUIMG_OK &&
           chosen == device->hardware;
}

gpuimg_status gpuimg_device_finish(gpuimg_device *device, gpuimg_error *error)
{
    return gi_cl_check(clFinish(device->queue), "finish its work", error);
}

bool gi_uses_strips(const gpuimg_device *device)
{
    return device->params.shape == GPUIMG_SHAPE_STRIPS;
}

size_t gi_largest_group(const gpuimg_device *device)
{
    size_t group = gi_uses_strips(device) ? 1 : 256;
    while (group > 1 && group > device->hardware->max_group)
        group /= 2;
    return group;
}

size_t gi_busy_groups(const gpuimg_device *device)
{
    /* A GPU's compute unit holds eight groups of 256; a few strips a core even out their speeds. */
    return gi_max(device->hardware->info.compute_units, 1) * (gi_uses_strips(device) ? 4 : 8);
}

double gi_now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

double gi_clock_ms(const gpuimg_device *device)
{
    return gi_now_ms() - device->build_ms;
}

bool gi_has_log(const gpuimg_device *device)
{
    return device->params.log != NULL;
}

void gi_log(const gpuimg_device *device, const char *format, ...)
{
    if (!device->params.log)
        return;
    char line[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    device->params.log(device->params.log_user, line);
}
