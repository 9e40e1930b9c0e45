/* The confidence that outlines are a pupil and its iris, by logistic regression. */
#ifndef GI_IRIS_CONFIDENCE_H
#define GI_IRIS_CONFIDENCE_H

#include "iris/outline.h"
#include "iris/pyramid.h"
#include "iris/rim.h"
#include "iris/roll.h"

/* From the logarithm of the odds. */
double gi_probability(double odds);

/* Logarithms of odds. */
typedef struct gi_pupil_odds {
    double found; /* that an ellipse lies on the pupil */
    double exact; /* that it has the pupil's size, within a tenth, if it does */
} gi_pupil_odds;

/* For a pupil alone. The device's log gets the cues behind them. */
gi_pupil_odds gi_rim_odds(const gi_work *work, const gi_pyramid *pyramid, const gi_rim *rim);

/* The logarithm of the odds that both outlines are right. The log gets these cues too. */
double gi_eye_odds(const gi_work *work, const gi_pyramid *pyramid, const gi_rim *pupil,
                   gi_pupil_odds pupil_odds, gi_roll roll, const gi_outline *limbus);

#endif
