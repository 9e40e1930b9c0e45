/*
 * libgpuimg: image processing on OpenCL devices. See libgpuimg(3).
 *
 * Rules that hold in every header:
 *  - A call that can fail returns a status and describes the failure in the caller's gpuimg_error.
 *    The library never prints or exits, and has no global state.
 *  - Functions that destroy, close or release an object accept NULL.
 *  - An object is used by one thread at a time. Different objects need no locking, except that a
 *    device, the data on it and the jobs and pipelines that run on it count as one object.
 *  - A parameter struct begins with its size, so that it can grow. Fill it with its macro, as in
 *    GPUIMG_READ_PARAMS(.max_pixels = 1 << 20); members left out are zero, which is their default.
 */
#ifndef GPUIMG_GPUIMG_H
#define GPUIMG_GPUIMG_H

#include <gpuimg/array.h>
#include <gpuimg/data.h>
#include <gpuimg/device.h>
#include <gpuimg/image.h>
#include <gpuimg/io.h>
#include <gpuimg/job.h>
#include <gpuimg/operation.h>
#include <gpuimg/parallel.h>
#include <gpuimg/pipeline.h>
#include <gpuimg/status.h>
#include <gpuimg/value.h>

#endif
