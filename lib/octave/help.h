/* Lists the operations, and prints their help. */
#ifndef OCTAVE_HELP_H
#define OCTAVE_HELP_H

#include "support.h"

/* A struct array of names and summaries. */
mxArray *help_list(void);

void help_print_overview(void);
void help_print_operation(const gpuimg_operation *operation);

#endif
