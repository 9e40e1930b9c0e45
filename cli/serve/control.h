/* The serve command: starts the server, asks for its status, or stops it. */
#ifndef CLI_SERVE_CONTROL_H
#define CLI_SERVE_CONTROL_H

#include "args/request.h"

/* Does not return in a process that becomes the server. */
gpuimg_status control_server(const struct request *request, gpuimg_error *error);

#endif
