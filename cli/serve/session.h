/* The server's side of one connection, on a thread of its own. */
#ifndef CLI_SERVE_SESSION_H
#define CLI_SERVE_SESSION_H

#include "serve/server.h"

/* Returns when the client has gone, or is to be hung up on. */
void session_run(struct server *server, int socket);

#endif
