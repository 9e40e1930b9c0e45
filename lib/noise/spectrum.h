/* How the noise depends on the scale: telling correlated noise from texture. */
#ifndef GI_NOISE_SPECTRUM_H
#define GI_NOISE_SPECTRUM_H

#include "noise/blocks.h"
#include "noise/model.h"

/* The floors of one component, as variances at the image's typical brightness. */
typedef struct gi_floors {
    bool is_chrominance;
    size_t levels;
    double peak;   /* the square of the largest luminance */
    double corner; /* the corner band of level 0, which is taken to be noise */
    double octaves[GI_BLOCK_LEVELS];
    double fractions[GI_BLOCK_LEVELS]; /* of the blocks, that lie on the floor */
} gi_floors;

/* Fills in the noise's variance at each level. `is_known_coarse` gives the doubt to the noise. */
void gi_fit_spectrum(const gi_floors *floors, bool is_known_coarse,
                     double spectrum[GI_NOISE_LEVELS]);

#endif
