#include "source.h"

#include "failure.h"
#include "lines.h"
#include "path.h"
#include "warnings.h"

#include <stdlib.h>
#include <unistd.h>

struct source {
    struct schedule *schedule;
    const struct input *input;
    gpuimg_read_params params;
    char *warnings;        /* that no frame holds yet */
    gpuimg_reader *reader; /* opened for the first image */
    size_t next;           /* the number of the next image */
};

void blame_frame(const struct input *input, size_t frame, gpuimg_error *error)
{
    if (!input->path)
        return;
    const char *label = path_input_label(input->path);
    char *name = new_text("%s, frame %zu", label, frame);
    blame(frame > 0 ? name : label, error->status, error);
    free(name);
}

/* Reads the next image that --pages selects; none after the last. */
static gpuimg_status read_image(struct source *source, gpuimg_image *image, gpuimg_error *error)
{
    const struct request *request = source->schedule->plan->request;
    const gpuimg_read_params *params = &source->params;
    if (!source->reader && path_is_stdin(source->input->path))
        TRY(gpuimg_reader_open_fd(STDIN_FILENO, params, &source->reader, error));
    else if (!source->reader)
        TRY(gpuimg_reader_open(source->input->path, params, &source->reader, error));

    for (; source->next <= request->last_page; source->next++) {
        TRY(gpuimg_reader_next(source->reader, image, error));
        if (!image->data && source->next <= request->first_page)
            return FAIL(error, GPUIMG_ERROR_INPUT,
                        "has %zu image%s, counted from 0, and --pages begins at %zu", source->next,
                        source->next == 1 ? "" : "s", request->first_page);
        if (source->next >= request->first_page)
            break;
        gpuimg_image_free(image);
    }
    return GPUIMG_OK;
}

static gpuimg_status read_volume(const struct source *source, gpuimg_host_volume *volume,
                                 gpuimg_error *error)
{
    const struct input *input = source->input;
    const gpuimg_read_params *params = &source->params;
    if (input->slices.count > 0)
        return from_library(
            gpuimg_read_stack(input->slices.items, input->slices.count, params, volume, error),
            error);
    if (path_is_stdin(input->path))
        return gpuimg_read_volume_fd(STDIN_FILENO, params, volume, error);
    return gpuimg_read_volume(input->path, params, volume, error);
}

/* Leaves `data` NULL for a generator, and after the last image. */
static gpuimg_status read_data(struct source *source, gpuimg_data **data, gpuimg_error *error)
{
    const gpuimg_kind kind = request_input_kind(source->schedule->plan->request);
    gpuimg_host_volume content = {0};
    if (kind == GPUIMG_VOLUME) {
        TRY(read_volume(source, &content, error));
        TRY(gpuimg_data_take_volume(&content, data, error));
    } else if (kind == GPUIMG_IMAGE) {
        TRY(read_image(source, &content.samples, error));
        if (content.samples.data)
            TRY(gpuimg_data_take_image(&content.samples, gpuimg_reader_format(source->reader), data,
                                       error));
    }
    schedule_weigh(source->schedule, data_bytes(*data));
    return GPUIMG_OK;
}

/* The next frame, or the failure to read it; NULL after the last. */
static struct parcel *read_parcel(struct source *source)
{
    const gpuimg_kind kind = request_input_kind(source->schedule->plan->request);
    if (kind != GPUIMG_IMAGE && source->next > 0)
        return NULL;
    struct parcel *parcel = parcel_new();
    struct frame *frame = &parcel->frame;
    gpuimg_data **data = &parcel->order.input;
    const double start_ms = now_ms();
    frame->error.status = read_data(source, data, &frame->error);
    frame->read_ms = now_ms() - start_ms;
    frame->number = source->next++;
    if (frame->error.status == GPUIMG_OK)
        frame->error.status = pins_move(&source->schedule->pins, data, &frame->error);

    /* The reader of a stack names the slice at fault. */
    if (frame->error.status != GPUIMG_OK && source->input->slices.count == 0)
        blame_frame(source->input, frame->number, &frame->error);
    if (frame->error.status == GPUIMG_OK && kind == GPUIMG_IMAGE && !*data) {
        parcel_free(parcel);
        return NULL;
    }

    frame->warnings = source->warnings;
    source->warnings = NULL;
    frame->width = gpuimg_data_content(*data)->image.layout.width;
    frame->height = gpuimg_data_content(*data)->image.layout.height;
    frame->format = gpuimg_data_content(*data)->format;
    return parcel;
}

/* Gives the frame once for each line of standard input, which is awaited once the last is written.
 */
static bool give_for_lines(const struct plan *plan, struct task *task, struct parcel *parcel)
{
    const struct frame frame = parcel->frame;
    const gpuimg_format *output_format = parcel->order.output_format;
    while (queue_await_demand(&task->frames) && queue_await_demand(&task->results)) {
        if (lines_next(plan->live->name, &parcel->order.live_value, &parcel->frame.error) !=
            GPUIMG_OK) {
            queue_give(&task->frames, parcel);
            return false;
        }
        if (!parcel->order.live_value)
            break;
        queue_give(&task->frames, parcel);
        parcel = parcel_new();
        parcel->frame = (struct frame){frame.number, frame.width, frame.height, frame.format};
        parcel->order.output_format = output_format;
    }
    parcel_free(parcel);
    return true;
}

static bool give(const struct plan *plan, struct task *task, struct parcel *parcel)
{
    gpuimg_error *error = &parcel->frame.error;
    if (plan->live && !parcel->order.is_first && error->status == GPUIMG_OK) {
        describe(error, GPUIMG_ERROR_USAGE, "--%s - serves one image; choose it with --pages",
                 plan->live->name);
        blame_frame(task->input, parcel->frame.number, error);
    }
    const bool is_sound = error->status == GPUIMG_OK;
    if (plan->live && is_sound)
        return give_for_lines(plan, task, parcel);
    return queue_give(&task->frames, parcel) && is_sound;
}

/* Refuses a folder that cannot take an input's results, before time is spent on them. */
static gpuimg_status check_folder(const struct plan *plan, const struct route *route,
                                  const struct input *input, gpuimg_error *error)
{
    char *path = route_path(route, input, 0);
    gpuimg_status status = GPUIMG_OK;
    if (!plan_keeps(plan, route, path) && !path_is_stream(path))
        status = blame(path, path_check_folder(path, route_makes_folders(route), error), error);
    free(path);
    return status;
}

static gpuimg_status check_folders(const struct plan *plan, const struct input *input,
                                   gpuimg_error *error)
{
    for (size_t i = 0; i < plan->route_count; i++)
        TRY(check_folder(plan, &plan->routes[i], input, error));
    return GPUIMG_OK;
}

void source_read(struct schedule *schedule, struct task *task)
{
    const struct plan *plan = schedule->plan;
    gpuimg_error error;
    if (task->input->is_skipped)
        return;
    if (check_folders(plan, task->input, &error) != GPUIMG_OK) {
        struct parcel *refusal = parcel_new();
        refusal->frame.error = error;
        queue_give(&task->frames, refusal);
        return;
    }

    struct source source = {schedule, task->input, plan->read_params};
    source.params.warnings = warnings_handler(&source.warnings);
    struct parcel *parcel = read_parcel(&source);
    parcel->order.is_first = true;
    const gpuimg_format *output_format = route_format(plan->routes, task->input);
    for (; parcel; parcel = read_parcel(&source)) {
        parcel->order.output_format = output_format;
        if (!give(plan, task, parcel))
            break;
    }
    gpuimg_reader_close(source.reader);
    if (source.warnings) {
        struct parcel *trailer = parcel_new();
        trailer->is_trailer = true;
        trailer->frame.warnings = source.warnings;
        queue_give(&task->frames, trailer);
    }
}
