/* The OpenCL calls that gpuimg makes. Those that make or release an object also count it. */
#include "device/opencl.h"

#include "inject.h"

#include <stdatomic.h>

static atomic_long objects;

long opencl_objects(void)
{
    return objects;
}

#define LIST(...) __VA_ARGS__
#define STRIKES(name) fault_strikes(FAULT_DEVICE, #name)

/* `made` is the number of objects that a successful call leaves. */
#define FALLIBLE(name, made, parameters, arguments)                                        \
    WRAP(cl_int, name, LIST parameters)                                                    \
    {                                                                                      \
        const cl_int code = STRIKES(name) ? CL_OUT_OF_RESOURCES : __real_##name arguments; \
        objects += code == CL_SUCCESS ? (made) : 0;                                        \
        return code;                                                                       \
    }

#define MAKER(type, name, parameters, arguments)                                \
    WRAP(type, name, LIST parameters, cl_int *code)                             \
    {                                                                           \
        if (code)                                                               \
            *code = CL_OUT_OF_RESOURCES;                                        \
        type made = STRIKES(name) ? NULL : __real_##name(LIST arguments, code); \
        objects += made != NULL;                                                \
        return made;                                                            \
    }

/* These do their work even as they fail: a device that is lost has stopped, and holds nothing. */
#define FINAL(name, released, parameters, arguments)       \
    WRAP(cl_int, name, LIST parameters)                    \
    {                                                      \
        const cl_int code = __real_##name arguments;       \
        objects -= (released);                             \
        return STRIKES(name) ? CL_OUT_OF_RESOURCES : code; \
    }

#define ANSWER cl_uint what, size_t size, void *value, size_t *needed
#define ANSWERED what, size, value, needed
#define ORDER cl_uint waits, const cl_event *events, cl_event *event
#define ORDERED waits, events, event
#define BLOCK cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset, size_t size
#define BLOCKED queue, memory, blocks, offset, size
#define REGION                                                                                    \
    cl_command_queue queue, cl_mem memory, cl_bool blocks, const size_t *origin,                  \
        const size_t *host_origin, const size_t *size, size_t row, size_t slice, size_t host_row, \
        size_t host_slice
#define REGIONED queue, memory, blocks, origin, host_origin, size, row, slice, host_row, host_slice

/* clang-format off */
FALLIBLE(clGetPlatformIDs, 0, (cl_uint room, cl_platform_id *ids, cl_uint *count),
         (room, ids, count))
FALLIBLE(clGetDeviceIDs, 0,
         (cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *ids,
          cl_uint *count),
         (platform, type, room, ids, count))
FALLIBLE(clGetPlatformInfo, 0, (cl_platform_id platform, ANSWER), (platform, ANSWERED))
FALLIBLE(clGetDeviceInfo, 0, (cl_device_id id, ANSWER), (id, ANSWERED))
FALLIBLE(clGetProgramInfo, 0, (cl_program program, ANSWER), (program, ANSWERED))
FALLIBLE(clGetProgramBuildInfo, 0, (cl_program program, cl_device_id id, ANSWER),
         (program, id, ANSWERED))
FALLIBLE(clGetKernelInfo, 0, (cl_kernel kernel, ANSWER), (kernel, ANSWERED))
FALLIBLE(clGetKernelWorkGroupInfo, 0, (cl_kernel kernel, cl_device_id id, ANSWER),
         (kernel, id, ANSWERED))
FALLIBLE(clGetEventProfilingInfo, 0, (cl_event event, ANSWER), (event, ANSWERED))

MAKER(cl_context, clCreateContext,
      (const cl_context_properties *properties, cl_uint count, const cl_device_id *ids,
       void (CL_CALLBACK *notify)(const char *, const void *, size_t, void *), void *user),
      (properties, count, ids, notify, user))
MAKER(cl_command_queue, clCreateCommandQueue,
      (cl_context context, cl_device_id id, cl_command_queue_properties properties),
      (context, id, properties))
MAKER(cl_mem, clCreateBuffer, (cl_context context, cl_mem_flags flags, size_t size, void *host),
      (context, flags, size, host))
MAKER(cl_program, clCreateProgramWithSource,
      (cl_context context, cl_uint count, const char **texts, const size_t *lengths),
      (context, count, texts, lengths))
MAKER(cl_program, clCreateProgramWithBinary,
      (cl_context context, cl_uint count, const cl_device_id *ids, const size_t *sizes,
       const unsigned char **binaries, cl_int *codes),
      (context, count, ids, sizes, binaries, codes))
MAKER(void *, clEnqueueMapBuffer,
      (cl_command_queue queue, cl_mem memory, cl_bool blocks, cl_map_flags flags, size_t offset,
       size_t size, ORDER),
      (queue, memory, blocks, flags, offset, size, ORDERED))

FALLIBLE(clBuildProgram, 0,
         (cl_program program, cl_uint count, const cl_device_id *ids, const char *options,
          void (CL_CALLBACK *notify)(cl_program, void *), void *user),
         (program, count, ids, options, notify, user))
FALLIBLE(clCreateKernelsInProgram, *count,
         (cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *count),
         (program, room, kernels, count))
FALLIBLE(clSetKernelArg, 0, (cl_kernel kernel, cl_uint index, size_t size, const void *value),
         (kernel, index, size, value))
FALLIBLE(clSetMemObjectDestructorCallback, 0,
         (cl_mem memory, void (CL_CALLBACK *notify)(cl_mem, void *), void *user),
         (memory, notify, user))

FALLIBLE(clEnqueueNDRangeKernel, event != NULL,
         (cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
          const size_t *items, const size_t *group, ORDER),
         (queue, kernel, dimensions, offset, items, group, ORDERED))
FALLIBLE(clEnqueueReadBuffer, 0, (BLOCK, void *host, ORDER), (BLOCKED, host, ORDERED))
FALLIBLE(clEnqueueWriteBuffer, 0, (BLOCK, const void *host, ORDER), (BLOCKED, host, ORDERED))
FALLIBLE(clEnqueueReadBufferRect, 0, (REGION, void *host, ORDER), (REGIONED, host, ORDERED))
FALLIBLE(clEnqueueWriteBufferRect, 0, (REGION, const void *host, ORDER), (REGIONED, host, ORDERED))
FALLIBLE(clEnqueueCopyBuffer, 0,
         (cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
          size_t size, ORDER),
         (queue, from, to, from_offset, to_offset, size, ORDERED))
FALLIBLE(clEnqueueFillBuffer, 0,
         (cl_command_queue queue, cl_mem memory, const void *pattern, size_t pattern_size,
          size_t offset, size_t size, ORDER),
         (queue, memory, pattern, pattern_size, offset, size, ORDERED))
FALLIBLE(clEnqueueMigrateMemObjects, 0,
         (cl_command_queue queue, cl_uint count, const cl_mem *memories,
          cl_mem_migration_flags flags, ORDER),
         (queue, count, memories, flags, ORDERED))

FINAL(clFinish, 0, (cl_command_queue queue), (queue))
FINAL(clWaitForEvents, 0, (cl_uint count, const cl_event *events), (count, events))
FINAL(clEnqueueUnmapMemObject, 1, (cl_command_queue queue, cl_mem memory, void *host, ORDER),
      (queue, memory, host, ORDERED))
FINAL(clReleaseEvent, 1, (cl_event event), (event))
FINAL(clReleaseKernel, 1, (cl_kernel kernel), (kernel))
FINAL(clReleaseProgram, 1, (cl_program program), (program))
FINAL(clReleaseMemObject, 1, (cl_mem memory), (memory))
FINAL(clReleaseCommandQueue, 1, (cl_command_queue queue), (queue))
FINAL(clReleaseContext, 1, (cl_context context), (context))
/* clang-format on */
