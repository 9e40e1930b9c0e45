#include "serve/server.h"

#include "serve/address.h"
#include "serve/protocol.h"
#include "util/console.h"
#include "util/failure.h"
#include "util/json.h"

#include <stdlib.h>
#include <unistd.h>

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
