/* Estimating the noise in a picture. */
#ifndef GI_DIFFUSE_NOISE_H
#define GI_DIFFUSE_NOISE_H

#include "diffuse/picture.h"

/*
 * The deviation that white noise had before it was clipped at the picture's lowest and highest
 * values, from the parts with the least texture. It is 0 if nearly all of the picture is perfectly
 * flat. The planes must be of GPUIMG_F32.
 */
gpuimg_status gi_estimate_noise(gi_work *work, const gi_picture *picture, double *noise);

#endif
