/* Fitting the noise model to a survey of an image. */
#ifndef GI_NOISE_ESTIMATE_H
#define GI_NOISE_ESTIMATE_H

#include "noise/blocks.h"
#include "noise/model.h"

/* Describes channel `first` alone, or all three as colour: `basis` and `count` say which. */
gi_scene gi_describe_scene(const gi_survey *survey, unsigned first, unsigned count,
                           const gi_basis *basis);

/*
 * Estimates noise of the given kind in the same channels, as it was before clipping. A drawing, or
 * an image with a side under 3, has none.
 */
gpuimg_status gi_estimate_noise(const gi_work *work, const gi_survey *survey, unsigned first,
                                unsigned count, gi_noise_kind kind, gi_noise *noise);

#endif
