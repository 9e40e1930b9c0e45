/* The OpenCL 1.2 API, and its errors in words. Only this folder includes it. */
#ifndef GI_DEVICE_OPENCL_H
#define GI_DEVICE_OPENCL_H

#define CL_TARGET_OPENCL_VERSION 120
#ifdef __APPLE__
#define CL_SILENCE_DEPRECATION
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

#include "base/status.h"

const char *gi_cl_cause(cl_int code);

/* Turns a code into a status. `action` completes "the device failed to ...". */
static inline gpuimg_status gi_cl_check(cl_int code, const char *action, gpuimg_error *error)
{
    if (code == CL_SUCCESS)
        return GPUIMG_OK;
    return GI_FAIL(error, GPUIMG_ERROR_DEVICE, "the device failed to %s: %s (OpenCL error %d)",
                   action, gi_cl_cause(code), code);
}

#endif
