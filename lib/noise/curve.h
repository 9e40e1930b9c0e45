/* How the noise's variance depends on the brightness. */
#ifndef GI_NOISE_CURVE_H
#define GI_NOISE_CURVE_H

#include "noise/floor.h"
#include "noise/model.h"

enum {
    GI_BRIGHTNESS_BINS = 24,
};

/* The floors of the brightness bins of one level, darkest first. Bins with few blocks are merged.
 */
typedef struct gi_profile {
    gi_floor floors[GI_BRIGHTNESS_BINS];
    size_t count;
    double darkest, brightest; /* of the blocks */
} gi_profile;

/* Takes at least one reading. `sorted` and `scratch` have room for as many items. */
gi_profile gi_profile_of(const gi_reading *readings, size_t count, gi_reading *sorted,
                         float *scratch);

/* Whether the flattest bins have about as much energy in the corner band as in the low band. */
bool gi_profile_is_white(const gi_profile *profile);

typedef enum gi_shape {
    GI_ANY_SHAPE,
    GI_CONSTANT_SHAPE,
    GI_LINEAR_SHAPE, /* as from counting photons */
    GI_FREE_SHAPE,   /* as after a tone curve */
} gi_shape;

typedef struct gi_fit {
    gi_shape shape;
    gi_curve curve;
    double gain, offset; /* of a linear shape */
} gi_fit;

/*
 * Fits the simplest shape that explains the profile, or the one that is asked for; a linear shape
 * must rise. White noise is taken from the corner band, and any other from the top octave.
 */
gi_fit gi_fit_curve(const gi_profile *profile, bool is_white, gi_shape shape);

#endif
