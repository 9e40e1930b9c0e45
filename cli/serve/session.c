#include "serve/session.h"

#include "exec/run.h"
#include "serve/client_state.h"
#include "util/console.h"
#include "util/failure.h"

#include <poll.h>
#include <stdlib.h>

enum {
    PROGRESS_MS = 50,
    HANG_UP_MS = 20, /* between two checks that the client is still there */
};

struct session {
    struct server *server;
    int socket;
    struct client_state client;
    struct observer observer;
    double next_progress_ms, next_check_ms;
    bool is_over;
};

static void tell_log(void *user, const char *line)
{
    const struct session *session = user;
    if (session->client.request.verbose)
        send_note(session->socket, TOPIC_LOG, line, false);
}

static void tell_compiling(void *user, bool has_begun)
{
    const struct session *session = user;
    send_note(session->socket, TOPIC_COMPILING, has_begun ? "" : NULL, false);
}

/* A client that has hung up wants no more of its work. */
static bool has_left(void *user)
{
    struct session *session = user;
    if (!session->is_over && now_ms() >= session->next_check_ms) {
        session->is_over = poll(&(struct pollfd){session->socket, POLLRDHUP}, 1, 0) > 0;
        session->next_check_ms = now_ms() + HANG_UP_MS;
    }
    return session->is_over;
}

/* A long run lets others have their turns meanwhile. */
static void tell_progress(void *user, double fraction)
{
    struct session *session = user;
    if (now_ms() < session->next_progress_ms)
        return;
    server_leave(session->server);
    struct wire wire = {.buffer = &(struct message_buffer){0}};
    wire_topic(&wire, TOPIC_PROGRESS);
    WIRE_PLAIN(&wire, fraction);
    buffer_send(wire.buffer, session->socket, false);
    server_enter(session->server, &session->observer);
    session->next_progress_ms = now_ms() + PROGRESS_MS;
}

static bool send_result(const struct session *session, struct work_result *result)
{
    struct wire wire = {.buffer = &(struct message_buffer){0}};
    wire_topic(&wire, TOPIC_RESULT);
    wire_work_result(&wire, result, NULL);
    return buffer_send(wire.buffer, session->socket, true);
}

static enum topic await_answer(const struct session *session)
{
    struct message *message = message_receive(session->socket);
    struct wire wire = wire_reading(message);
    const enum topic topic = wire_topic(&wire, TOPIC_NONE);
    message_free(message);
    return topic;
}

/*
 * A client is not told that the device failed it: it tries for itself, and finds what it would have
 * found without a server. The memory that was lacking may have been with other clients.
 */
static void handle_device_failure(struct session *session, const gpuimg_error *error)
{
    session->is_over = true;
    if (gpuimg_device_lacked_memory(session->server->device))
        return;
    console_error(error);
    server_end(session->server, GPUIMG_ERROR_DEVICE);
}

static bool put_result(void *user, struct work_result *result)
{
    struct session *session = user;
    const bool is_outcome = result->kind == GPUIMG_NOTHING;
    if (result->error.status == GPUIMG_ERROR_DEVICE)
        handle_device_failure(session, &result->error);

    server_leave(session->server);
    session->is_over = session->is_over || !send_result(session, result);
    work_result_free(result);
    const enum topic answer = session->is_over || is_outcome ? TOPIC_ENOUGH : await_answer(session);
    session->is_over |= answer != TOPIC_NEXT && answer != TOPIC_ENOUGH;
    server_enter(session->server, &session->observer);
    return answer == TOPIC_NEXT;
}

static void take_work_item(struct session *session)
{
    struct message *message = message_receive(session->socket);
    struct wire wire = wire_reading(message);
    struct work_item work = {0};
    session->is_over = wire_topic(&wire, TOPIC_NONE) != TOPIC_WORK ||
                       !client_state_read_work(&session->client, &wire, &work);
    if (!session->is_over) {
        server_count(session->server);
        server_enter(session->server, &session->observer);
        session->next_progress_ms = now_ms() + PROGRESS_MS;
        run_work_item(&session->client.chain, session->server->device, &work,
                      &(struct receiver){put_result, tell_progress, session, NULL, has_left});
        server_leave(session->server);
    }
    gpuimg_data_release(work.input);
    side_inputs_free(&work.sides);
    message_free(message);
}

static gpuimg_status check_client(struct session *session, struct wire *wire, gpuimg_error *error)
{
    const struct server *server = session->server;
    const struct hello *hello = &session->client.hello;
    TRY(client_state_read_hello(&session->client, wire, server->build, error));
    if (!equal(hello->setting, server->setting) ||
        !gpuimg_device_matches(server->device, hello->choice))
        return MISUSE(error, "it has another device, or other settings for it");
    return GPUIMG_OK;
}

static void serve_client(struct server *server, int socket, struct wire *hello)
{
    struct session session = {server, socket, .observer = {tell_log, tell_compiling, &session}};
    gpuimg_error error;
    if (check_client(&session, hello, &error) != GPUIMG_OK) {
        send_note(socket, TOPIC_REFUSAL, error.message, true);
        client_state_free(&session.client);
        return;
    }
    send_note(socket, TOPIC_WELCOME, gpuimg_device_describe(server->device)->name, true);
    while (!session.is_over)
        take_work_item(&session);

    /* Its jobs hold arrays. */
    server_enter(server, NULL);
    client_state_free(&session.client);
    server_leave(server);
}

void session_run(struct server *server, int socket)
{
    struct message *message = message_receive(socket);
    struct wire wire = wire_reading(message);
    const enum topic topic = wire_topic(&wire, TOPIC_NONE);
    if (topic == TOPIC_STOP)
        server_end(server, GPUIMG_OK);
    if (topic == TOPIC_HELLO)
        serve_client(server, socket, &wire);
    if (topic == TOPIC_STATUS) {
        char *line = server_status(server);
        send_note(socket, TOPIC_STATUS, line, true);
        free(line);
    }
    message_free(message);
}
