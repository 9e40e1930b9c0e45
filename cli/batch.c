#include "batch.h"

#include "console.h"
#include "devices.h"
#include "failure.h"
#include "lines.h"
#include "outlet.h"
#include "path.h"
#include "report.h"
#include "source.h"

#include <stdlib.h>

struct batch {
    struct plan *plan;
    struct source *source;
    gpuimg_device *device;
    struct outlet *outlets; /* one for each route; the first is the main one */
    struct report report;
    size_t inputs_done;
    size_t images_done;
    gpuimg_status worst_line; /* of the values of a live option */

    struct frame frame; /* being worked on */
    bool write_failed;  /* so the failure names an output, not the input */
    struct entry entry; /* its account, which waits until its file is in place */
    bool entry_waits;
};

static void show_progress(void *user, double fraction_of_input)
{
    const struct batch *batch = user;
    const double inputs = (double)batch->inputs_done + fraction_of_input;
    console_progress(inputs / (double)batch->plan->input_count, batch->images_done);
}

static void close_entry(struct batch *batch)
{
    if (!batch->entry_waits)
        return;
    batch->entry.output = batch->outlets[0].path;
    report_add(&batch->report, &batch->entry);
    batch->entry_waits = false;
    batch->images_done++;
}

static void open_entry(struct batch *batch)
{
    const struct frame *frame = &batch->frame;
    const size_t slices = frame->content.volume.slices;
    const size_t number = batch->plan->step.live ? batch->outlets[0].results : frame->number;
    close_entry(batch);
    outlet_aim(&batch->outlets[0], number);
    batch->entry = (struct entry){
        .input = frame->input->path,
        .frame = number,
        .width = frame->content.samples.layout.width,
        .height = frame->content.samples.layout.height / (slices ? slices : 1),
        .read_ms = frame->read_ms,
    };
    batch->entry_waits = true;
}

static gpuimg_status fail_entry(struct batch *batch, const gpuimg_error *error)
{
    console_error(error);
    batch->entry.failure = error;
    batch->entry_waits = true;
    close_entry(batch);
    batch->entry.failure = NULL;
    return error->status;
}

/* Puts the name of the input, and of the frame if that says more, before a failure's message. */
static void blame_frame(const struct frame *frame, gpuimg_status status, gpuimg_error *error)
{
    error->status = status;
    if (!frame->input->path || (frame->is_end && frame->input->slices.count > 0))
        return; /* the reader of a stack names the slice at fault */
    const char *label = path_input_label(frame->input->path);
    char *name = new_text("%s, frame %zu", label, frame->number);
    blame(frame->number > 0 ? name : label, status, error);
    free(name);
}

static struct outlet *outlet_for(const struct batch *batch, const gpuimg_output *output)
{
    struct outlet *outlet = batch->outlets;
    while (outlet->route->output != output)
        outlet++;
    return outlet;
}

/* Each of a run's frames has an entry of its own, and the figures as they stood for it. */
static void close_frame_entry(struct batch *batch, const struct product *product)
{
    batch->entry.figures = product->figures;
    batch->entry_waits = true;
    close_entry(batch);
    batch->entry.frame++;
    batch->entry.is_empty = false;
    batch->entry.read_ms = batch->entry.compute_ms = batch->entry.write_ms = 0;
}

static gpuimg_status put_product(void *user, const struct product *product, gpuimg_error *error)
{
    struct batch *batch = user;
    struct entry *entry = &batch->entry;
    struct outlet *outlet = outlet_for(batch, product->output);
    const bool gives_frames = step_gives_frames(&batch->plan->step);

    if (entry->is_empty && outlet->route->is_main)
        close_frame_entry(batch, product);

    const double start_ms = now_ms();
    outlet_aim(outlet, gives_frames ? outlet->results++ : batch->frame.number);
    const gpuimg_status status = !product->record
                                     ? outlet_put_image(outlet, product, batch->frame.format, error)
                                     : outlet_put_record(outlet, "ok", product->record, error);
    entry->compute_ms += product->compute_ms;
    entry->write_ms += product->fetch_ms + now_ms() - start_ms;
    batch->write_failed = status != GPUIMG_OK;
    if (batch->write_failed || !outlet->route->is_main)
        return status;

    entry->frame = outlet->frame;
    entry->is_skipped = outlet->is_skipped;
    if (!entry->input && product->image) {
        entry->width = product->image->layout.width;
        entry->height = product->image->layout.height;
    }
    /* The last empty result shares its entry with the failure that follows. */
    entry->is_empty = product->is_empty;
    batch->entry_waits |= product->is_empty;
    if (gives_frames && !product->is_empty)
        close_frame_entry(batch, product);
    return GPUIMG_OK;
}

/* Where the output is one line per image, finding nothing is an answer too, and gets its line. */
static gpuimg_status put_no_result(struct batch *batch, gpuimg_error *error)
{
    struct outlet *outlet = &batch->outlets[0];
    outlet_aim(outlet, batch->entry.frame);
    if (outlet->route->output->kind != GPUIMG_RECORD)
        return GPUIMG_OK;
    return outlet_put_record(outlet, "no_result", batch->entry.figures, error);
}

/* `value` is for the live option, if there is one. */
static gpuimg_status run_frame(struct batch *batch, const char *value)
{
    struct step *step = &batch->plan->step;
    const struct frame *frame = &batch->frame;
    const struct receiver receiver = {put_product, show_progress, batch};
    open_entry(batch);
    batch->write_failed = false;

    gpuimg_error error;
    if (value && gpuimg_job_set(step->job, step->live->name, value, &error) != GPUIMG_OK) {
        blame("standard input", GPUIMG_ERROR_INPUT, &error);
        return fail_entry(batch, &error);
    }
    const gpuimg_status status =
        step_run(step, batch->device, &frame->content, frame->format, &receiver, &error);
    batch->entry.figures = step_figures(step);
    if (status == GPUIMG_OK) {
        /* Whoever reads a stream's report should not have to wait for the next image. */
        if (!outlet_is_pending(&batch->outlets[0]))
            close_entry(batch);
        return GPUIMG_OK;
    }

    if (!batch->write_failed)
        blame_frame(frame, status, &error);
    if (status == GPUIMG_ERROR_NO_RESULT) {
        batch->entry.compute_ms += gpuimg_job_trailing_ms(step->job);
        put_no_result(batch, &error);
    }
    return fail_entry(batch, &error);
}

/* Runs the frame once for each line of standard input. A bad line spoils none of the others. */
static gpuimg_status run_lines(struct batch *batch)
{
    for (char *line = NULL; (line = lines_next(batch->plan->step.live->name));) {
        const gpuimg_status status = run_frame(batch, line);
        free(line);
        batch->frame.read_ms = 0;
        if (batch->write_failed || status == GPUIMG_ERROR_DEVICE)
            return status;
        batch->worst_line = worse_status(batch->worst_line, status);
    }
    return GPUIMG_OK;
}

/* Goes on past a frame that has no result, but any other failure ends the input. */
static gpuimg_status run_frames(struct batch *batch, const struct input *input)
{
    struct frame *frame = &batch->frame;
    gpuimg_status worst = GPUIMG_OK;
    while (worst == GPUIMG_OK || worst == GPUIMG_ERROR_NO_RESULT) {
        source_take(batch->source, input, frame);
        if (frame->error.status != GPUIMG_OK) {
            open_entry(batch);
            blame_frame(frame, frame->error.status, &frame->error);
            return fail_entry(batch, &frame->error);
        }
        if (frame->is_end)
            break;
        worst =
            worse_status(worst, batch->plan->step.live ? run_lines(batch) : run_frame(batch, NULL));
        step_end_frame(&batch->plan->step);
        gpuimg_host_volume_free(&frame->content);
        show_progress(batch, 0);
    }
    return worst;
}

/* The account of an input that is not even read: it is skipped, or else `failure` stopped it. */
static void report_unread(struct batch *batch, const struct input *input,
                          const gpuimg_error *failure)
{
    outlet_begin_input(&batch->outlets[0], input);
    const struct entry entry = {
        .input = input->path,
        .output = batch->outlets[0].path,
        .is_skipped = input->is_skipped,
        .failure = input->is_skipped ? NULL : failure,
    };
    report_add(&batch->report, &entry);
}

static gpuimg_status begin_outlets(struct batch *batch, const struct input *input,
                                   gpuimg_error *error)
{
    for (size_t i = 0; i < batch->plan->route_count; i++) {
        outlet_begin_input(&batch->outlets[i], input);
        TRY(outlet_check(&batch->outlets[i], error));
    }
    return GPUIMG_OK;
}

static gpuimg_status run_input(struct batch *batch, const struct input *input)
{
    struct plan *plan = batch->plan;
    if (input->is_skipped) {
        report_unread(batch, input, NULL);
        return GPUIMG_OK;
    }
    gpuimg_error error;
    if (begin_outlets(batch, input, &error) != GPUIMG_OK) {
        console_error(&error);
        report_unread(batch, input, &error);
        return error.status;
    }

    step_begin_input(&plan->step, route_format(&plan->routes[0], input));
    gpuimg_status worst = run_frames(batch, input);
    for (size_t i = 0; i < plan->route_count; i++) {
        const double start_ms = now_ms();
        const gpuimg_status status = outlet_end_input(&batch->outlets[i], worst, &error);
        batch->entry.write_ms += now_ms() - start_ms;
        if (status != GPUIMG_OK)
            worst = fail_entry(batch, &error);
    }
    close_entry(batch);
    return worse_status(worst, batch->worst_line);
}

static bool needs_device(const struct plan *plan)
{
    for (size_t i = 0; plan->step.job && i < plan->input_count; i++)
        if (!plan->inputs[i].is_skipped)
            return true;
    return false;
}

/* A script that reads the report must learn from it why nothing was done. */
static gpuimg_status open_device(struct batch *batch, gpuimg_error *error)
{
    const struct plan *plan = batch->plan;
    const gpuimg_status status =
        devices_open(plan->request->device, plan->request->verbose, &batch->device, error);
    if (status == GPUIMG_OK) {
        batch->report.device = gpuimg_device_describe(batch->device)->name;
        return GPUIMG_OK;
    }
    for (size_t i = 0; i < plan->input_count; i++)
        report_unread(batch, &plan->inputs[i], error);
    gpuimg_error lesser;
    report_commit(&batch->report, &lesser);
    return status;
}

static gpuimg_status start(struct batch *batch, gpuimg_error *error)
{
    const struct plan *plan = batch->plan;
    const struct request *request = plan->request;
    batch->outlets = new_items(plan->route_count, sizeof *batch->outlets);
    for (size_t i = 0; i < plan->route_count; i++)
        batch->outlets[i] = (struct outlet){.plan = plan, .route = &plan->routes[i]};

    TRY(report_open(&batch->report, request->report, error));
    TRY(source_start(plan, &batch->source, error));
    return needs_device(plan) ? open_device(batch, error) : GPUIMG_OK;
}

gpuimg_status batch_run(struct plan *plan, gpuimg_status *worst, gpuimg_error *error)
{
    struct batch batch = {.plan = plan};
    TRY(start(&batch, error));
    for (; batch.inputs_done < plan->input_count; batch.inputs_done++)
        *worst = worse_status(*worst, run_input(&batch, &plan->inputs[batch.inputs_done]));
    console_clear();

    for (size_t i = 0; i < plan->route_count; i++)
        TRY(outlet_end_batch(&batch.outlets[i], error));
    return report_commit(&batch.report, error);
}
