#include "batch/batch.h"

#include "batch/compute_stage.h"
#include "batch/read_stage.h"
#include "batch/write_stage.h"
#include "exec/devices.h"
#include "util/console.h"
#include "util/failure.h"
#include "util/warnings.h"

/* Lasts as long as the process: a reader may be waiting on a pipe that never closes. */
struct batch {
    struct schedule schedule;
    struct totals totals;
    struct compute_stage *compute_stages;
    size_t device_count;
    struct write_stage *write_stages;
};

static void *read_inputs(void *user)
{
    struct schedule *schedule = user;
    for (struct task *task = NULL; (task = schedule_take(schedule, STAGE_READ));) {
        read_stage_run(schedule, task);
        queue_close(&task->frames);
        schedule_release(schedule, task, STAGE_READ);
    }
    return NULL;
}

static void *compute_inputs(void *user)
{
    struct compute_stage *stage = user;
    for (struct task *task = NULL; (task = schedule_take(stage->schedule, STAGE_COMPUTE));) {
        compute_stage_run(stage, task);
        queue_close(&task->results);
        schedule_release(stage->schedule, task, STAGE_COMPUTE);
    }
    return NULL;
}

static void *write_inputs(void *user)
{
    struct write_stage *stage = user;
    for (struct task *task = NULL; (task = schedule_take(stage->schedule, STAGE_WRITE));) {
        write_stage_run(stage, task);
        schedule_release(stage->schedule, task, STAGE_WRITE);
    }
    return NULL;
}

static size_t inputs_to_do(const struct plan *plan)
{
    size_t count = 0;
    for (size_t i = 0; i < plan->input_count; i++)
        count += !plan->inputs[i].is_skipped;
    return count;
}

/* Opens no more devices than there are inputs for. */
static gpuimg_status open_backends(struct batch *batch, gpuimg_error *error)
{
    const struct plan *plan = batch->schedule.plan;
    struct strings choices = {0};
    devices_chosen(plan->request, &choices);
    const size_t count = min_size(plan->needs_device ? choices.count : 1, inputs_to_do(plan));
    batch->device_count = max_size(count, 1);
    batch->compute_stages = new_items(batch->device_count, sizeof *batch->compute_stages);
    for (size_t i = 0; i < batch->device_count; i++)
        batch->compute_stages[i].schedule = &batch->schedule;

    gpuimg_status status = GPUIMG_OK;
    for (size_t i = 0; i < count && status == GPUIMG_OK; i++)
        status = backend_open(&batch->compute_stages[i].backend, plan, choices.items[i], error);
    strings_free(&choices);

    /* Pinned memory belongs to one device, and a reader cannot know which of several will be free.
     */
    const gpuimg_device *device = batch->compute_stages->backend.device;
    if (count == 1 && device && devices_is_discrete(device))
        pinned_pool_set_device(&batch->schedule.pool, device);
    return status;
}

/* A script that reads the report must learn from it why nothing was done. */
static gpuimg_status give_up(struct batch *batch, const gpuimg_error *error)
{
    const struct plan *plan = batch->schedule.plan;
    for (size_t i = 0; i < plan->input_count; i++)
        report_unread(&batch->totals.report, plan, &plan->inputs[i], NULL, error);
    gpuimg_error ignored;
    totals_commit(&batch->totals, &ignored);
    return error->status;
}

/* Only the first thread of a stage is needed; the others merely help. */
static gpuimg_status start_stage_thread(void *(*function)(void *), void *user, bool is_needed,
                                        gpuimg_error *error)
{
    return start_thread(function, user) || !is_needed ? GPUIMG_OK
                                                      : SYSTEM_FAILURE(error, "start a thread");
}

static void explain_load(const struct batch *batch, double ms)
{
    for (size_t i = 0; batch->schedule.plan->is_batch && i < batch->device_count; i++) {
        const struct compute_stage *stage = &batch->compute_stages[i];
        if (stage->backend.device_name)
            console_explain("%s was busy for %.0f of %.0f ms, transfers included",
                            stage->backend.device_name, (double)stage->busy_us / 1e3, ms);
    }
}

/* The first files are decoded while the devices open. This thread is the first writer. */
static gpuimg_status run_stages(struct batch *batch, gpuimg_error *error)
{
    struct schedule *schedule = &batch->schedule;
    const size_t threads = max_size(min_size(schedule->jobs, schedule->plan->input_count), 1);
    for (size_t i = 0; i < threads; i++)
        TRY(start_stage_thread(read_inputs, schedule, i == 0, error));
    if (open_backends(batch, error) != GPUIMG_OK)
        return give_up(batch, error);
    const double start_ms = now_ms();
    for (size_t i = 0; i < batch->device_count; i++)
        TRY(start_stage_thread(compute_inputs, &batch->compute_stages[i], i == 0, error));

    batch->write_stages = new_items(threads, sizeof *batch->write_stages);
    for (size_t i = 0; i < threads; i++)
        write_stage_init(&batch->write_stages[i], schedule, &batch->totals);
    for (size_t i = 1; i < threads; i++)
        TRY(start_stage_thread(write_inputs, &batch->write_stages[i], false, error));
    write_inputs(batch->write_stages);
    schedule_await(schedule, schedule->plan->input_count);
    explain_load(batch, now_ms() - start_ms);
    return GPUIMG_OK;
}

gpuimg_status batch_run(const struct plan *plan, gpuimg_status *worst, gpuimg_error *error)
{
    static struct batch batch;
    struct totals *totals = &batch.totals;
    schedule_init(&batch.schedule, plan);
    TRY(totals_open(totals, plan, error));
    char warning[WARNING_SIZE];
    for (const char *rest = plan->sides.warnings; warnings_next(&rest, warning);)
        console_warning(NULL, warning);
    TRY(run_stages(&batch, error));

    *worst = totals->worst;
    console_summary(totals->failed_inputs, plan->input_count);
    return totals_commit(totals, error);
}
