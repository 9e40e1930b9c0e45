#include "batch.h"

#include "clerk.h"
#include "console.h"
#include "devices.h"
#include "engine.h"
#include "failure.h"
#include "source.h"
#include "warnings.h"

/* A thread that feeds one device. */
struct driver {
    struct schedule *schedule;
    struct engine engine;
    struct task *task;
    _Atomic uint64_t busy_us;
};

/* Lasts as long as the process: a reader may be waiting on a pipe that never closes. */
struct batch {
    struct schedule schedule;
    struct ledger ledger;
    struct driver *drivers;
    size_t driver_count;
    struct clerk *clerks;
};

static void *read_inputs(void *user)
{
    struct schedule *schedule = user;
    for (struct task *task = NULL; (task = schedule_take(schedule, READING));) {
        source_read(schedule, task);
        queue_close(&task->frames);
        schedule_release(schedule, task, READING);
    }
    return NULL;
}

static bool pass_product(void *user, struct product *product)
{
    const struct driver *driver = user;
    struct parcel *parcel = parcel_new();
    parcel->is_product = true;
    parcel->product = *product;
    return queue_give(&driver->task->results, parcel);
}

static void show_progress(void *user, double fraction)
{
    const struct driver *driver = user;
    schedule_progress(driver->schedule, driver->task, fraction, 0);
}

/* Returns whether the input goes on. */
static bool compute_frame(struct driver *driver, struct parcel *parcel)
{
    if (parcel->is_trailer)
        return queue_give(&driver->task->results, parcel);
    struct order order = parcel->order;
    const bool is_read = parcel->frame.error.status == GPUIMG_OK;
    parcel->order = (struct order){0};
    if (!queue_give(&driver->task->results, parcel) || !is_read) {
        order_free(&order);
        return false;
    }
    const struct receiver receiver = {pass_product, show_progress, driver, &driver->schedule->pins};
    const double start_ms = now_ms();
    const gpuimg_status status = engine_run(&driver->engine, &order, &receiver);
    driver->busy_us += (uint64_t)(1e3 * (now_ms() - start_ms));
    return !plan_gives_up(driver->schedule->plan, status);
}

static void *compute_inputs(void *user)
{
    struct driver *driver = user;
    for (struct task *task = NULL; (task = schedule_take(driver->schedule, COMPUTING));) {
        driver->task = task;
        task->device = driver->engine.device_name;
        for (struct parcel *parcel = NULL; (parcel = queue_take(&task->frames));)
            if (!compute_frame(driver, parcel))
                queue_abandon(&task->frames);
        queue_close(&task->results);
        schedule_release(driver->schedule, task, COMPUTING);
    }
    return NULL;
}

static void *write_inputs(void *user)
{
    struct clerk *clerk = user;
    for (struct task *task = NULL; (task = schedule_take(clerk->schedule, WRITING));) {
        clerk_write(clerk, task);
        schedule_release(clerk->schedule, task, WRITING);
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
static gpuimg_status open_engines(struct batch *batch, gpuimg_error *error)
{
    const struct plan *plan = batch->schedule.plan;
    struct strings choices = {0};
    devices_chosen(plan->request, &choices);
    const size_t count = smaller(plan->needs_device ? choices.count : 1, inputs_to_do(plan));
    batch->driver_count = larger(count, 1);
    batch->drivers = new_items(batch->driver_count, sizeof *batch->drivers);
    for (size_t i = 0; i < batch->driver_count; i++)
        batch->drivers[i].schedule = &batch->schedule;

    gpuimg_status status = GPUIMG_OK;
    for (size_t i = 0; i < count && status == GPUIMG_OK; i++)
        status = engine_open(&batch->drivers[i].engine, plan, choices.items[i], error);
    strings_free(&choices);

    /* A pin belongs to one device, and a reader cannot know which of several will be free. */
    const gpuimg_device *device = batch->drivers->engine.device;
    if (count == 1 && device && devices_is_card(device))
        pins_serve(&batch->schedule.pins, device);
    return status;
}

/* A script that reads the report must learn from it why nothing was done. */
static gpuimg_status give_up(struct batch *batch, const gpuimg_error *error)
{
    const struct plan *plan = batch->schedule.plan;
    for (size_t i = 0; i < plan->input_count; i++)
        report_unread(&batch->ledger.report, plan, &plan->inputs[i], NULL, error);
    gpuimg_error lesser;
    ledger_commit(&batch->ledger, &lesser);
    return error->status;
}

/* Only the first thread of a trade is needed; the others merely help. */
static gpuimg_status employ(void *(*work)(void *), void *user, bool is_needed, gpuimg_error *error)
{
    return start_thread(work, user) || !is_needed ? GPUIMG_OK
                                                  : SYSTEM_FAILURE(error, "start a thread");
}

static void explain_load(const struct batch *batch, double ms)
{
    for (size_t i = 0; batch->schedule.plan->is_batch && i < batch->driver_count; i++) {
        const struct driver *driver = &batch->drivers[i];
        if (driver->engine.device_name)
            console_explain("%s was busy for %.0f of %.0f ms, transfers included",
                            driver->engine.device_name, (double)driver->busy_us / 1e3, ms);
    }
}

/* The first files are decoded while the devices open. This thread is the first clerk. */
static gpuimg_status work(struct batch *batch, gpuimg_error *error)
{
    struct schedule *schedule = &batch->schedule;
    const size_t hands = larger(smaller(schedule->jobs, schedule->plan->input_count), 1);
    for (size_t i = 0; i < hands; i++)
        TRY(employ(read_inputs, schedule, i == 0, error));
    if (open_engines(batch, error) != GPUIMG_OK)
        return give_up(batch, error);
    const double start_ms = now_ms();
    for (size_t i = 0; i < batch->driver_count; i++)
        TRY(employ(compute_inputs, &batch->drivers[i], i == 0, error));

    batch->clerks = new_items(hands, sizeof *batch->clerks);
    for (size_t i = 0; i < hands; i++)
        clerk_init(&batch->clerks[i], schedule, &batch->ledger);
    for (size_t i = 1; i < hands; i++)
        TRY(employ(write_inputs, &batch->clerks[i], false, error));
    write_inputs(batch->clerks);
    schedule_await(schedule, schedule->plan->input_count);
    explain_load(batch, now_ms() - start_ms);
    return GPUIMG_OK;
}

gpuimg_status batch_run(const struct plan *plan, gpuimg_status *worst, gpuimg_error *error)
{
    static struct batch batch;
    struct ledger *ledger = &batch.ledger;
    schedule_init(&batch.schedule, plan);
    TRY(ledger_open(ledger, plan, error));
    char warning[WARNING_SIZE];
    for (const char *rest = plan->sides.warnings; warnings_next(&rest, warning);)
        console_warning(NULL, warning);
    TRY(work(&batch, error));

    *worst = ledger->worst;
    console_summary(ledger->failed_inputs, plan->input_count);
    return ledger_commit(ledger, error);
}
