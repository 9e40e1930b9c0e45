/* The server: one open device, which the sessions of its clients take turns to use. */
#ifndef CLI_SERVE_SERVER_H
#define CLI_SERVE_SERVER_H

#include "exec/devices.h"
#include "util/interrupt.h"

#include <pthread.h>

struct server {
    gpuimg_device *device;
    char *build, *setting; /* that clients must share: see protocol.h */
    int listener;
    char *path;
    struct interrupt_guard socket_file;
    const struct observer *observer; /* of the session whose turn it is, or NULL */

    pthread_mutex_t lock; /* guards what follows */
    pthread_cond_t changed;
    uint64_t tickets, served; /* turns are taken in the order in which they were asked for */
    double last_work_ms;
    size_t sessions;
    uint64_t runs;
};

/* Claims the socket and opens the device. The server must not move. */
gpuimg_status server_open(struct server *server, const struct request *request,
                          gpuimg_error *error);

/* Ends the process. Clients then finish their work themselves. */
_Noreturn void server_end(struct server *server, gpuimg_status status);

/* Waits for a turn at the device. Nobody waits for a client during a turn. */
void server_enter(struct server *server, const struct observer *observer);
void server_leave(struct server *server);

/* Counts one more run. */
void server_count(struct server *server);

/* A line of JSON, which the caller frees. */
char *server_status(struct server *server);

#endif
