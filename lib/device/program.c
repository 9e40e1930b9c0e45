#include "device/program.h"

#include "base/size.h"
#include "device/cache.h"
#include "device/pocl.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_PROGRAM_BYTES = 2 << 20, /* in a cache; the mean is a twentieth of this */
};

/* Without -w, PoCL prints a count of warnings on the program's standard error. */
static const char options[] = "-cl-std=CL1.2 -w";

static cl_int build(const gpuimg_device *device, cl_program program)
{
    return clBuildProgram(program, 1, &device->hardware->id, options, NULL, NULL);
}

static cl_program load(const gpuimg_device *device, const char *text)
{
    size_t size = 0;
    unsigned char *binary = gi_cache_load(device->cache_dir, text, &size);
    if (!binary)
        return NULL;
    cl_program program = clCreateProgramWithBinary(device->context, 1, &device->hardware->id, &size,
                                                   (const unsigned char **)&binary, NULL, NULL);
    free(binary);
    if (program && build(device, program) != CL_SUCCESS) {
        clReleaseProgram(program);
        return NULL;
    }
    return program;
}

static void store(const gpuimg_device *device, const char *text, cl_program program)
{
    size_t size = 0;
    if (device->cache_dir)
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    unsigned char *binary = size ? malloc(size) : NULL;
    if (binary &&
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) == CL_SUCCESS)
        gi_cache_store(device->cache_dir, text, binary, size);
    free(binary);
}

/*
 * The caches grow only when something is compiled, so no other run spends time on them. Measuring
 * them takes 25,000 system calls when they are half full, so it waits until they could be full.
 */
static void evict(gpuimg_device *device)
{
    if (device->cache_headroom >= MAX_PROGRAM_BYTES) {
        device->cache_headroom -= MAX_PROGRAM_BYTES;
        return;
    }
    const uint64_t limit = device->cache_limit;
    const uint64_t own = device->cache_dir ? gi_cache_evict(device->cache_dir, limit) : 0;
    const uint64_t drivers = gi_pocl_evict(device->pocl_hold, limit);
    const uint64_t used = own > drivers ? own : drivers;
    device->cache_headroom = used < limit ? limit - used : 0;
}

static gpuimg_status explain_failure(gi_work *work, const gi_program *program, cl_int code)
{
    if (gi_is_pocl(work->device->hardware))
        GI_TRY(gi_pocl_check_writing(work->error));
    cl_device_id id = work->device->hardware->id;
    size_t size = 0;
    clGetProgramBuildInfo(program->handle, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (!log)
        return GI_NO_MEMORY(work->error);
    clGetProgramBuildInfo(program->handle, id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    gi_describe(work->error, GPUIMG_ERROR_DEVICE, "%s cannot build %s (OpenCL error %d): %s",
                work->device->hardware->name, program->source->name, code, log);
    free(log);
    return GPUIMG_ERROR_DEVICE;
}

static gpuimg_status compile(gi_work *work, gi_program *program, const char *text)
{
    if (gi_is_pocl(work->device->hardware))
        GI_TRY(gi_pocl_check_space(work->error));
    cl_int code = CL_SUCCESS;
    program->handle = clCreateProgramWithSource(work->device->context, 1, &text, NULL, &code);
    GI_TRY(gi_cl_check(code, "take a program", work->error));
    code = build(work->device, program->handle);
    if (code != CL_SUCCESS)
        return explain_failure(work, program, code);
    store(work->device, text, program->handle);
    evict(work->device);
    return GPUIMG_OK;
}

static void announce(const gpuimg_device *device, bool has_begun)
{
    if (device->params.compiling)
        device->params.compiling(device->params.log_user, has_begun);
}

static gpuimg_status load_or_compile(gi_work *work, gi_program *program, const char *text)
{
    const gpuimg_device *device = work->device;
    const double start = gi_now_ms();
    program->handle = load(device, text);
    const bool cached = program->handle != NULL;
    if (!cached) {
        announce(device, true);
        const gpuimg_status status = compile(work, program, text);
        announce(device, false);
        GI_TRY(status);
    }
    gi_log(device, "%s %s in %.1f ms", cached ? "loaded" : "compiled", program->source->name,
           gi_now_ms() - start);
    return GPUIMG_OK;
}

static gpuimg_status create_kernels(gi_work *work, gi_program *program)
{
    cl_kernel handles[GI_COUNT(program->kernels)];
    cl_uint count = 0;
    const cl_int code =
        clCreateKernelsInProgram(program->handle, GI_COUNT(handles), handles, &count);
    GI_TRY(gi_cl_check(code, "list a program's kernels", work->error));
    for (cl_uint i = 0; i < count; i++) {
        gi_kernel *kernel = &program->kernels[i];
        *kernel = (gi_kernel){.handle = handles[i]};
        clGetKernelInfo(handles[i], CL_KERNEL_FUNCTION_NAME, sizeof kernel->name - 1, kernel->name,
                        NULL);
    }
    program->kernel_count = count;
    return GPUIMG_OK;
}

/* The text names the device and driver too, so that it can serve as the cache's key. */
static gpuimg_status build_for_group(gi_work *work, gi_program *program)
{
    const gi_candidate *hardware = work->device->hardware;
    char *text = NULL;
    if (asprintf(&text,
                 "// %s; %s; %s; %s\n#define GROUP %zu\n#define STRIPS %d\n"
                 "#define NVIDIA_GENERATION %u\n#define MESA %d\n%s\n%s",
                 hardware->name, hardware->driver, hardware->platform_version, options,
                 program->group, gi_uses_strips(work->device), hardware->nvidia_generation,
                 hardware->is_mesa, program->preamble, program->source->text) < 0)
        return GI_NO_MEMORY(work->error);
    const gpuimg_status status = load_or_compile(work, program, text);
    free(text);
    GI_TRY(status);
    return create_kernels(work, program);
}

static bool fits(const gi_candidate *hardware, const gi_program *program)
{
    for (cl_uint i = 0; i < program->kernel_count; i++) {
        cl_kernel kernel = program->kernels[i].handle;
        size_t group = 0;
        cl_ulong local_memory = 0;
        clGetKernelWorkGroupInfo(kernel, hardware->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof group,
                                 &group, NULL);
        clGetKernelWorkGroupInfo(kernel, hardware->id, CL_KERNEL_LOCAL_MEM_SIZE,
                                 sizeof local_memory, &local_memory, NULL);
        if (group < program->group || local_memory > hardware->local_memory)
            return false;
    }
    return true;
}

static void unbuild(gi_program *program)
{
    while (program->kernel_count > 0)
        clReleaseKernel(program->kernels[--program->kernel_count].handle);
    if (program->handle)
        clReleaseProgram(program->handle);
    program->handle = NULL;
}

/* A kernel's limits are known only once it is built, and can be lower than the device's. */
static gpuimg_status build_to_fit(gi_work *work, gi_program *program)
{
    const gi_candidate *hardware = work->device->hardware;
    for (program->group = program->largest_group; program->group > 0; program->group /= 2) {
        GI_TRY(build_for_group(work, program));
        if (fits(hardware, program))
            return GPUIMG_OK;
        unbuild(program);
    }
    return GI_FAIL(work->error, GPUIMG_ERROR_DEVICE, "%s is too small for the kernels of %s",
                   hardware->name, program->source->name);
}

/* Takes over `preamble`. */
static gpuimg_status add_program(gi_work *work, const gi_source *source, size_t largest_group,
                                 char *preamble, gi_program **result)
{
    gi_program *program = calloc(1, sizeof *program);
    if (!program) {
        free(preamble);
        return GI_NO_MEMORY(work->error);
    }
    program->source = source;
    program->preamble = preamble;
    program->largest_group = largest_group;
    program->has_strips = gi_uses_strips(work->device);
    program->busy_groups = gi_busy_groups(work->device);

    /* Queued work must not run unseen while the clock stands still. */
    gpuimg_device *device = work->device;
    clFinish(device->queue);
    const double start = gi_now_ms();
    const gpuimg_status status = build_to_fit(work, program);
    device->build_ms += gi_now_ms() - start;
    if (status != GPUIMG_OK) {
        gi_programs_destroy(program);
        return status;
    }
    program->next = device->programs;
    *result = device->programs = program;
    return GPUIMG_OK;
}

gpuimg_status gi_program_get_within(gi_work *work, size_t largest_group, const gi_source *source,
                                    gi_program **program, const char *preamble, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, preamble);
    const int length = vasprintf(&text, preamble, arguments);
    va_end(arguments);
    if (length < 0)
        return GI_NO_MEMORY(work->error);

    largest_group = gi_min(largest_group, gi_largest_group(work->device));
    for (gi_program *known = work->device->programs; known; known = known->next) {
        if (known->source == source && known->largest_group == largest_group &&
            strcmp(known->preamble, text) == 0) {
            free(text);
            *program = known;
            return GPUIMG_OK;
        }
    }
    return add_program(work, source, largest_group, text, program);
}

size_t gi_program_group(const gi_program *program)
{
    return program->group;
}

bool gi_program_has_strips(const gi_program *program)
{
    return program->has_strips;
}

size_t gi_groups_for(const gi_program *program, size_t count)
{
    return gi_min(gi_divide_up(count, program->group), program->busy_groups);
}

const char *gi_kernel_type(gpuimg_type type)
{
    static const char *const names[] = {
        [GPUIMG_U8] = "uchar",   [GPUIMG_U16] = "ushort", [GPUIMG_F32] = "float",
        [GPUIMG_F64] = "double", [GPUIMG_U32] = "uint",   [GPUIMG_U64] = "ulong",
        [GPUIMG_C64] = "float2",
    };
    return names[type];
}

void gi_programs_destroy(gi_program *program)
{
    while (program) {
        gi_program *next = program->next;
        unbuild(program);
        free(program->preamble);
        free(program);
        program = next;
    }
}
