#include "batch/write_stage.h"

#include "batch/read_stage.h"
#include "util/console.h"
#include "util/failure.h"
#include "util/path.h"
#include "util/warnings.h"

#include <stdlib.h>

void write_stage_init(struct write_stage *stage, struct schedule *schedule, struct totals *totals)
{
    const struct plan *plan = schedule->plan;
    *stage = (struct write_stage){schedule, totals,
                                  new_items(plan->route_count, sizeof(struct output_file))};
    for (size_t i = 0; i < plan->route_count; i++) {
        output_file_init(&stage->files[i], plan, &plan->routes[i], &totals->lines[i]);
        stage->files[i].warnings = warnings_handler(&stage->entry.warnings);
    }
}

static void await_turn(const struct write_stage *stage)
{
    schedule_await(stage->schedule, stage->task->index);
}

/* Call it before a main result is put in place, so that no signal parts it from its lines. */
static void begin_update(const struct write_stage *stage)
{
    if (!stage->totals->has_files)
        return;
    await_turn(stage);
    totals_begin_update(stage->totals);
}

static void end_update(const struct write_stage *stage, bool publishes)
{
    if (!stage->totals->has_files)
        return;
    await_turn(stage);
    totals_end_update(stage->totals, publishes);
}

/* Shows those of the entry's warnings that this input has not had before. */
static void show_warnings(struct write_stage *stage)
{
    const char *path = stage->task->input->path;
    char warning[WARNING_SIZE];
    for (const char *rest = stage->entry.warnings; warnings_next(&rest, warning);) {
        if (warnings_add(&stage->shown_warnings, warning)) {
            await_turn(stage);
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
static void close_entry(struct write_stage *stage)
{
    if (!stage->entry_waits)
        return;
    const struct plan *plan = stage->schedule->plan;
    const struct output_file *file = &stage->files[0];
    stage->entry.output = file->path;
    show_warnings(stage);
    if (plan->request->report || plan->request->verbose) {
        await_turn(stage);
        warnings_merge(&stage->entry.warnings, NULL, plan->sides.warnings);
        report_add(&stage->totals->report, &stage->entry);
    }
    if (!output_file_is_pending(file))
        end_update(stage, !file->route->is_stream);
    forget_warnings(&stage->entry.warnings);
    stage->entry_waits = false;
    schedule_progress(stage->schedule, stage->task, 0, 1);
}

/* Takes over the text. */
static void set_figures(struct write_stage *stage, char *figures)
{
    free(stage->entry.figures);
    stage->entry.figures = figures;
}

static void open_entry(struct write_stage *stage)
{
    const struct frame *frame = &stage->frame;
    const size_t number = stage->schedule->plan->live ? stage->files[0].results : frame->number;
    close_entry(stage);
    set_figures(stage, NULL);
    output_file_set_frame(&stage->files[0], number);
    stage->entry = (struct entry){
        .input = stage->task->input->path,
        .frame = number,
        .device = stage->task->device,
        .width = frame->width,
        .height = frame->height,
        .read_ms = frame->read_ms,
        .warnings = stage->entry.warnings,
    };
    warnings_merge(&stage->entry.warnings, NULL, frame->warnings);
    stage->entry_waits = true;
}

/* `leaves_gap`: the input's files will lack something. */
static void fail_entry(struct write_stage *stage, const gpuimg_error *error, bool leaves_gap)
{
    await_turn(stage);
    show_warnings(stage);
    console_error(error);
    stage->entry.failure = error;
    stage->entry_waits = true;
    close_entry(stage);
    stage->entry.failure = NULL;
    stage->worst = worse_status(stage->worst, error->status);
    if (leaves_gap)
        stage->loss = worse_status(stage->loss, error->status);
}

/* Each of a run's frames has an entry of its own, and the figures as they stood for it. */
static void close_frame_entry(struct write_stage *stage)
{
    struct entry *entry = &stage->entry;
    stage->entry_waits = true;
    close_entry(stage);
    entry->frame++;
    entry->is_empty = false;
    entry->read_ms = entry->compute_ms = entry->write_ms = 0;
}

static void add_to_entry(struct write_stage *stage, const struct work_result *result)
{
    set_figures(stage, result->figures ? new_text("%s", result->figures) : NULL);
    warnings_merge(&stage->entry.warnings, NULL, result->warnings);
    stage->entry.compute_ms += result->compute_ms;
    stage->entry.write_ms += result->fetch_ms;
}

static gpuimg_status commit_frame(struct write_stage *stage, struct output_file *file,
                                  gpuimg_error *error)
{
    if (file->route->is_main)
        begin_update(stage);
    const double start_ms = now_ms();
    const gpuimg_status status = output_file_commit(file, error);
    stage->entry.write_ms += now_ms() - start_ms;
    return status;
}

static gpuimg_status put(struct write_stage *stage, struct output_file *file,
                         const struct work_result *result, gpuimg_error *error)
{
    if (output_file_is_shared(file) || file->plan->request->show)
        await_turn(stage);
    const double start_ms = now_ms();
    file->threads = schedule_threads(stage->schedule);
    const gpuimg_status status = output_file_put(file, result, &stage->frame, error);
    stage->entry.write_ms += now_ms() - start_ms;
    return status == GPUIMG_OK && output_file_has_frame_file(file)
               ? commit_frame(stage, file, error)
               : status;
}

static gpuimg_status write_result(struct write_stage *stage, const struct work_result *result,
                                  gpuimg_error *error)
{
    struct entry *entry = &stage->entry;
    const struct plan *plan = stage->schedule->plan;
    struct output_file *file =
        &stage->files[plan_find_route(plan, result->segment, result->output)];
    const bool gives_frames = plan->gives_frames;
    if (entry->is_empty && file->route->is_main)
        close_frame_entry(stage);
    add_to_entry(stage, result);
    output_file_set_frame(file, gives_frames ? file->results++ : stage->frame.number);
    TRY(put(stage, file, result, error));
    if (!file->route->is_main)
        return GPUIMG_OK;

    entry->frame = file->frame;
    entry->is_skipped = file->is_skipped;
    if (!entry->input && result->kind == GPUIMG_IMAGE) {
        entry->width = gpuimg_data_content(result->data)->image.layout.width;
        entry->height = gpuimg_data_content(result->data)->image.layout.height;
    }

    /* The last empty result shares its entry with the failure that follows. */
    entry->is_empty = result->is_empty;
    stage->entry_waits |= result->is_empty;
    if (gives_frames && !result->is_empty)
        close_frame_entry(stage);
    return GPUIMG_OK;
}

static gpuimg_status write_outcome(struct write_stage *stage, const struct work_result *outcome,
                                   gpuimg_error *error)
{
    const struct plan *plan = stage->schedule->plan;
    struct output_file *file = &stage->files[0];
    gpuimg_error failure = outcome->error;
    add_to_entry(stage, outcome);
    if (failure.status == GPUIMG_OK) {
        /*
         * Whoever reads a stream's report should not have to wait for the next image. The entry of
         * a file does wait, for any warning about what follows that image.
         */
        const bool may_wait = stage->is_file && !plan->live && !file->route->facts.names_frame;
        if (!output_file_is_pending(file) && !may_wait)
            close_entry(stage);
        return GPUIMG_OK;
    }

    if (plan->live && failure.status == GPUIMG_ERROR_USAGE)
        prefix_error("standard input", GPUIMG_ERROR_INPUT, &failure);
    else
        prefix_with_frame(stage->task->input, stage->frame.number, &failure);
    if (failure.status == GPUIMG_ERROR_NO_RESULT)
        output_file_set_frame(file, stage->entry.frame);
    if (outcome->record.json && !stage->entry.is_empty)
        TRY(put(stage, file, outcome, error));
    fail_entry(stage, &failure, !plan->live || plan_gives_up(plan, failure.status));
    return GPUIMG_OK;
}

/* Fails if the input cannot go on. */
static gpuimg_status write_item(struct write_stage *stage, struct queue_item *item,
                                gpuimg_error *error)
{
    if (item->is_trailer) {
        warnings_merge(&stage->entry.warnings, NULL, item->frame.warnings);
        return GPUIMG_OK;
    }
    if (item->is_result && item->result.kind == GPUIMG_NOTHING)
        return write_outcome(stage, &item->result, error);
    if (item->is_result)
        return write_result(stage, &item->result, error);

    free(stage->frame.warnings);
    stage->frame = item->frame;
    item->frame = (struct frame){0};
    open_entry(stage);
    *error = stage->frame.error;
    return error->status;
}

static void write_items(struct write_stage *stage)
{
    struct task *task = stage->task;
    for (struct queue_item *item = NULL; (item = queue_pop(&task->results));) {
        gpuimg_error error;
        const gpuimg_status status = write_item(stage, item, &error);
        queue_item_free(item);
        if (status != GPUIMG_OK) {
            queue_abandon(&task->frames);
            queue_abandon(&task->results);
            fail_entry(stage, &error, true);
        }
    }
}

static void end_files(struct write_stage *stage)
{
    if (output_file_is_pending(&stage->files[0]))
        begin_update(stage);
    for (size_t i = 0; i < stage->schedule->plan->route_count; i++) {
        gpuimg_error error;
        const double start_ms = now_ms();
        const gpuimg_status status = output_file_end_input(&stage->files[i], stage->loss, &error);
        stage->entry.write_ms += now_ms() - start_ms;
        if (status != GPUIMG_OK)
            fail_entry(stage, &error, true);
    }
}

void write_stage_run(struct write_stage *stage, struct task *task)
{
    const struct plan *plan = stage->schedule->plan;
    struct totals *totals = stage->totals;
    stage->task = task;
    stage->worst = stage->loss = GPUIMG_OK;
    const char *path = task->input->path;
    stage->is_file = plan->request->report && path && !path_is_stdin(path) && path_is_regular(path);
    for (size_t i = 0; i < plan->route_count; i++)
        output_file_begin_input(&stage->files[i], task->input);
    write_items(stage);
    end_files(stage);
    close_entry(stage);
    show_warnings(stage);
    forget_warnings(&stage->entry.warnings);
    forget_warnings(&stage->shown_warnings);
    forget_warnings(&stage->frame.warnings);

    if (task->input->is_skipped) {
        await_turn(stage);
        report_unread(&totals->report, plan, task->input, task->device, NULL);
    }
    end_update(stage, true);
    if (stage->worst != GPUIMG_OK) {
        totals->worst = worse_status(totals->worst, stage->worst);
        totals->failed_inputs++;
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
