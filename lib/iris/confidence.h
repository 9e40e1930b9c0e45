/* The confidence that outlines are a pupil and its iris, by logistic regression. */
#ifndef GI_IRIS_CONFIDENCE_H
#define GI_IRIS_CONFIDENCE_H

#include "iris/outline.h"
#include "iris/pyramid.h"
#include "iris/rim.h"

/* From the logarithm of the odds. */
double gi_probability(double odds);

/* Ranks pupils before their limbus is known. */
double gi_pupil_score(const gi_outline *pupil);

/* The logarithm of the odds that they are. The device's log gets the cues behind it. */
double gi_eye_odds(const gi_work *work, const gi_pyramid *pyramid, const gi_outline *pupil,
                   const gi_outline *limbus);

/* Logarithms of odds. */
typedef struct gi_pupil_odds {
    double found; /* that an ellipse lies on the pupil */
    double exact; /* that it has the pupil's size, within a tenth, if it does */
} gi_pupil_odds;

/* For a pupil alone. The log gets these cues too. */
gi_pupil_odds gi_rim_odds(const gi_work *work, const gi_pyramid *pyramid, const gi_rim *rim);

#endif
