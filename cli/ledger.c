#include "ledger.h"

#include "failure.h"
#include "interrupt.h"
#include "path.h"

/* A failure shows in ledger_commit, which tries again. */
static void publish(void *user)
{
    struct ledger *ledger = user;
    for (size_t i = 0; i < ledger->plan->route_count; i++)
        if (ledger->lines[i].confirmed > 0)
            text_file_publish(&ledger->lines[i]);
    text_file_publish(&ledger->report.file);
}

gpuimg_status ledger_open(struct ledger *ledger, const struct plan *plan, gpuimg_error *error)
{
    *ledger = (struct ledger){plan, .lines = new_items(plan->route_count, sizeof *ledger->lines)};
    TRY(report_open(&ledger->report, plan->request->report, error));
    ledger->has_files = ledger->report.file.target != NULL;
    for (const struct route *route = plan->routes; route < plan->routes + plan->route_count;
         route++)
        ledger->has_files |= plan_shares_table(plan, route) && !route->is_stream;
    if (ledger->has_files)
        interrupt_set_hook(publish, ledger);
    return GPUIMG_OK;
}

void ledger_begin_update(const struct ledger *ledger)
{
    if (ledger->has_files)
        interrupt_defer();
}

void ledger_end_update(struct ledger *ledger, bool publishes)
{
    if (!ledger->has_files)
        return;
    interrupt_defer();
    for (size_t i = 0; i < ledger->plan->route_count; i++)
        text_file_confirm(&ledger->lines[i]);
    text_file_confirm(&ledger->report.file);
    if (publishes)
        publish(ledger);
    interrupt_allow();
}

static gpuimg_status commit_files(struct ledger *ledger, gpuimg_error *error)
{
    const struct plan *plan = ledger->plan;
    for (size_t i = 0; i < plan->route_count; i++)
        if (ledger->lines[i].stream)
            TRY(blame(path_output_label(plan->routes[i].template),
                      text_file_commit(&ledger->lines[i], error), error));
    return report_commit(&ledger->report, error);
}

gpuimg_status ledger_commit(struct ledger *ledger, gpuimg_error *error)
{
    ledger_begin_update(ledger);
    const gpuimg_status status = commit_files(ledger, error);
    interrupt_allow();
    return status;
}
