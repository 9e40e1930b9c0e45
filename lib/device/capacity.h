/* The limit on a device's memory, and the error for a failed allocation. Private to this folder. */
#ifndef GI_DEVICE_CAPACITY_H
#define GI_DEVICE_CAPACITY_H

#include "device/device.h"

/* The device's memory, or as much of it as the caller allows. */
uint64_t gi_memory_limit(const gpuimg_device *device);

/* The failure for a buffer that the driver would not make. */
gpuimg_status gi_refuse_buffer(gpuimg_device *device, size_t bytes, cl_int code,
                               gpuimg_error *error);

#endif
