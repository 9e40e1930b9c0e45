/* Finding a pupil without its limbus, and following it from frame to frame. */
#ifndef GI_IRIS_PUPIL_H
#define GI_IRIS_PUPIL_H

#include "iris/blobs.h"
#include "iris/confidence.h"

typedef enum gi_pupil_state {
    GI_PUPIL_NONE,
    GI_PUPIL_PARTIAL,
    GI_PUPIL_OPEN,
} gi_pupil_state;

/* Coordinates are the pyramid's. */
typedef struct gi_pupil {
    gi_pupil_state state;
    gi_ellipse ellipse; /* of the best candidate, whatever the state; zero if there was none */
    float visible, inner, contrast; /* as in gi_rim */
    gi_pupil_odds odds;             /* -INFINITY if there was none */
} gi_pupil;

/* What earlier frames have shown. All zero before the first. */
typedef struct gi_track {
    gi_ellipse ellipse;        /* of the last open pupil; zero if that was too long ago */
    gi_region region;          /* in which it was found */
    int age;                   /* the frames since then */
    int followed;              /* the frames since the last search of the whole region */
    double black, peak, white; /* the pyramid's at that search */
} gi_track;

/* Set the first two members, then call gi_plan_pupil_finder. It lasts as long as that work. */
typedef struct gi_pupil_finder {
    gi_radii radii;
    double min_confidence;
    gi_blob_plan overview;
    gi_profile_plan profiles;
} gi_pupil_finder;

gpuimg_status gi_plan_pupil_finder(gi_work *work, const gi_pyramid *pyramid,
                                   gi_pupil_finder *finder);

/* Builds the planned pyramid from the image, looks for the pupil, and updates the track. */
gpuimg_status gi_find_pupil(gi_work *work, const gi_pupil_finder *finder, const gpuimg_array *image,
                            gi_pyramid *pyramid, gi_track *track, gi_pupil *pupil);

#endif
