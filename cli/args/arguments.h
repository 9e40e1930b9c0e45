/* Turns a request back into the arguments of a command line. */
#ifndef CLI_ARGS_ARGUMENTS_H
#define CLI_ARGS_ARGUMENTS_H

#include "args/request.h"

/* Lists them without the shared option of this name. The list ends with NULL. */
char **request_arguments(const struct request *request, const char *without);

#endif
