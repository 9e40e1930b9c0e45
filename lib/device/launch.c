/* The one place where kernels are launched. */
#include "device/array.h"
#include "device/program.h"

#include <string.h>

static gi_kernel *find_kernel(gi_program *program, const char *name)
{
    for (cl_uint i = 0; i < program->kernel_count; i++)
        if (strcmp(program->kernels[i].name, name) == 0)
            return &program->kernels[i];
    return NULL;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, const gi_argument *argument)
{
    if (argument->size > 0)
        return clSetKernelArg(kernel, index, argument->size, argument->value);
    return clSetKernelArg(kernel, index, sizeof(cl_mem),
                          argument->array ? &argument->array->memory : NULL);
}

static cl_int enqueue(const gpuimg_device *device, const gi_kernel *kernel, size_t groups,
                      size_t group, cl_event *event)
{
    const size_t items = groups * group;
    return clEnqueueNDRangeKernel(device->queue, kernel->handle, 1, NULL, &items, &group, 0, NULL,
                                  event);
}

static double running_ms(cl_event event)
{
    cl_ulong start = 0;
    cl_ulong end = 0;
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    return (double)(end - start) * 1e-6;
}

/*
 * Runs a launch alone and times it. Drivers finish compiling a kernel at its first launch, so
 * whatever that one takes beyond its running time counts as building.
 */
static cl_int run_alone(gpuimg_device *device, gi_kernel *kernel, size_t groups, size_t group)
{
    cl_int code = clFinish(device->queue);
    const double start = gi_now_ms();
    cl_event event = NULL;
    if (code == CL_SUCCESS)
        code = enqueue(device, kernel, groups, group, &event);
    if (code != CL_SUCCESS)
        return code;
    code = clWaitForEvents(1, &event);
    const double waited = gi_now_ms() - start;
    const double running = running_ms(event);
    clReleaseEvent(event);

    if (!kernel->has_run && waited > running)
        device->build_ms += waited - running;
    kernel->has_run = true;
    if (device->params.trace)
        gi_log(device, "%s: %zu groups of %zu in %.4f ms", kernel->name, groups, group, running);
    return code;
}

void gi_set_cancellation(gpuimg_device *device, gi_cancellation cancellation)
{
    device->cancellation = cancellation;
}

static bool is_cancelled(const gpuimg_device *device)
{
    const gi_cancellation *own = &device->cancellation;
    return (own->is_cancelled && own->is_cancelled(own->user)) ||
           (device->params.is_cancelled && device->params.is_cancelled(device->params.log_user));
}

gpuimg_status gi_launch(gi_work *work, gi_program *program, const char *kernel, size_t groups,
                        const gi_argument *arguments, size_t count)
{
    if (groups == 0)
        return GPUIMG_OK;
    gpuimg_device *device = work->device;
    if (is_cancelled(device))
        return GI_FAIL(work->error, GPUIMG_ERROR_INPUT, "the work was cancelled");
    gi_kernel *found = find_kernel(program, kernel);
    cl_int code = found ? CL_SUCCESS : CL_INVALID_KERNEL_NAME;
    for (cl_uint i = 0; i < count && code == CL_SUCCESS; i++)
        code = set_argument(found->handle, i, &arguments[i]);

    if (code == CL_SUCCESS)
        code = found->has_run && !device->params.trace
                   ? enqueue(device, found, groups, program->group, NULL)
                   : run_alone(device, found, groups, program->group);
    if (code != CL_SUCCESS)
        return GI_FAIL(
            work->error, GPUIMG_ERROR_DEVICE,
            "the device failed to run %s of %s in %zu groups of %zu: %s (OpenCL error %d)", kernel,
            program->source->name, groups, program->group, gi_cl_cause(code), code);
    return GPUIMG_OK;
}
