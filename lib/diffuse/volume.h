/* Denoising a volume by nonlinear diffusion, in semi-implicit steps on a single grid. */
#ifndef GI_DIFFUSE_VOLUME_H
#define GI_DIFFUSE_VOLUME_H

#include "diffuse/diffusion.h"

/* How a tall image makes a volume. Lengths of the schedule are in units of the shortest side. */
typedef struct gi_voxels {
    size_t depth;
    double sides[3];
} gi_voxels;

/* As gi_diffuse, for one channel in floats. It takes the finest stage, and no solver's options. */
gpuimg_status gi_diffuse_volume(gi_work *work, const gi_diffusion *diffusion, gi_voxels voxels,
                                gi_tally *tally, gpuimg_array *result);

/* About the device memory that this takes, without the volume and the result. */
size_t gi_volume_diffusion_bytes(const gpuimg_layout *plane);

#endif
