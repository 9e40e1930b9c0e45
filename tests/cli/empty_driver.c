/* An OpenCL driver whose platform has no device, like a GPU's on a machine that lacks the GPU. */
#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS

#include <CL/cl_icd.h>
#include <stdio.h>
#include <string.h>

struct _cl_platform_id {
    const cl_icd_dispatch *dispatch;
};

static cl_int platform_info(cl_platform_id platform, cl_platform_info what, size_t size,
                            void *value, size_t *needed)
{
    (void)platform;
    const char *text = "Empty";
    if (what == CL_PLATFORM_EXTENSIONS)
        text = "cl_khr_icd";
    else if (what == CL_PLATFORM_VERSION)
        text = "OpenCL 1.2 Empty";
    if (needed)
        *needed = strlen(text) + 1;
    if (value)
        snprintf(value, size, "%s", text);
    return CL_SUCCESS;
}

static cl_int device_ids(cl_platform_id platform, cl_device_type type, cl_uint size,
                         cl_device_id *devices, cl_uint *count)
{
    (void)platform;
    (void)type;
    (void)size;
    (void)devices;
    if (count)
        *count = 0;
    return CL_DEVICE_NOT_FOUND;
}

static cl_int platform_ids(cl_uint size, cl_platform_id *platforms, cl_uint *count)
{
    static const cl_icd_dispatch dispatch = {
        .clGetPlatformInfo = platform_info,
        .clGetDeviceIDs = device_ids,
    };
    static struct _cl_platform_id platform = {&dispatch};
    if (platforms && size > 0)
        platforms[0] = &platform;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

void *clGetExtensionFunctionAddress(const char *func_name)
{
    if (strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0)
        return __extension__(void *) platform_ids;
    if (strcmp(func_name, "clGetPlatformInfo") == 0)
        return __extension__(void *) platform_info;
    return NULL;
}
