/* Help on standard output, all of it made from descriptors. */
#ifndef CLI_ARGS_HELP_H
#define CLI_ARGS_HELP_H

#include <gpuimg/operation.h>

void help_print_overview(void);

void help_print_command(const gpuimg_operation *command);

#endif
