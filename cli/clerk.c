#include "clerk.h"

#include "console.h"
#include "failure.h"
#include "path.h"
#include "source.h"
#include "warnings.h"

#include <stdlib.h>

void clerk_init(struct clerk *clerk, struct schedule *schedule, struct ledger *ledger)
{
    const struct plan *plan = schedule->plan;
    *clerk = (struct clerk){schedule, ledger, new_items(plan->route_count, sizeof(struct outlet))};
    for (size_t i = 0; i < plan->route_count; i++) {
        outlet_init(&clerk->outlets[i], plan, &plan->routes[i], &ledger->lines[i]);
        clerk->outlets[i].warnings = warnings_handler(&clerk->entry.warnings);
    }
}

static void await_turn(const struct clerk *clerk)
{
    schedule_await(clerk->schedule, clerk->task->index);
}

/* Call it before a main result is put in place, so that no signal parts it from its lines. */
static void begin_update(const struct clerk *clerk)
{
    if (!clerk->ledger->has_files)
        return;
    await_turn(clerk);
    ledger_begin_update(clerk->ledger);
}

static void end_update(const struct clerk *clerk, bool publishes)
{
    if (!clerk->ledger->has_files)
        return;
    await_turn(clerk);
    ledger_end_update(clerk->ledger, publishes);
}

/* Shows those of the entry's warnings that this input has not had before. */
static void show_warnings(struct clerk *clerk)
{
    const char *path = clerk->task->input->path;
    char warning[WARNING_SIZE];
    for (const char *rest = clerk->entry.warnings; warnings_next(&rest, warning);) {
        if (warnings_add(&clerk->shown_warnings, warning)) {
            await_turn(clerk);
            console_warning(path ? path_input_label(path) : NULL, warning);
        }
    }
}

static void forget_warnings(char **warnings)
{
    free(*warnings);
    *warnings = NULL;
}

/* Does not wait for its turn where nobody would see the order. */
static void close_entry(struct clerk *clerk)
{
    if (!clerk->entry_waits)
        return;
    const struct plan *plan = clerk->schedule->plan;
    const struct outlet *outlet = &clerk->outlets[0];
    clerk->entry.output = outlet->path;
    show_warnings(clerk);
    if (plan->request->report || plan->request->verbose) {
        await_turn(clerk);
        warnings_merge(&clerk->entry.warnings, NULL, plan->sides.warnings);
        report_add(&clerk->ledger->report, &clerk->entry);
    }
    if (!outlet_is_pending(outlet))
        end_update(clerk, !outlet->route->is_stream);
    forget_warnings(&clerk->entry.warnings);
    clerk->entry_waits = false;
    schedule_progress(clerk->schedule, clerk->task, 0, 1);
}

/* Takes over the text. */
static void set_figures(struct clerk *clerk, char *figures)
{
    free(clerk->entry.figures);
    clerk->entry.figures = figures;
}

static void open_entry(struct clerk *clerk)
{
    const struct frame *frame = &clerk->frame;
    const size_t number = clerk->schedule->plan->live ? clerk->outlets[0].results : frame->number;
    close_entry(clerk);
    set_figures(clerk, NULL);
    outlet_aim(&clerk->outlets[0], number);
    clerk->entry = (struct entry){
        .input = clerk->task->input->path,
        .frame = number,
        .device = clerk->task->device,
        .width = frame->width,
        .height = frame->height,
        .read_ms = frame->read_ms,
        .warnings = clerk->entry.warnings,
    };
    warnings_merge(&clerk->entry.warnings, NULL, frame->warnings);
    clerk->entry_waits = true;
}

/* `leaves_gap`: the input's files will lack something. */
static void fail_entry(struct clerk *clerk, const gpuimg_error *error, bool leaves_gap)
{
    await_turn(clerk);
    show_warnings(clerk);
    console_error(error);
    clerk->entry.failure = error;
    clerk->entry_waits = true;
    close_entry(clerk);
    clerk->entry.failure = NULL;
    clerk->worst = worse_status(clerk->worst, error->status);
    if (leaves_gap)
        clerk->loss = worse_status(clerk->loss, error->status);
}

/* Each of a run's frames has an entry of its own, and the figures as they stood for it. */
static void close_frame_entry(struct clerk *clerk)
{
    struct entry *entry = &clerk->entry;
    clerk->entry_waits = true;
    close_entry(clerk);
    entry->frame++;
    entry->is_empty = false;
    entry->read_ms = entry->compute_ms = entry->write_ms = 0;
}

static void add_to_entry(struct clerk *clerk, const struct product *product)
{
    set_figures(clerk, product->figures ? new_text("%s", product->figures) : NULL);
    warnings_merge(&clerk->entry.warnings, NULL, product->warnings);
    clerk->entry.compute_ms += product->compute_ms;
    clerk->entry.write_ms += product->fetch_ms;
}

static gpuimg_status commit_frame(struct clerk *clerk, struct outlet *outlet, gpuimg_error *error)
{
    if (outlet->route->is_main)
        begin_update(clerk);
    const double start_ms = now_ms();
    const gpuimg_status status = outlet_commit(outlet, error);
    clerk->entry.write_ms += now_ms() - start_ms;
    return status;
}

static gpuimg_status put(struct clerk *clerk, struct outlet *outlet, const struct product *product,
                         gpuimg_error *error)
{
    if (outlet_is_shared(outlet))
        await_turn(clerk);
    const double start_ms = now_ms();
    outlet->threads = schedule_threads(clerk->schedule);
    const gpuimg_status status = outlet_put(outlet, product, &clerk->frame, error);
    clerk->entry.write_ms += now_ms() - start_ms;
    return status == GPUIMG_OK && outlet_has_frame_file(outlet) ? commit_frame(clerk, outlet, error)
                                                                : status;
}

static gpuimg_status write_result(struct clerk *clerk, const struct product *product,
                                  gpuimg_error *error)
{
    struct entry *entry = &clerk->entry;
    const struct plan *plan = clerk->schedule->plan;
    struct outlet *outlet =
        &clerk->outlets[plan_find_route(plan, product->segment, product->output)];
    const bool gives_frames = plan->gives_frames;
    if (entry->is_empty && outlet->route->is_main)
        close_frame_entry(clerk);
    add_to_entry(clerk, product);
    outlet_aim(outlet, gives_frames ? outlet->results++ : clerk->frame.number);
    TRY(put(clerk, outlet, product, error));
    if (!outlet->route->is_main)
        return GPUIMG_OK;

    entry->frame = outlet->frame;
    entry->is_skipped = outlet->is_skipped;
    if (!entry->input && product->kind == GPUIMG_IMAGE) {
        entry->width = gpuimg_data_content(product->data)->image.layout.width;
        entry->height = gpuimg_data_content(product->data)->image.layout.height;
    }

    /* The last empty result shares its entry with the failure that follows. */
    entry->is_empty = product->is_empty;
    clerk->entry_waits |= product->is_empty;
    if (gives_frames && !product->is_empty)
        close_frame_entry(clerk);
    return GPUIMG_OK;
}

static gpuimg_status write_outcome(struct clerk *clerk, const struct product *outcome,
                                   gpuimg_error *error)
{
    const struct plan *plan = clerk->schedule->plan;
    struct outlet *outlet = &clerk->outlets[0];
    gpuimg_error failure = outcome->error;
    add_to_entry(clerk, outcome);
    if (failure.status == GPUIMG_OK) {
        /*
         * Whoever reads a stream's report should not have to wait for the next image. The entry of
         * a file does wait, for any warning about what follows that image.
         */
        const bool may_wait = clerk->is_file && !plan->live && !outlet->route->facts.names_frame;
        if (!outlet_is_pending(outlet) && !may_wait)
            close_entry(clerk);
        return GPUIMG_OK;
    }

    if (plan->live && failure.status == GPUIMG_ERROR_USAGE)
        blame("standard input", GPUIMG_ERROR_INPUT, &failure);
    else
        blame_frame(clerk->task->input, clerk->frame.number, &failure);
    if (failure.status == GPUIMG_ERROR_NO_RESULT)
        outlet_aim(outlet, clerk->entry.frame);
    if (outcome->record.json && !clerk->entry.is_empty)
        TRY(put(clerk, outlet, outcome, error));
    fail_entry(clerk, &failure, !plan->live || plan_gives_up(plan, failure.status));
    return GPUIMG_OK;
}

/* Fails if the input cannot go on. */
static gpuimg_status write_parcel(struct clerk *clerk, struct parcel *parcel, gpuimg_error *error)
{
    if (parcel->is_trailer) {
        warnings_merge(&clerk->entry.warnings, NULL, parcel->frame.warnings);
        return GPUIMG_OK;
    }
    if (parcel->is_product && parcel->product.kind == GPUIMG_NOTHING)
        return write_outcome(clerk, &parcel->product, error);
    if (parcel->is_product)
        return write_result(clerk, &parcel->product, error);

    free(clerk->frame.warnings);
    clerk->frame = parcel->frame;
    parcel->frame = (struct frame){0};
    open_entry(clerk);
    *error = clerk->frame.error;
    return error->status;
}

static void write_parcels(struct clerk *clerk)
{
    struct task *task = clerk->task;
    for (struct parcel *parcel = NULL; (parcel = queue_take(&task->results));) {
        gpuimg_error error;
        const gpuimg_status status = write_parcel(clerk, parcel, &error);
        parcel_free(parcel);
        if (status != GPUIMG_OK) {
            queue_abandon(&task->frames);
            queue_abandon(&task->results);
            fail_entry(clerk, &error, true);
        }
    }
}

static void end_outlets(struct clerk *clerk)
{
    if (outlet_is_pending(&clerk->outlets[0]))
        begin_update(clerk);
    for (size_t i = 0; i < clerk->schedule->plan->route_count; i++) {
        gpuimg_error error;
        const double start_ms = now_ms();
        const gpuimg_status status = outlet_end_input(&clerk->outlets[i], clerk->loss, &error);
        clerk->entry.write_ms += now_ms() - start_ms;
        if (status != GPUIMG_OK)
            fail_entry(clerk, &error, true);
    }
}

void clerk_write(struct clerk *clerk, struct task *task)
{
    const struct plan *plan = clerk->schedule->plan;
    struct ledger *ledger = clerk->ledger;
    clerk->task = task;
    clerk->worst = clerk->loss = GPUIMG_OK;
    const char *path = task->input->path;
    clerk->is_file = plan->request->report && path && !path_is_stdin(path) && path_is_regular(path);
    for (size_t i = 0; i < plan->route_count; i++)
        outlet_begin_input(&clerk->outlets[i], task->input);
    write_parcels(clerk);
    end_outlets(clerk);
    close_entry(clerk);
    show_warnings(clerk);
    forget_warnings(&clerk->entry.warnings);
    forget_warnings(&clerk->shown_warnings);
    forget_warnings(&clerk->frame.warnings);

    if (task->input->is_skipped) {
        await_turn(clerk);
        report_unread(&ledger->report, plan, task->input, task->device, NULL);
    }
    end_update(clerk, true);
    if (clerk->worst != GPUIMG_OK) {
        ledger->worst = worse_status(ledger->worst, clerk->worst);
        ledger->failed_inputs++;
    }
}

void report_unread(struct report *report, const struct plan *plan, const struct input *input,
                   const char *device, const gpuimg_error *failure)
{
    char *output = route_path(plan->routes, input, 0);
    const struct entry entry = {
        .input = input->path,
        .output = output,
        .device = device,
        .is_skipped = input->is_skipped,
        .failure = input->is_skipped ? NULL : failure,
    };
    report_add(report, &entry);
    free(output);
}
