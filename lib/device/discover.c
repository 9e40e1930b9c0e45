#include "device/discover.h"

#include "base/memory.h"
#include "base/size.h"
#include "device/pocl.h"

#include <stdlib.h>
#include <string.h>

#define DRIVERS                                                                                   \
    "nvidia-opencl-icd for NVIDIA, mesa-opencl-icd or ROCm for AMD, intel-opencl-icd for Intel, " \
    "or pocl-opencl-icd to use the CPU; see 'man gpuimg-devices'"

enum {
    MAX_PLATFORMS = 32,
    MAX_DEVICES = 64,             /* on one platform */
    MIN_LOCAL_MEMORY = 32 * 1024, /* what OpenCL 1.2 promises */
    NVIDIA_GENERATION =
        0x4000, /* CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, which Apple's headers lack */
};

/* A query that fails leaves zero, which every caller treats as "no". */
static uint64_t query_ulong(cl_device_id id, cl_device_info what)
{
    cl_ulong value = 0;
    clGetDeviceInfo(id, what, sizeof value, &value, NULL);
    return value;
}

static unsigned query_uint(cl_device_id id, cl_device_info what)
{
    cl_uint value = 0;
    clGetDeviceInfo(id, what, sizeof value, &value, NULL);
    return value;
}

static bool speaks_opencl_1_2(cl_device_id id)
{
    char version[256] = "";
    clGetDeviceInfo(id, CL_DEVICE_OPENCL_C_VERSION, sizeof version - 1, version, NULL);
    return strcmp(version, "OpenCL C 1.2") >= 0;
}

static const char *why_unusable(const gi_candidate *candidate)
{
    if (!query_uint(candidate->id, CL_DEVICE_AVAILABLE))
        return "its driver says that it is not available";
    if (!query_uint(candidate->id, CL_DEVICE_COMPILER_AVAILABLE))
        return "its driver has no compiler";
    if (!speaks_opencl_1_2(candidate->id))
        return "it lacks OpenCL C 1.2";
    if (!query_uint(candidate->id, CL_DEVICE_ENDIAN_LITTLE))
        return "it is big-endian";
    if (candidate->local_memory < MIN_LOCAL_MEMORY)
        return "it has less than 32 KiB of local memory";
    return NULL;
}

static const char *kind_name(cl_device_type type)
{
    if (type & CL_DEVICE_TYPE_GPU)
        return "gpu";
    return type & CL_DEVICE_TYPE_CPU ? "cpu" : "accelerator";
}

static void examine(gi_candidate *c, size_t index)
{
    clGetDeviceInfo(c->id, CL_DEVICE_NAME, sizeof c->name - 1, c->name, NULL);
    clGetDeviceInfo(c->id, CL_DRIVER_VERSION, sizeof c->driver - 1, c->driver, NULL);
    clGetDeviceInfo(c->id, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof c->max_group, &c->max_group, NULL);
    clGetPlatformInfo(c->platform_id, CL_PLATFORM_NAME, sizeof c->platform - 1, c->platform, NULL);
    clGetPlatformInfo(c->platform_id, CL_PLATFORM_VERSION, sizeof c->platform_version - 1,
                      c->platform_version, NULL);
    c->type = query_ulong(c->id, CL_DEVICE_TYPE);
    c->local_memory = query_ulong(c->id, CL_DEVICE_LOCAL_MEM_SIZE);
    c->max_allocation = query_ulong(c->id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    if (strstr(c->platform, "NVIDIA"))
        c->nvidia_generation = query_uint(c->id, NVIDIA_GENERATION);
    c->is_mesa = strcmp(c->platform, "rusticl") == 0;

    c->info = (gpuimg_device_info){
        .index = index,
        .name = c->name,
        .platform = c->platform,
        .driver = c->driver,
        .kind = kind_name(c->type),
        .unusable = why_unusable(c),
        .shares_memory = query_uint(c->id, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0,
        .has_f64 = query_ulong(c->id, CL_DEVICE_DOUBLE_FP_CONFIG) != 0,
        .compute_units = query_uint(c->id, CL_DEVICE_MAX_COMPUTE_UNITS),
        .memory = query_ulong(c->id, CL_DEVICE_GLOBAL_MEM_SIZE),
    };
}

/* A platform that has no device, or fails to list them, adds nothing. */
static gpuimg_status add_platform(gpuimg_device_list *list, cl_platform_id platform,
                                  gpuimg_error *error)
{
    cl_device_id ids[MAX_DEVICES];
    cl_uint count = 0;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count) != CL_SUCCESS)
        return GPUIMG_OK;
    for (size_t i = 0; i < gi_min(count, MAX_DEVICES); i++) {
        gi_candidate *grown =
            gi_grow(list->candidates, &list->capacity, list->count + 1, sizeof *grown);
        if (!grown)
            return GI_NO_MEMORY(error);
        list->candidates = grown;
        grown[list->count++] = (gi_candidate){.platform_id = platform, .id = ids[i]};
    }
    return GPUIMG_OK;
}

static gpuimg_status fill(gpuimg_device_list *list, gpuimg_error *error)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) != CL_SUCCESS || count == 0)
        return GI_FAIL(error, GPUIMG_ERROR_DEVICE,
                       "no OpenCL driver is installed; install " DRIVERS);
    for (size_t i = 0; i < gi_min(count, MAX_PLATFORMS); i++)
        GI_TRY(add_platform(list, platforms[i], error));
    if (list->count == 0)
        return GI_FAIL(
            error, GPUIMG_ERROR_DEVICE,
            "no OpenCL driver shows a device; Mesa needs RUSTICL_ENABLE=radeonsi or iris, "
            "and PoCL a writable POCL_CACHE_DIR; or install " DRIVERS);

    for (size_t i = 0; i < list->count; i++)
        examine(&list->candidates[i], i);
    gi_candidate *best = NULL;
    if (gi_choose(list, "auto", &best, NULL) == GPUIMG_OK)
        best->info.is_auto = true;
    return GPUIMG_OK;
}

gpuimg_status gpuimg_device_list_create(gpuimg_device_list **list, gpuimg_error *error)
{
    *list = calloc(1, sizeof **list);
    if (!*list)
        return GI_NO_MEMORY(error);
    const gpuimg_status status = fill(*list, error);
    gi_pocl_sweep();
    if (status != GPUIMG_OK) {
        gpuimg_device_list_destroy(*list);
        *list = NULL;
    }
    return status;
}

const gpuimg_device_info *gpuimg_device_list_at(const gpuimg_device_list *list, size_t index)
{
    return index < list->count ? &list->candidates[index].info : NULL;
}

void gpuimg_device_list_destroy(gpuimg_device_list *list)
{
    if (!list)
        return;
    free(list->candidates);
    free(list);
}
