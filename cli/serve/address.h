/* The server's address: a Unix socket in a folder that only its user can enter. */
#ifndef CLI_SERVE_ADDRESS_H
#define CLI_SERVE_ADDRESS_H

#include <gpuimg/status.h>

#include <stdbool.h>

/* The caller frees it. */
char *address_path(void);

/* A socket to this user's server, on which a wait fails after a few seconds; or -1 if none runs. */
int address_connect(void);

/* Lets waits on such a socket take as long as they must. */
void address_clear_timeout(int socket);

/* Takes the place of a server that has died, but not of one that runs. */
gpuimg_status address_listen(int *listener, gpuimg_error *error);

/* Waits for a server that is ending to have let go of the address. */
void address_await_release(void);

/* Whether the other end of a socket is this user's. */
bool address_is_own(int socket);

#endif
