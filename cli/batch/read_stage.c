#include "batch/read_stage.h"

#include "plan/side_files.h"
#include "util/failure.h"
#include "util/lines.h"
#include "util/path.h"
#include "util/warnings.h"

#include <stdlib.h>
#include <unistd.h>

struct read_stage {
    struct schedule *schedule;
    const struct input *input;
    gpuimg_read_params params;
    char *warnings;        /* that no frame holds yet */
    gpuimg_reader *reader; /* opened for the first image */
    size_t next;           /* the number of the next image or volume */
    bool is_one_volume;
    struct side_reader sides;
};

void prefix_with_frame(const struct input *input, size_t frame, gpuimg_error *error)
{
    if (!input->path)
        return;
    const char *label = path_input_label(input->path);
    char *name = new_text("%s, frame %zu", label, frame);
    prefix_error(frame > 0 ? name : label, error->status, error);
    free(name);
}

/* Reads the next image or volume that --pages selects; none after the last. */
static gpuimg_status read_page(struct read_stage *stage, gpuimg_data **data, gpuimg_error *error)
{
    const struct request *request = stage->schedule->plan->request;
    const gpuimg_read_params *params = &stage->params;
    if (!stage->reader && path_is_stdin(stage->input->path))
        TRY(gpuimg_reader_open_fd(STDIN_FILENO, params, &stage->reader, error));
    else if (!stage->reader)
        TRY(gpuimg_reader_open(stage->input->path, params, &stage->reader, error));

    for (; stage->next <= request->last_page; stage->next++) {
        TRY(gpuimg_reader_next_data(stage->reader, data, error));
        if (!*data && stage->next <= request->first_page)
            return FAIL(error, GPUIMG_ERROR_INPUT,
                        "has %zu %s%s, counted from 0, and --pages begins at %zu", stage->next,
                        gpuimg_reader_has_volumes(stage->reader) ? "volume" : "image",
                        stage->next == 1 ? "" : "s", request->first_page);
        if (stage->next >= request->first_page)
            return *data ? GPUIMG_OK : side_reader_check_end(&stage->sides, error);
        gpuimg_data_release(*data);
        *data = NULL;
    }
    return GPUIMG_OK;
}

/* Leaves the input NULL for a generator, and after the last image. */
static gpuimg_status read_work(struct read_stage *stage, struct work_item *work,
                               gpuimg_error *error)
{
    const struct plan *plan = stage->schedule->plan;
    if (stage->is_one_volume)
        TRY(input_read_volume(stage->input, &stage->params, &work->input, error));
    else if (stage->input->path)
        TRY(read_page(stage, &work->input, error));
    schedule_note_size(stage->schedule, data_bytes(work->input));
    return work->input && plan->sides.count > 0
               ? side_reader_next(&stage->sides, stage->next, &work->sides, error)
               : GPUIMG_OK;
}

/* The next frame, or the failure to read it; NULL after the last. */
static struct queue_item *read_item(struct read_stage *stage)
{
    if ((!stage->input->path || stage->is_one_volume) && stage->next > 0)
        return NULL;
    struct queue_item *item = queue_item_new();
    struct frame *frame = &item->frame;
    gpuimg_data **data = &item->work.input;
    const double start_ms = now_ms();
    frame->error.status = read_work(stage, &item->work, &frame->error);
    frame->read_ms = now_ms() - start_ms;
    frame->number = stage->next++;
    if (frame->error.status == GPUIMG_OK)
        frame->error.status = pinned_pool_move(&stage->schedule->pool, data, &frame->error);

    /* The reader of a stack names the slice at fault. */
    if (frame->error.status != GPUIMG_OK && stage->input->slices.count == 0)
        prefix_with_frame(stage->input, frame->number, &frame->error);
    if (frame->error.status == GPUIMG_OK && stage->input->path && !*data) {
        queue_item_free(item);
        return NULL;
    }

    frame->warnings = stage->warnings;
    stage->warnings = NULL;
    frame->width = gpuimg_data_content(*data)->image.layout.width;
    frame->height = gpuimg_data_content(*data)->image.layout.height;
    frame->format = gpuimg_data_content(*data)->format;
    return item;
}

/* Gives the frame once for each line of standard input, which is awaited once the last is written.
 */
static bool give_for_lines(const struct plan *plan, struct task *task, struct queue_item *item)
{
    const struct frame frame = item->frame;
    const gpuimg_format *output_format = item->work.output_format;
    while (queue_await_demand(&task->frames) && queue_await_demand(&task->results)) {
        if (lines_next(plan->live->name, &item->work.live_value, &item->frame.error) != GPUIMG_OK) {
            queue_push(&task->frames, item);
            return false;
        }
        if (!item->work.live_value)
            break;
        queue_push(&task->frames, item);
        item = queue_item_new();
        item->frame = (struct frame){frame.number, frame.width, frame.height, frame.format};
        item->work.output_format = output_format;
    }
    queue_item_free(item);
    return true;
}

static bool give(const struct plan *plan, struct task *task, struct queue_item *item)
{
    gpuimg_error *error = &item->frame.error;
    if (plan->live && !item->work.is_first && error->status == GPUIMG_OK) {
        describe(error, GPUIMG_ERROR_USAGE,
                 "--%s - serves one image or volume; choose it with --pages", plan->live->name);
        prefix_with_frame(task->input, item->frame.number, error);
    }
    const bool is_valid = error->status == GPUIMG_OK;
    if (plan->live && is_valid)
        return give_for_lines(plan, task, item);
    return queue_push(&task->frames, item) && is_valid;
}

/* Refuses a folder that cannot take an input's results, before time is spent on them. */
static gpuimg_status check_folder(const struct plan *plan, const struct route *route,
                                  const struct input *input, gpuimg_error *error)
{
    char *path = route_path(route, input, 0);
    gpuimg_status status = GPUIMG_OK;
    if (!plan_keeps(plan, route, path) && !path_is_stream(path))
        status =
            prefix_error(path, path_check_folder(path, route_makes_folders(route), error), error);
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

void read_stage_run(struct schedule *schedule, struct task *task)
{
    const struct plan *plan = schedule->plan;
    gpuimg_error error;
    if (task->input->is_skipped)
        return;
    if (check_folders(plan, task->input, &error) != GPUIMG_OK) {
        struct queue_item *refusal = queue_item_new();
        refusal->frame.error = error;
        queue_push(&task->frames, refusal);
        return;
    }

    struct read_stage stage = {schedule, task->input, plan_read_params(plan, task->input)};
    stage.params.warnings = warnings_handler(&stage.warnings);
    stage.sides = (struct side_reader){plan, task->input, stage.params.warnings};
    stage.is_one_volume = plan_reads_one_volume(plan, task->input);
    struct queue_item *item = read_item(&stage);
    item->work.is_first = true;
    const gpuimg_format *output_format = route_format(plan->routes, task->input);
    for (; item; item = read_item(&stage)) {
        item->work.output_format = output_format;
        if (!give(plan, task, item))
            break;
    }
    gpuimg_reader_close(stage.reader);
    side_reader_close(&stage.sides);
    if (stage.warnings) {
        struct queue_item *trailer = queue_item_new();
        trailer->is_trailer = true;
        trailer->frame.warnings = stage.warnings;
        queue_push(&task->frames, trailer);
    }
}
