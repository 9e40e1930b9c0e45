/* The operations that Octave can call, and their help. */
#ifndef OCTAVE_CATALOGUE_H
#define OCTAVE_CATALOGUE_H

#include "support.h"

gpuimg_status catalogue_find(const char *name, const gpuimg_operation **operation,
                             gpuimg_error *error);

/* A struct array of names and summaries. */
mxArray *catalogue_list(void);

void catalogue_print(void);

void catalogue_print_help(const gpuimg_operation *operation);

#endif
