/* Choosing a pupil without its limbus, and following it from frame to frame. */
#ifndef GI_IRIS_PUPIL_H
#define GI_IRIS_PUPIL_H

#include "iris/candidates.h"

typedef enum gi_pupil_state {
    GI_PUPIL_NONE,
    GI_PUPIL_PARTIAL,
    GI_PUPIL_OPEN,
} gi_pupil_state;

/* The best candidate, whatever the state. Coordinates are the pyramid's. */
typedef struct gi_pupil {
    gi_pupil_state state;
    gi_ellipse ellipse; /* zero if there was none */
    double visible;     /* as in gi_rim */
    double confidence;
} gi_pupil;

/* What earlier frames have shown. All zero before the first. */
typedef struct gi_track {
    gi_ellipse ellipse;        /* of the last open pupil; zero if that was too long ago */
    gi_region region;          /* in which it was found */
    int age;                   /* the frames since then */
    int followed;              /* the frames since the last search of the whole region */
    double black, peak, white; /* the pyramid's at that search */
    bool is_plain;             /* whether a brief search was enough to find it */
} gi_track;

/* Builds the planned pyramid from the image, looks for the pupil, and updates the track. */
gpuimg_status gi_find_pupil(gi_work *work, const gi_pupil_finder *finder, double min_confidence,
                            const gpuimg_array *image, gi_pyramid *pyramid, gi_track *track,
                            gi_pupil *pupil);

#endif
