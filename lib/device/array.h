/* The private structure of a device array. Its rows are always gi_layout_stride bytes apart. */
#ifndef GI_DEVICE_ARRAY_H
#define GI_DEVICE_ARRAY_H

#include "device/device.h"

struct gpuimg_array {
    gpuimg_device *device;
    gpuimg_layout layout;
    size_t references;
    cl_mem memory;
    gi_buffer *buffer;   /* holds `memory`; NULL if that wraps the caller's pixels */
    void *mapped;        /* the view, where memory is shared */
    gpuimg_image mirror; /* the view, where it is not */
};

/* Makes an array, not initialised, with one reference. */
gpuimg_status gi_array_create(gpuimg_device *device, const gpuimg_layout *layout,
                              gpuimg_array **array, gpuimg_error *error);

#endif
