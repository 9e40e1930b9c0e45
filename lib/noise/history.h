/*
 * Noise through a stream or a stack. An estimate that resembles an earlier one is averaged with it,
 * so that results do not flicker. Any other stands for itself, as after a change of scene.
 */
#ifndef GI_NOISE_HISTORY_H
#define GI_NOISE_HISTORY_H

#include "noise/model.h"

#include <stddef.h>

/* Where an estimate comes from. Those of different origins are never averaged. */
typedef struct gi_origin {
    size_t series, channel; /* of the page in its file */
    unsigned sample;        /* the first of those in a pixel that the estimate describes */
    double full_scale;
} gi_origin;

/* All zero at first. Several entries serve streams in which channels or cameras take turns. */
typedef struct gi_history {
    struct gi_memory {
        gi_origin origin;
        gi_noise noise;
        gi_scene scene;
        size_t frames, last_used;
    } entries[32];
    size_t clock;
} gi_history;

/* Adds an estimate to the history, and replaces it by the running average that it belongs to. */
void gi_track_noise(gi_history *history, gi_origin origin, const gi_scene *scene, gi_noise *noise);

#endif
