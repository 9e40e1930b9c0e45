/* OpenCL has no call for pinned memory, but drivers pin a host buffer that stays mapped.
 */
#include "device/device.h"

#include <stdlib.h>

struct gpuimg_pinned {
    cl_command_queue queue;
    cl_mem memory;
    void *data;
};

gpuimg_status gpuimg_pinned_create(const gpuimg_device *device, size_t bytes,
                                   gpuimg_pinned **pinned, gpuimg_error *error)
{
    gpuimg_pinned *made = calloc(1, sizeof *made);
    *pinned = NULL;
    if (!made)
        return GI_NO_MEMORY(error);
    cl_int code = CL_SUCCESS;
    made->queue = device->queue;
    made->memory = clCreateBuffer(device->context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &code);
    if (code == CL_SUCCESS)
        made->data = clEnqueueMapBuffer(made->queue, made->memory, CL_TRUE,
                                        CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &code);
    if (code == CL_SUCCESS)
        *pinned = made;
    else
        gpuimg_pinned_destroy(made);
    return gi_cl_check(code, "pin host memory", error);
}

void *gpuimg_pinned_data(const gpuimg_pinned *pinned)
{
    return pinned->data;
}

void gpuimg_pinned_destroy(gpuimg_pinned *pinned)
{
    if (!pinned)
        return;
    if (pinned->data)
        clEnqueueUnmapMemObject(pinned->queue, pinned->memory, pinned->data, 0, NULL, NULL);
    if (pinned->memory)
        clReleaseMemObject(pinned->memory);
    free(pinned);
}
