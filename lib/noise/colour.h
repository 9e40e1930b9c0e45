/* How the three channels of an image relate: in their pictures, and in their noise. */
#ifndef GI_NOISE_COLOUR_H
#define GI_NOISE_COLOUR_H

#include "noise/blocks.h"
#include "noise/model.h"

/*
 * From 0 to 1: how well the detail of the most independent channel follows that of the others.
 * It is high for red, green and blue, and low for separate stains or an empty channel.
 */
double gi_channel_agreement(const gi_survey *survey);

/* The basis whose luminance has the least noise. `scratch` has room for a float for each block. */
gi_basis gi_choose_basis(const gi_survey *survey, float *scratch);

/* A block's covariance of two components, given as weights of the channels. */
static inline double gi_covariance(const struct gi_moments *m, const double a[3], const double b[3])
{
    return a[0] * b[0] * m->squares[0] + (a[0] * b[1] + a[1] * b[0]) * m->products[0] +
           a[1] * b[1] * m->squares[1] + (a[1] * b[2] + a[2] * b[1]) * m->products[1] +
           a[2] * b[2] * m->squares[2] + (a[2] * b[0] + a[0] * b[2]) * m->products[2];
}

#endif
