/* The colour channels of an image as planes. */
#ifndef GI_DIFFUSE_PICTURE_H
#define GI_DIFFUSE_PICTURE_H

#include "solve/plane.h"

typedef struct gi_picture {
    gpuimg_array *planes[3];
    unsigned channels;      /* 1 or 3 */
    double lowest, highest; /* of its samples as they came */
} gi_picture;

/* The root of the channels' mean variance. */
gpuimg_status gi_picture_spread(gi_work *work, const gi_picture *picture, double *spread);

/*
 * Brings the planes into -1..1, which suits fixed point and makes a relative tolerance mean the
 * same for every image. Colour becomes a luminance and two chrominances. White noise stays white,
 * and its deviation is multiplied by gi_picture_gain. The picture must not be flat.
 */
gpuimg_status gi_picture_normalise(gi_work *work, const gi_picture *picture);
gpuimg_status gi_picture_restore(gi_work *work, const gi_picture *picture);
double gi_picture_gain(const gi_picture *picture);

#endif
