#include "serve/client.h"

#include "exec/devices.h"
#include "serve/address.h"
#include "serve/protocol.h"
#include "util/console.h"

#include <stdlib.h>
#include <unistd.h>

struct client {
    const struct plan *plan;
    int socket;
};

static bool say_hello(const struct client *client, const char *choice)
{
    const struct request *request = client->plan->request;
    struct hello hello = {build_name(), setting_name(request), (char *)choice,
                          (char **)request->arguments};
    struct wire wire = {.buffer = &(struct message_buffer){0}};
    wire_topic(&wire, TOPIC_HELLO);
    wire_hello(&wire, &hello);
    wire_side_inputs(&wire, &client->plan->sides);
    free(hello.build);
    free(hello.setting);
    return buffer_send(wire.buffer, client->socket, true);
}

/* The device's name, or NULL. */
static char *await_welcome(const struct client *client)
{
    struct message *message = message_receive(client->socket);
    struct wire wire = wire_reading(message);
    char *text = NULL;
    const enum topic topic = wire_topic(&wire, TOPIC_NONE);
    wire_text(&wire, &text);
    char *name = topic == TOPIC_WELCOME && text ? new_text("%s", text) : NULL;
    if (name)
        console_explain("the server does the work, on %s", name);
    else
        console_explain("the server is of no help: %s", text ? text : "it does not answer");
    message_free(message);
    return name;
}

struct client *client_open(const struct plan *plan, const char *choice, char **device_name)
{
    const int socket = address_connect();
    if (socket < 0)
        return NULL;
    struct client *client = new_items(1, sizeof *client);
    *client = (struct client){plan, socket};
    *device_name = say_hello(client, choice) ? await_welcome(client) : NULL;
    if (!*device_name) {
        client_close(client);
        return NULL;
    }
    address_clear_timeout(socket);
    return client;
}

/* Returns false unless the message is progress or a log line. */
static bool handle_notification(enum topic topic, struct wire *wire,
                                const struct receiver *receiver)
{
    double fraction = 0;
    char *text = NULL;
    if (topic == TOPIC_PROGRESS) {
        WIRE_PLAIN(wire, fraction);
        receiver->progress(receiver->user, fraction);
        return true;
    }
    wire_text(wire, &text);
    if (topic == TOPIC_LOG && text)
        console_observer.log(NULL, text);
    if (topic == TOPIC_COMPILING)
        console_observer.compiling(NULL, text != NULL);
    return topic == TOPIC_LOG || topic == TOPIC_COMPILING;
}

static bool is_expected(const struct plan *plan, const struct work_result *result)
{
    return result->kind == GPUIMG_NOTHING ||
           plan_find_route(plan, result->segment, result->output) < plan->route_count;
}

static void free_message(void *message)
{
    message_free(message);
}

/* Passes on the notifications that come before the result. */
static bool await_result(const struct client *client, const gpuimg_data *origin,
                         const struct receiver *receiver, struct work_result *result)
{
    for (bool is_notification = true; is_notification;) {
        *result = (struct work_result){.storage = message_receive(client->socket),
                                       .free_storage = free_message};
        struct wire wire = wire_reading(result->storage);
        const enum topic topic = wire_topic(&wire, TOPIC_NONE);
        if (topic == TOPIC_RESULT) {
            wire_work_result(&wire, result, origin);
            if (!wire.is_broken && is_expected(client->plan, result))
                return true;
        }
        is_notification = handle_notification(topic, &wire, receiver);
        work_result_free(result);
    }
    return false;
}

bool client_run(struct client *client, struct work_item *work, const gpuimg_data *origin,
                const struct receiver *receiver, struct run_state *state)
{
    struct wire wire = {.buffer = &(struct message_buffer){0}};
    wire_topic(&wire, TOPIC_WORK);
    wire_work_item(&wire, work);
    wire_data(&wire, &work->input, NULL);
    if (wire_choice(&wire, work->sides.count > 0, true))
        wire_side_inputs(&wire, &work->sides);
    struct work_result result;
    for (bool is_sent = buffer_send(wire.buffer, client->socket, true);
         is_sent && await_result(client, origin, receiver, &result); state->results++) {
        const bool is_outcome = result.kind == GPUIMG_NOTHING;
        state->status = result.error.status;
        const bool wants_more = receiver->put(receiver->user, &result);
        if (is_outcome)
            return true;
        is_sent = send_note(client->socket, wants_more ? TOPIC_NEXT : TOPIC_ENOUGH, NULL, true);
    }
    return false;
}

void client_close(struct client *client)
{
    close(client->socket);
    free(client);
}
