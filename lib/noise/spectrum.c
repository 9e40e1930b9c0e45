/*
 * Going from fine to coarse, the noise grows by some power of the floor's rise, from 0 for texture
 * to about 1 for noise. That power is a logistic function of the cues below. Noise lies on many
 * blocks alike, is faint, and levels off at coarser scales; texture does none of these.
 */
#include "noise/spectrum.h"

#include "base/size.h"

#include <math.h>

enum {
    BIAS,
    NEXT_RISE,   /* of the floor, to the next level */
    FRACTION,    /* of the blocks that lie on the floor */
    AMPLITUDE,   /* of the floor, against the image's peak */
    RISE,        /* of the floor, above the noise of the level before */
    LAST_GROWTH, /* of the noise, at the level before */
    CHROMINANCE, /* 1 or 0 */
    LEVEL,
    CUES,
};

/* From tests/bench/fit_noise.py. */
static const double weights[CUES] = {
    [BIAS] = 2.38,  [NEXT_RISE] = -0.17,  [FRACTION] = 1.57,    [AMPLITUDE] = -0.70,
    [RISE] = -0.32, [LAST_GROWTH] = 2.78, [CHROMINANCE] = 2.11, [LEVEL] = -2.23,
};
static const double greatest_power = 1.05;

/* Ratios are logarithms. The offsets centre the cues on their typical values. */
static double log_odds(const gi_floors *floors, size_t level, double rise, double last_growth)
{
    const double floor = floors->octaves[level];
    const double next = level + 1 < floors->levels ? floors->octaves[level + 1] : 6 * floor;
    const double cues[CUES] = {
        [BIAS] = 1,
        [NEXT_RISE] = gi_clamp(log(next / floor), 0, 2.5) - 1,
        [FRACTION] = log(floors->fractions[level]) + 1.5,
        [AMPLITUDE] = gi_clamp(log(floor / floors->peak) + 8, -2, 9),
        [RISE] = gi_clamp(rise, 0, 4),
        [LAST_GROWTH] = gi_clamp(last_growth, 0, 2),
        [CHROMINANCE] = floors->is_chrominance,
        [LEVEL] = (double)level,
    };
    double sum = 0;
    for (int cue = 0; cue < CUES; cue++)
        sum += weights[cue] * cues[cue];
    return sum;
}

void gi_fit_spectrum(const gi_floors *floors, bool is_known_coarse,
                     double spectrum[GI_NOISE_LEVELS])
{
    double noise = floors->corner;
    double growth = 0;
    for (size_t level = 0; level < GI_NOISE_LEVELS; level++) {
        if (level < floors->levels) {
            const double rise = log(floors->octaves[level] / noise);
            const double odds = log_odds(floors, level, rise, growth) + (is_known_coarse ? 4 : 0);
            growth = fmin(rise, 5) * (rise > 0 ? greatest_power / (1 + exp(-odds)) : 0.5);
            noise *= exp(growth);
        }
        spectrum[level] = noise;
    }
}
