/* Units of length, and the voxel size of a TIFF stack. */
#ifndef GI_IO_VOLUME_CALIBRATION_H
#define GI_IO_VOLUME_CALIBRATION_H

#include "io/stack/stack.h"

#include <gpuimg/value.h>

/* Sets the axes and the unit, if the series or the resolution gives them. Either may be absent. */
void gi_calibrate(const gi_stack *stack, const gi_series *series, gi_resolution resolution,
                  gpuimg_volume *volume);

/* The metres in a unit such as "mm", "micron" or "Å"; 0 for any other word. */
double gi_metres_in(const char *name, size_t length);

#endif
