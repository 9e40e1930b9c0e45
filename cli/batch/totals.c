#include "batch/totals.h"

#include "util/failure.h"
#include "util/interrupt.h"
#include "util/path.h"

/* A failure shows in totals_commit, which tries again. */
static void publish(void *user)
{
    struct totals *totals = user;
    for (size_t i = 0; i < totals->plan->route_count; i++)
        if (totals->lines[i].confirmed > 0)
            text_file_publish(&totals->lines[i]);
    text_file_publish(&totals->report.file);
}

gpuimg_status totals_open(struct totals *totals, const struct plan *plan, gpuimg_error *error)
{
    *totals = (struct totals){plan, .lines = new_items(plan->route_count, sizeof *totals->lines)};
    TRY(report_open(&totals->report, plan->request->report, error));
    totals->has_files = totals->report.file.target != NULL;
    for (const struct route *route = plan->routes; route < plan->routes + plan->route_count;
         route++)
        totals->has_files |= plan_shares_table(plan, route) && !route->is_stream;
    if (totals->has_files)
        interrupt_set_hook(publish, totals);
    return GPUIMG_OK;
}

void totals_begin_update(const struct totals *totals)
{
    if (totals->has_files)
        interrupt_defer();
}

void totals_end_update(struct totals *totals, bool publishes)
{
    if (!totals->has_files)
        return;
    interrupt_defer();
    for (size_t i = 0; i < totals->plan->route_count; i++)
        text_file_confirm(&totals->lines[i]);
    text_file_confirm(&totals->report.file);
    if (publishes)
        publish(totals);
    interrupt_allow();
}

static gpuimg_status commit_files(struct totals *totals, gpuimg_error *error)
{
    const struct plan *plan = totals->plan;
    for (size_t i = 0; i < plan->route_count; i++)
        if (totals->lines[i].stream)
            TRY(prefix_error(path_output_label(plan->routes[i].template),
                             text_file_commit(&totals->lines[i], error), error));
    return report_commit(&totals->report, error);
}

gpuimg_status totals_commit(struct totals *totals, gpuimg_error *error)
{
    totals_begin_update(totals);
    const gpuimg_status status = commit_files(totals, error);
    interrupt_allow();
    return status;
}
