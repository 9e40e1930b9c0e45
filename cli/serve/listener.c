#include "serve/listener.h"

#include "serve/address.h"
#include "serve/session.h"
#include "util/console.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MAX_SESSIONS = 256, /* further clients do their own work */
    LONGEST_WAIT_MS = 60000,
    RETRY_MS = 100,
};

/* Returns how many there are then. */
static size_t count_sessions(struct server *server, int change)
{
    pthread_mutex_lock(&server->lock);
    const size_t count = server->sessions += (size_t)change;
    pthread_mutex_unlock(&server->lock);
    return count;
}

struct connection {
    struct server *server;
    int socket;
};

static void end_connection(struct connection *connection)
{
    close(connection->socket);
    count_sessions(connection->server, -1);
    free(connection);
}

static void *serve_connection(void *user)
{
    struct connection *connection = user;
    session_run(connection->server, connection->socket);
    end_connection(connection);
    return NULL;
}

static void accept_client(struct server *server)
{
    const int socket = accept4(server->listener, NULL, NULL, SOCK_CLOEXEC);
    if (socket < 0) {
        poll(NULL, 0, RETRY_MS);
        return;
    }
    struct connection *connection = new_items(1, sizeof *connection);
    *connection = (struct connection){server, socket};
    if (count_sessions(server, 1) > MAX_SESSIONS || !address_is_own(socket) ||
        !start_thread(serve_connection, connection))
        end_connection(connection);
}

/* A client that merely stays connected is no work. */
static double idle_ms(struct server *server)
{
    pthread_mutex_lock(&server->lock);
    const double ms = server->served == server->tickets ? now_ms() - server->last_work_ms : 0;
    pthread_mutex_unlock(&server->lock);
    return ms;
}

void listener_run(struct server *server, double idle_seconds)
{
    console_explain("listening at %s", server->path);
    const double limit_ms = idle_seconds > 0 ? 1e3 * idle_seconds : INFINITY;
    double left_ms = limit_ms;
    while (left_ms > 0) {
        struct pollfd listener = {.fd = server->listener, .events = POLLIN};
        if (poll(&listener, 1, (int)fmin(left_ms + 1, LONGEST_WAIT_MS)) > 0)
            accept_client(server);
        left_ms = limit_ms - idle_ms(server);
    }
    console_explain("idle for %g s; ending", idle_seconds);
    server_end(server, GPUIMG_OK);
}
