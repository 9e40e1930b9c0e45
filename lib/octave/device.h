/* The device that stays open between calls. */
#ifndef OCTAVE_DEVICE_H
#define OCTAVE_DEVICE_H

#include "support.h"

/* Opens the default one if none is open. */
gpuimg_status device_get(gpuimg_device **device, gpuimg_error *error);

/* Changes nothing if that fails, or if this is the open device. `memory` is a limit, or 0. */
gpuimg_status device_choose(const char *choice, uint64_t memory, gpuimg_error *error);

/* Frees all that is on it, so that every handle becomes stale. */
void device_close(void);

/* A struct that describes the open device. */
gpuimg_status device_describe(mxArray **description, gpuimg_error *error);

/* The same for every device of the machine. */
gpuimg_status device_describe_all(mxArray **descriptions, gpuimg_error *error);

#endif
