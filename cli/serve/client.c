#include "serve/client.h"

#include "console.h"
#include "devices.h"
#include "serve/address.h"
#include "serve/protocol.h"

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
    struct wire wire = {.draft = &(struct draft){0}};
    wire_topic(&wire, TOPIC_HELLO);
    wire_hello(&wire, &hello);
    wire_sides(&wire, &client->plan->sides);
    free(hello.build);
    free(hello.setting);
    return draft_send(wire.draft, client->socket, true);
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
    address_be_patient(socket);
    return client;
}

/* Returns false if it is no news about the run. */
static bool hear_news(enum topic topic, struct wire *wire, const struct receiver *receiver)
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

static bool is_expected(const struct plan *plan, const struct product *product)
{
    return product->kind == GPUIMG_NOTHING ||
           plan_find_route(plan, product->segment, product->output) < plan->route_count;
}

/* Passes on the news that comes before it. */
static bool await_product(const struct client *client, const gpuimg_data *origin,
                          const struct receiver *receiver, struct product *product)
{
    for (bool is_news = true; is_news;) {
        *product = (struct product){.message = message_receive(client->socket)};
        struct wire wire = wire_reading(product->message);
        const enum topic topic = wire_topic(&wire, TOPIC_NONE);
        if (topic == TOPIC_PRODUCT) {
            wire_product(&wire, product, origin);
            if (!wire.is_broken && is_expected(client->plan, product))
                return true;
        }
        is_news = hear_news(topic, &wire, receiver);
        product_free(product);
    }
    return false;
}

bool client_run(struct client *client, struct order *order, const gpuimg_data *origin,
                const struct receiver *receiver, struct tally *tally)
{
    struct wire wire = {.draft = &(struct draft){0}};
    wire_topic(&wire, TOPIC_ORDER);
    wire_order(&wire, order);
    wire_data(&wire, &order->input, NULL);
    struct product product;
    for (bool is_sent = draft_send(wire.draft, client->socket, true);
         is_sent && await_product(client, origin, receiver, &product); tally->results++) {
        const bool is_outcome = product.kind == GPUIMG_NOTHING;
        tally->status = product.error.status;
        const bool wants_more = receiver->put(receiver->user, &product);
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
