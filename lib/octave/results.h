/* What a run gives: gathered while it lasts, and made into Octave's values afterwards. */
#ifndef OCTAVE_RESULTS_H
#define OCTAVE_RESULTS_H

#include "support.h"

enum {
    MOST_WARNINGS = 16,
};

/* Set the members before `items`, and end with results_free. */
struct results {
    gpuimg_device *device;
    const gpuimg_output *main_output;
    gpuimg_type depth; /* of the main output's images; 0 leaves them as they are */
    bool gives_frames;
    bool as_double; /* floats stand for doubles */
    bool as_handles;

    struct result *items;
    size_t count;
    double compute_ms;
    char *warnings[MOST_WARNINGS]; /* distinct ones */
    size_t warning_count;
};

/* The sink's function; `user` is the results. */
gpuimg_status results_put(void *user, const gpuimg_result *result, gpuimg_error *error);

/* A handler for the library, which keeps warnings until no call of the library is under way. */
gpuimg_warning_handler results_warning_handler(struct results *results);

/* Raises them in Octave, where they may have been made errors. */
void results_warn(const struct results *results);

/* One output: a cell array if it is a sequence, and [] if the run gave none. */
gpuimg_status results_take(struct results *results, const gpuimg_output *output, mxArray **value,
                           gpuimg_error *error);

/* A struct of the job's figures, and the time that it took. */
mxArray *results_figures(const struct results *results, const gpuimg_job *job);

void results_free(struct results *results);

#endif
