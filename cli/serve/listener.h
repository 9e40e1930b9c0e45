/* The server's accept loop, which starts a session for each client. */
#ifndef CLI_SERVE_LISTENER_H
#define CLI_SERVE_LISTENER_H

#include "serve/server.h"

/* Serves until there has been no work for so long, or for ever if that is 0. Ends the process. */
_Noreturn void listener_run(struct server *server, double idle_seconds);

#endif
