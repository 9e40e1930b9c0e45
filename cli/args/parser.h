/* Parses a command line into a request. */
#ifndef CLI_ARGS_PARSER_H
#define CLI_ARGS_PARSER_H

#include "args/request.h"

/* Parses the arguments that follow the program's name. Touches no file and no device. */
gpuimg_status request_parse(struct request *request, char *const *arguments, gpuimg_error *error);

#endif
