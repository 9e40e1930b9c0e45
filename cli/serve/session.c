#include "serve/session.h"

#include "console.h"
#include "failure.h"
#include "run.h"
#include "serve/guest.h"

#include <poll.h>
#include <stdlib.h>

enum {
    PROGRESS_MS = 50,
    HANG_UP_MS = 20, /* between two checks that the client is still there */
};

struct session {
    struct server *server;
    int socket;
    struct guest guest;
    struct observer observer;
    double next_progress_ms, next_check_ms;
    bool is_over;
};

static void tell_log(void *user, const char *line)
{
    const struct session *session = user;
    if (session->guest.request.verbose)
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
    struct wire wire = {.draft = &(struct draft){0}};
    wire_topic(&wire, TOPIC_PROGRESS);
    WIRE_PLAIN(&wire, fraction);
    draft_send(wire.draft, session->socket, false);
    server_enter(session->server, &session->observer);
    session->next_progress_ms = now_ms() + PROGRESS_MS;
}

static bool send_product(const struct session *session, struct product *product)
{
    struct wire wire = {.draft = &(struct draft){0}};
    wire_topic(&wire, TOPIC_PRODUCT);
    wire_product(&wire, product, NULL);
    return draft_send(wire.draft, session->socket, true);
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

static bool put_product(void *user, struct product *product)
{
    struct session *session = user;
    const bool is_outcome = product->kind == GPUIMG_NOTHING;
    if (product->error.status == GPUIMG_ERROR_DEVICE)
        handle_device_failure(session, &product->error);

    server_leave(session->server);
    session->is_over = session->is_over || !send_product(session, product);
    product_free(product);
    const enum topic answer = session->is_over || is_outcome ? TOPIC_ENOUGH : await_answer(session);
    session->is_over |= answer != TOPIC_NEXT && answer != TOPIC_ENOUGH;
    server_enter(session->server, &session->observer);
    return answer == TOPIC_NEXT;
}

static void take_order(struct session *session)
{
    struct message *message = message_receive(session->socket);
    struct wire wire = wire_reading(message);
    struct order order = {0};
    session->is_over = wire_topic(&wire, TOPIC_NONE) != TOPIC_ORDER ||
                       !guest_read_order(&session->guest, &wire, &order);
    if (!session->is_over) {
        server_count(session->server);
        server_enter(session->server, &session->observer);
        session->next_progress_ms = now_ms() + PROGRESS_MS;
        run_order(&session->guest.chain, session->server->device, &order,
                  &(struct receiver){put_product, tell_progress, session, NULL, has_left});
        server_leave(session->server);
    }
    gpuimg_data_release(order.input);
    message_free(message);
}

static gpuimg_status admit(struct session *session, struct wire *wire, gpuimg_error *error)
{
    const struct server *server = session->server;
    const struct hello *hello = &session->guest.hello;
    TRY(guest_admit(&session->guest, wire, server->build, error));
    if (!equal(hello->setting, server->setting) ||
        !gpuimg_device_matches(server->device, hello->choice))
        return MISUSE(error, "it has another device, or other settings for it");
    return GPUIMG_OK;
}

static void serve_guest(struct server *server, int socket, struct wire *hello)
{
    struct session session = {server, socket, .observer = {tell_log, tell_compiling, &session}};
    gpuimg_error error;
    if (admit(&session, hello, &error) != GPUIMG_OK) {
        send_note(socket, TOPIC_REFUSAL, error.message, true);
        guest_free(&session.guest);
        return;
    }
    send_note(socket, TOPIC_WELCOME, gpuimg_device_describe(server->device)->name, true);
    while (!session.is_over)
        take_order(&session);

    /* Its jobs hold arrays. */
    server_enter(server, NULL);
    guest_free(&session.guest);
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
        serve_guest(server, socket, &wire);
    if (topic == TOPIC_STATUS) {
        char *line = server_status(server);
        send_note(socket, TOPIC_STATUS, line, true);
        free(line);
    }
    message_free(message);
}
