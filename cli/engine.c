#include "engine.h"

#include "console.h"
#include "devices.h"
#include "failure.h"
#include "run.h"
#include "serve/client.h"

static gpuimg_status open_own(struct engine *engine, gpuimg_error *error)
{
    const struct plan *plan = engine->plan;
    TRY(chain_create(&engine->chain, plan->request, error));
    TRY(chain_set_sides(&engine->chain, &plan->sides, error));
    if (!plan->needs_device)
        return GPUIMG_OK;
    return devices_open(engine->choice, plan->request->device_memory, &console_observer,
                        &engine->device, error);
}

gpuimg_status engine_open(struct engine *engine, const struct plan *plan, const char *choice,
                          gpuimg_error *error)
{
    *engine = (struct engine){.plan = plan, .choice = choice};
    if (plan->needs_device && !plan->request->no_server)
        engine->client = client_open(plan, choice, &engine->device_name);
    if (!engine->client)
        TRY(open_own(engine, error));
    if (engine->device)
        engine->device_name = new_text("%s", gpuimg_device_describe(engine->device)->name);
    return GPUIMG_OK;
}

/* Lets through only the products that another receiver has not had. */
struct sieve {
    const struct receiver *receiver;
    size_t repeats; /* results still to be dropped; SIZE_MAX drops the outcome too */
};

static bool sift(void *user, struct product *product)
{
    struct sieve *sieve = user;
    if (sieve->repeats == 0 || (product->kind == GPUIMG_NOTHING && sieve->repeats != SIZE_MAX))
        return sieve->receiver->put(sieve->receiver->user, product);
    sieve->repeats -= sieve->repeats != SIZE_MAX;
    product_free(product);
    return true;
}

static void pass_progress(void *user, double fraction)
{
    const struct receiver *receiver = ((const struct sieve *)user)->receiver;
    receiver->progress(receiver->user, fraction);
}

static gpuimg_status run_own(struct engine *engine, struct order *order, struct sieve sieve)
{
    if (engine->failure.status == GPUIMG_OK)
        return run_order(&engine->chain, engine->device, order,
                         &(struct receiver){sift, pass_progress, &sieve, sieve.receiver->pins});
    sift(&sieve, &(struct product){.error = engine->failure});
    return engine->failure.status;
}

/* The first order of an input runs again unseen, for what it teaches and leaves on the device. */
static void take_over(struct engine *engine, const struct order *order,
                      const struct receiver *receiver)
{
    console_explain("the server gave up; going on without it");
    client_close(engine->client);
    engine->client = NULL;
    engine->failure.status = open_own(engine, &engine->failure);
    if (!order->is_first)
        run_own(engine, &engine->first, (struct sieve){receiver, SIZE_MAX});
    order_free(&engine->first);
}

gpuimg_status engine_run(struct engine *engine, struct order *order,
                         const struct receiver *receiver)
{
    if (order->is_first)
        order_free(&engine->first);
    struct tally tally = {0};
    const gpuimg_data *origin = order->input ? order->input : engine->first.input;
    if (engine->client && !client_run(engine->client, order, origin, receiver, &tally))
        take_over(engine, order, receiver);
    if (!engine->client)
        tally.status = run_own(engine, order, (struct sieve){receiver, tally.results});

    if (engine->client && order->is_first)
        engine->first = *order;
    else
        order_free(order);
    return tally.status;
}
