/* Collects the results of a run, and makes Octave's values of them afterwards. */
#ifndef OCTAVE_RESULTS_H
#define OCTAVE_RESULTS_H

#include "support.h"

enum {
    MAX_WARNINGS = 16,
};

/* Set the members before `items`, and end with results_free. */
struct results {
    gpuimg_device *device; /* if set, images become handles on it */
    bool gives_frames;
    bool as_double; /* floats stand for doubles */

    struct result *items;
    size_t count;
    double compute_ms;
    char *warnings[MAX_WARNINGS]; /* distinct ones */
    size_t warning_count;
};

/* These two are called by the pipeline; `user` is the results. */
gpuimg_status results_put(void *user, const gpuimg_step_result *result, gpuimg_error *error);
void results_keep_warning(void *user, const char *message);

/* Raises the warnings in Octave, where they may have been made errors. */
void results_warn(const struct results *results);

/* One output: a cell array if it is a sequence, and [] if the run gave none. */
gpuimg_status results_take(struct results *results, size_t output, mxArray **value,
                           gpuimg_error *error);

/* A struct of the pipeline's figures, and the time that it took. */
mxArray *results_figures(const struct results *results, const gpuimg_pipeline *pipeline);

void results_free(struct results *results);

#endif
