/* The parameters of each step of the diffusion, chosen from the noise. gpuimg-denoise(1) has them.
 */
#ifndef GI_DIFFUSE_SCHEDULE_H
#define GI_DIFFUSE_SCHEDULE_H

#include "noise/model.h"

#include <stddef.h>

enum {
    GI_PYRAMID_LEVELS = 3,
    GI_CHROMINANCE_SPEED = 8, /* in a plain schedule: it has less detail than luminance */
};

/* The diffusion on one level of the pyramid. Lengths are in that level's pixels. */
typedef struct gi_stage {
    size_t steps; /* 0 if the level is skipped */
    double time;
    double speeds[3];   /* of the components; one with 0 is left as it is */
    double ratio;       /* of the noise to the picture's deviation */
    double contrast;    /* half way through, as a multiple of the noise's deviation */
    double presmooth;   /* the Gaussian through which edges are sought */
    double rho_scale;   /* multiplies the width of the one that smooths the structure tensor */
    double fidelity;    /* negative leaves it to the noise */
    double linear_time; /* the part of the time in which edges are ignored */
} gi_stage;

typedef struct gi_schedule {
    gi_noise noise;
    bool is_plain;     /* the paper's model: one level, and the noise taken as white */
    bool is_isotropic; /* Perona and Malik's */
    gi_stage stages[GI_PYRAMID_LEVELS];
} gi_schedule;

typedef struct gi_step {
    double times[3];     /* for each component */
    double contrasts[3]; /* the gradient at which diffusion begins to stop, in sample units */
    double pull;         /* the fraction of the way back to the stage's input */
    double presmooth;
    double rho;         /* the Gaussian that smooths the structure tensor */
    double linear;      /* the fraction of the diffusion that ignores edges */
    double linear_fade; /* that fraction halves where the tensor's trace is the inverse of this */
    bool is_isotropic;
} gi_step;

/* The noise's deviation over the scene's, kept from 0.01 to 1. */
double gi_noise_ratio(double deviation, const gi_scene *scene);

gi_schedule gi_plain_schedule(const gi_noise *noise, const gi_scene *scene, bool is_isotropic);
gi_schedule gi_adaptive_schedule(const gi_noise *noise, const gi_scene *scene);

/* Adapts a schedule to a volume with voxels of these sides, the shortest of which is 1. */
void gi_adapt_to_volume(gi_schedule *schedule, const double sides[3]);

gi_step gi_step_at(const gi_schedule *schedule, size_t level, size_t index);

/* The distance beyond which a pixel has no visible effect, after this much time at full speed. */
size_t gi_diffusion_halo(double time);

#endif
