/* Units of length, and the voxel size of a TIFF stack. */
#ifndef GI_IO_VOLUME_CALIBRATION_H
#define GI_IO_VOLUME_CALIBRATION_H

#include "io/stack/stack.h"

#include <gpuimg/value.h>

/* Sets what geometry the series or the resolution gives. `stack` and `series` may be NULL. */
void gi_calibrate(const gi_stack *stack, const gi_series *series, gi_resolution resolution,
                  gpuimg_volume *volume);

/* The metres in a unit such as "mm", "micron" or "Å"; 0 for any other word. */
double gi_metres_in(const char *name, size_t length);

typedef struct gi_named_unit {
    const char *name;
    double metres;
} gi_named_unit;

/* The unit in which to write lengths that are in one of so many metres: the next that is common. */
gi_named_unit gi_common_unit(double metres);

/* The lengths of the axes, in the common unit. */
gi_pixel_size gi_pixel_size_of(const gpuimg_volume *geometry);

#endif
