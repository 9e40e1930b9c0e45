/* Repeats a piece of work in this process, until each of its calls has failed. */
#ifndef TESTS_FAULTS_TRIAL_H
#define TESTS_FAULTS_TRIAL_H

#include "base/status.h"
#include "io/fixtures.h"

typedef struct trial {
    const char *name;
    const void *subject;
    /* Passes `error` to every call, notes what it gets, and frees all that it made. */
    gpuimg_status (*work)(const void *subject);
    /* If set, follows each run. Nothing fails in it. */
    void (*inspect)(const void *subject, gpuimg_status status);
    unsigned visits; /* as in a campaign */
} trial;

/*
 * Tries each kind of fault, passing and lasting. A run must end with a status and a line that name
 * the fault, or else note just what a sound run does. It may leave no descriptor or OpenCL object
 * behind; lost memory is for LeakSanitizer to find.
 */
void try_faults(const trial *what);

void note(const void *bytes, size_t size);
void note_image(const gpuimg_image *image);

/* Hidden ones too. */
size_t count_files(const char *folder);

#endif
