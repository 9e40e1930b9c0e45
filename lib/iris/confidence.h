/* The confidence that two outlines are a pupil and its iris, by logistic regression. */
#ifndef GI_IRIS_CONFIDENCE_H
#define GI_IRIS_CONFIDENCE_H

#include "iris/outline.h"
#include "iris/pyramid.h"

/* Ranks pupils before their limbus is known. */
double gi_pupil_score(const gi_outline *pupil);

/* The logarithm of the odds that they are. The device's log gets the cues behind it. */
double gi_eye_odds(const gi_work *work, const gi_pyramid *pyramid, const gi_outline *pupil,
                   const gi_outline *limbus);

#endif
