#include "serve/server.h"

#include "console.h"
#include "failure.h"
#include "json.h"
#include "serve/address.h"
#include "serve/protocol.h"
#include "serve/session.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MOST_SESSIONS = 256, /* further clients do their own work */
    LONGEST_WAIT_MS = 60000,
    RETRY_MS = 100,
};

static void pass_log(void *user, const char *line)
{
    const struct observer *observer = ((const struct server *)user)->observer;
    console_observer.log(NULL, line);
    if (observer)
        observer->log(observer->user, line);
}

static void pass_compiling(void *user, bool has_begun)
{
    const struct observer *observer = ((const struct server *)user)->observer;
    if (observer)
        observer->compiling(observer->user, has_begun);
}

gpuimg_status server_open(struct server *server, const struct request *request, gpuimg_error *error)
{
    struct strings choices = {0};
    devices_chosen(request, &choices);
    const char *choice = choices.count == 1 ? choices.items[0] : NULL;
    strings_free(&choices);
    if (!choice)
        return MISUSE(error, "a server keeps one device; name only one");

    *server = (struct server){
        .build = build_name(), .setting = setting_name(request), .path = address_path()};
    pthread_mutex_init(&server->lock, NULL);
    pthread_cond_init(&server->changed, NULL);
    TRY(address_listen(&server->listener, error));
    interrupt_guard_set(&server->socket_file, server->path);
    const struct observer observer = {pass_log, pass_compiling, server};
    const gpuimg_status status =
        devices_open(choice, request->device_memory, &observer, &server->device, error);
    if (status != GPUIMG_OK)
        unlink(server->path);
    server->last_work_ms = now_ms();
    return status;
}

void server_end(struct server *server, gpuimg_status status)
{
    unlink(server->path);
    _Exit((int)status);
}

void server_enter(struct server *server, const struct observer *observer)
{
    pthread_mutex_lock(&server->lock);
    const uint64_t ticket = server->tickets++;
    while (server->served != ticket)
        pthread_cond_wait(&server->changed, &server->lock);
    pthread_mutex_unlock(&server->lock);
    server->observer = observer;
}

void server_leave(struct server *server)
{
    server->observer = NULL;
    pthread_mutex_lock(&server->lock);
    server->served++;
    server->last_work_ms = now_ms();
    pthread_cond_broadcast(&server->changed);
    pthread_mutex_unlock(&server->lock);
}

void server_count(struct server *server)
{
    pthread_mutex_lock(&server->lock);
    server->runs++;
    pthread_mutex_unlock(&server->lock);
}

char *server_status(struct server *server)
{
    struct builder builder;
    struct json json = json_begin(builder_begin(&builder));
    json_number(&json, "pid", getpid());
    json_text(&json, "version", gpuimg_version());
    json_text(&json, "device", gpuimg_device_describe(server->device)->name);
    json_text(&json, "socket", server->path);
    pthread_mutex_lock(&server->lock);
    json_number(&json, "clients", (double)(server->sessions - 1));
    json_number(&json, "runs", (double)server->runs);
    pthread_mutex_unlock(&server->lock);
    json_end(&json);
    return builder_end(&builder);
}

/* Returns how many there are then. */
static size_t count_sessions(struct server *server, int change)
{
    pthread_mutex_lock(&server->lock);
    const size_t count = server->sessions += (size_t)change;
    pthread_mutex_unlock(&server->lock);
    return count;
}

struct visit {
    struct server *server;
    int socket;
};

static void end_visit(struct visit *visit)
{
    close(visit->socket);
    count_sessions(visit->server, -1);
    free(visit);
}

static void *host(void *user)
{
    struct visit *visit = user;
    session_run(visit->server, visit->socket);
    end_visit(visit);
    return NULL;
}

static void accept_client(struct server *server)
{
    const int socket = accept4(server->listener, NULL, NULL, SOCK_CLOEXEC);
    if (socket < 0) {
        poll(NULL, 0, RETRY_MS);
        return;
    }
    struct visit *visit = new_items(1, sizeof *visit);
    *visit = (struct visit){server, socket};
    if (count_sessions(server, 1) > MOST_SESSIONS || !address_is_own(socket) ||
        !start_thread(host, visit))
        end_visit(visit);
}

/* A client that merely stays connected is no work. */
static double idle_ms(struct server *server)
{
    pthread_mutex_lock(&server->lock);
    const double ms = server->served == server->tickets ? now_ms() - server->last_work_ms : 0;
    pthread_mutex_unlock(&server->lock);
    return ms;
}

void server_run(struct server *server, double idle_seconds)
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
