/* Candidates for a pupil: ellipses that are fitted around dark blobs, from coarse to fine. */
#ifndef GI_IRIS_CANDIDATES_H
#define GI_IRIS_CANDIDATES_H

#include "iris/blobs.h"
#include "iris/confidence.h"

enum {
    GI_FINALISTS = 4,  /* the most candidates that a judge gets at once */
    GI_MAX_TRIED = 48, /* the most that a search remembers */
    GI_MAX_AGE = 60,   /* the frames after which an earlier pupil says nothing */
};

/* The odds, as logarithms, that need no second look, and that end a search for other pupils. */
#define GI_CERTAIN 3.0
#define GI_LIKELY 1.5

/* Coordinates are the pyramid's. */
typedef struct gi_candidate {
    gi_rim rim;         /* all zero if no ellipse fits */
    gi_pupil_odds odds; /* and these are then -INFINITY */
} gi_candidate;

extern const gi_candidate gi_no_candidate;

/* Set the first two members, then call gi_plan_pupil_finder. It lasts as long as that work. */
typedef struct gi_pupil_finder {
    gi_radii radii;
    double closing; /* in pixels; negative to let it scale with the search */
    gi_blob_plan overview;
    gi_profile_plan profiles;
} gi_pupil_finder;

/* Ovals that a search has had, so that it fits around none twice. */
typedef struct gi_oval_list {
    size_t count;
    gi_oval items[GI_MAX_TRIED];
} gi_oval_list;

typedef struct gi_pupil_search gi_pupil_search;

/* Gets new candidates, the likeliest first, or none. It updates the search's `odds`. */
typedef gpuimg_status gi_pupil_judge(gi_pupil_search *search, const gi_blobs *blobs,
                                     const gi_candidate *candidates, size_t count);

/* The two lists start empty. */
struct gi_pupil_search {
    gi_work *work;
    const gi_pupil_finder *finder;
    const gi_pyramid *pyramid;
    gi_pupil_judge *judge;
    void *user;
    gi_ellipse last;   /* the pupil of an earlier frame, or zero */
    int age;           /* the frames between that and this one */
    bool keeps_stages; /* as in gi_blob_plan */
    double odds;       /* of the best that the judge has had; start at -INFINITY */
    bool is_brief; /* set to try only the overview at its usual thresholds; afterwards, whether that
                      was all */
    gi_oval_list guesses, finalists;
};

gpuimg_status gi_plan_pupil_finder(gi_work *work, const gi_pyramid *pyramid,
                                   gi_pupil_finder *finder);

/* Searches the whole region, until the odds are good or nothing is left to try. */
gpuimg_status gi_search_pupils(gi_pupil_search *search);

/* Fits around one guess, without the judge. */
gpuimg_status gi_fit_pupil(const gi_pupil_search *search, gi_oval guess, gi_candidate *candidate);

/* Ranks candidates. */
double gi_pupil_merit(const gi_pyramid *pyramid, const gi_candidate *candidate);

#endif
