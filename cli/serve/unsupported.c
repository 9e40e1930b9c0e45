/* Takes the place of the server and its client on systems other than Linux. */
#include "serve/client.h"
#include "serve/control.h"

#include "util/failure.h"

gpuimg_status control_server(const struct request *request, gpuimg_error *error)
{
    (void)request;
    return MISUSE(error, "the server runs only on Linux; every other command works without it");
}

struct client *client_open(const struct plan *plan, const char *choice, char **device_name)
{
    (void)plan, (void)choice;
    *device_name = NULL;
    return NULL;
}

bool client_run(struct client *client, struct work_item *work, const gpuimg_data *origin,
                const struct receiver *receiver, struct run_state *state)
{
    (void)client, (void)work, (void)origin, (void)receiver, (void)state;
    return false;
}

void client_close(struct client *client)
{
    (void)client;
}
