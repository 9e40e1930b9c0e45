#include "device/opencl.h"

const char *gi_cl_cause(cl_int code)
{
    switch (code) {
    case CL_DEVICE_NOT_AVAILABLE:
        return "it is busy or switched off";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
        return "it is out of memory";
    case CL_OUT_OF_RESOURCES:
        return "it is out of resources";
    case CL_OUT_OF_HOST_MEMORY:
        return "the host is out of memory";
    case CL_INVALID_BUFFER_SIZE:
        return "the buffer is larger than it allows";
    case CL_INVALID_WORK_GROUP_SIZE:
        return "the work-group is larger than it allows";
    default:
        return "its driver reports a fault";
    }
}
