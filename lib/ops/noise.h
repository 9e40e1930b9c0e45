/* The noise of a run's input: measuring it, following it through a stream, and reporting it. */
#ifndef GI_OPS_NOISE_H
#define GI_OPS_NOISE_H

#include "job/op.h"
#include "noise/history.h"
#include "noise/totals.h"

/* The names of the gi_noise_kind and of the gi_colour_mode values, ending with NULL. */
extern const char *const gi_noise_kind_names[];
extern const char *const gi_colour_mode_names[];

typedef enum gi_colour_mode {
    GI_ANY_COLOUR,
    GI_JOINT_COLOUR,    /* three channels are red, green and blue, and share their edges */
    GI_SEPARATE_COLOUR, /* each is an image of its own */
} gi_colour_mode;

/* What an operation keeps in its run's history. */
typedef struct gi_noise_history {
    gi_history noise;
    gi_colour_mode colour;
} gi_noise_history;

typedef struct gi_noise_request {
    gi_noise_kind kind;
    gi_colour_mode colour;
    bool is_estimated;
    double deviation; /* in sample units, to which an estimate is scaled; negative if unknown */
} gi_noise_request;

/* A group is one channel, or three that are denoised together. */
typedef struct gi_findings {
    gi_summary summary;
    unsigned groups;
    gi_noise noises[3];
    gi_scene scenes[3];
} gi_findings;

/* Measures the input, tile by tile if need be, and records the findings as the run's figures. */
gpuimg_status gi_find_noise(gi_run *run, const gi_noise_request *request, gi_findings *findings);

/* The device memory that this takes. */
size_t gi_find_noise_bytes(const gpuimg_layout *layout);

#endif
