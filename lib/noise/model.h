/*
 * The noise model that gpuimg-denoise(1) describes. In component c, at level l and at brightness m,
 * the noise is as strong as white noise of variance spectrum[c][l] times the curve at m.
 */
#ifndef GI_NOISE_MODEL_H
#define GI_NOISE_MODEL_H

#include <stdbool.h>

enum {
    GI_NOISE_LEVELS = 4,
    GI_KNOTS = 8,
};

typedef enum gi_noise_kind {
    GI_ANY_NOISE,
    GI_WHITE_NOISE,
    GI_PHOTON_NOISE, /* white, with a variance that depends on the brightness */
    GI_COARSE_NOISE, /* correlated between neighbours; it may depend on the brightness too */
} gi_noise_kind;

/* Linear between its knots, which ascend, and constant beyond them. */
typedef struct gi_curve {
    double knots[GI_KNOTS];
    double values[GI_KNOTS];
} gi_curve;

/* Rows of length 1: a weighted luminance, then two chrominances that are 0 on grey. */
typedef struct gi_basis {
    double rows[3][3];
} gi_basis;

/* Intensities are in the image's sample units. A pixel's brightness is its luminance as a mean. */
typedef struct gi_noise {
    gi_noise_kind kind;
    unsigned components; /* 1, or 3 for colour */
    gi_basis basis;
    double spectrum[3][GI_NOISE_LEVELS]; /* all 0 if there is no noise */
    gi_curve curve;                      /* its mean over the image is 1 */
    double gain, offset; /* if the gain is not 0: luminance's variance is gain m + offset */
} gi_noise;

/* What the image itself is like, noise included, in the same units. */
typedef struct gi_scene {
    double brightness;
    double deviation; /* the root of the channels' mean variance */
    double spectrum[3][GI_NOISE_LEVELS];
} gi_scene;

/* White noise that is alike in all channels, which are 1 or 3. */
gi_noise gi_white_noise(unsigned channels, double deviation);

/* The deviation of the white noise that is most like this noise. */
double gi_noise_deviation(const gi_noise *noise);

/* Multiplies the noise's deviation everywhere. */
void gi_noise_amplify(gi_noise *noise, double factor);

/* The luminance of a grey pixel of brightness 1. */
double gi_luminance_gain(const gi_basis *basis);

double gi_curve_at(const gi_curve *curve, double brightness);

#endif
