/* Copying one channel of an image to a solver's plane and back, in floats or in fixed point. */
#ifndef GI_SOLVE_CHANNEL_H
#define GI_SOLVE_CHANNEL_H

#include "solve/plane.h"

/* Sets `plane` to one channel of an image, divided by `unit`. */
gpuimg_status gi_unpack(gi_work *work, const gpuimg_array *image, unsigned channel, double unit,
                        gpuimg_array *plane);

/* Sets one channel of an image to the plane times `unit`, rounded and clamped if it is of integers.
 */
gpuimg_status gi_pack(gi_work *work, const gpuimg_array *plane, double unit, unsigned channel,
                      gpuimg_array *image);

/* The same for signed fixed-point codes over -1..1, kept in an array of GPUIMG_U8 or GPUIMG_U16. */
gpuimg_status gi_encode(gi_work *work, const gpuimg_array *plane, gpuimg_array *codes);
gpuimg_status gi_decode(gi_work *work, const gpuimg_array *codes, gpuimg_array *plane);

#endif
