#include "batch/backend.h"

#include "exec/compilers.h"
#include "exec/devices.h"
#include "exec/run.h"
#include "serve/client.h"
#include "util/console.h"
#include "util/failure.h"

static void note_compiling(void *user, bool has_begun)
{
    const struct backend *backend = user;
    compilers_start(backend->plan->request, backend->device);
    console_observer.compiling(NULL, has_begun);
}

static gpuimg_status open_local(struct backend *backend, gpuimg_error *error)
{
    const struct plan *plan = backend->plan;
    TRY(chain_create(&backend->chain, plan->request, error));
    TRY(chain_set_side_inputs(&backend->chain, &plan->sides, error));
    if (!plan->needs_device)
        return GPUIMG_OK;
    /* Without a log, the library formats no line for it. */
    const struct observer observer = {plan->request->verbose ? console_observer.log : NULL,
                                      note_compiling, backend};
    return devices_open(backend->choice, plan->request->device_memory, &observer, &backend->device,
                        error);
}

gpuimg_status backend_open(struct backend *backend, const struct plan *plan, const char *choice,
                           gpuimg_error *error)
{
    *backend = (struct backend){.plan = plan, .choice = choice};
    if (plan->needs_device && !plan->request->no_server)
        backend->client = client_open(plan, choice, &backend->device_name);
    if (!backend->client)
        TRY(open_local(backend, error));
    if (backend->device)
        backend->device_name = new_text("%s", gpuimg_device_describe(backend->device)->name);
    return GPUIMG_OK;
}

/* Lets through only the results that another receiver has not had. */
struct replay_filter {
    const struct receiver *receiver;
    size_t repeats; /* results still to be dropped; SIZE_MAX drops the outcome too */
};

static bool filter_result(void *user, struct work_result *result)
{
    struct replay_filter *filter = user;
    if (filter->repeats == 0 || (result->kind == GPUIMG_NOTHING && filter->repeats != SIZE_MAX))
        return filter->receiver->put(filter->receiver->user, result);
    filter->repeats -= filter->repeats != SIZE_MAX;
    work_result_free(result);
    return true;
}

static void pass_progress(void *user, double fraction)
{
    const struct receiver *receiver = ((const struct replay_filter *)user)->receiver;
    receiver->progress(receiver->user, fraction);
}

static gpuimg_status run_local(struct backend *backend, struct work_item *work,
                               struct replay_filter filter)
{
    if (backend->failure.status == GPUIMG_OK)
        return run_work_item(
            &backend->chain, backend->device, work,
            &(struct receiver){filter_result, pass_progress, &filter, filter.receiver->pool});
    filter_result(&filter, &(struct work_result){.error = backend->failure});
    return backend->failure.status;
}

/* The first work item of an input runs again unseen, to restore the pipeline's state. */
static void take_over(struct backend *backend, const struct work_item *work,
                      const struct receiver *receiver)
{
    console_explain("the server gave up; going on without it");
    client_close(backend->client);
    backend->client = NULL;
    backend->failure.status = open_local(backend, &backend->failure);
    if (!work->is_first)
        run_local(backend, &backend->first, (struct replay_filter){receiver, SIZE_MAX});
    work_item_free(&backend->first);
}

gpuimg_status backend_run(struct backend *backend, struct work_item *work,
                          const struct receiver *receiver)
{
    if (work->is_first)
        work_item_free(&backend->first);
    struct run_state state = {0};
    const gpuimg_data *origin = work->input ? work->input : backend->first.input;
    if (backend->client && !client_run(backend->client, work, origin, receiver, &state))
        take_over(backend, work, receiver);
    if (!backend->client)
        state.status = run_local(backend, work, (struct replay_filter){receiver, state.results});

    if (backend->client && work->is_first)
        backend->first = *work;
    else
        work_item_free(work);
    return state.status;
}
