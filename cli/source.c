#include "source.h"

#include "failure.h"
#include "path.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

/* Room for the end of one input and the first image of the next. */
enum {
    QUEUE_LENGTH = 2,
};

struct source {
    const struct plan *plan;
    gpuimg_read_params params;
    pthread_mutex_t lock; /* guards what follows */
    pthread_cond_t changed;
    const struct input *wanted; /* earlier inputs have been given up */
    struct frame queue[QUEUE_LENGTH];
    size_t queued;
};

/* Waits until no image is queued, which bounds the memory. False if `input` has been given up. */
static bool wait_for_room(struct source *source, const struct input *input)
{
    pthread_mutex_lock(&source->lock);
    while (source->queued == QUEUE_LENGTH || (source->queued > 0 && !source->queue[0].is_end))
        pthread_cond_wait(&source->changed, &source->lock);
    const bool is_wanted = input >= source->wanted;
    pthread_mutex_unlock(&source->lock);
    return is_wanted;
}

static void enqueue(struct source *source, const struct frame *frame)
{
    pthread_mutex_lock(&source->lock);
    source->queue[source->queued++] = *frame;
    pthread_cond_broadcast(&source->changed);
    pthread_mutex_unlock(&source->lock);
}

/* Reads image `frame->number`, or the first after it that --pages selects. */
static gpuimg_status read_selected(const struct request *request, gpuimg_reader *reader,
                                   struct frame *frame, gpuimg_error *error)
{
    for (; frame->number <= request->last_page; frame->number++) {
        TRY(gpuimg_reader_next(reader, &frame->content.samples, error));
        frame->format = gpuimg_reader_format(reader);
        if (!frame->content.samples.data && frame->number <= request->first_page)
            return FAIL(error, GPUIMG_ERROR_INPUT,
                        "has %zu image%s, counted from 0, and --pages begins at %zu", frame->number,
                        frame->number == 1 ? "" : "s", request->first_page);
        if (frame->number >= request->first_page)
            break;
        gpuimg_image_free(&frame->content.samples);
    }
    return GPUIMG_OK;
}

static gpuimg_status read_volume(const gpuimg_read_params *params, const struct input *input,
                                 gpuimg_host_volume *volume, gpuimg_error *error)
{
    if (input->slices.count > 0)
        return gpuimg_read_stack(input->slices.items, input->slices.count, params, volume, error);
    if (path_is_stdin(input->path))
        return gpuimg_read_volume_fd(STDIN_FILENO, params, volume, error);
    return gpuimg_read_volume(input->path, params, volume, error);
}

/* Opens `*reader` on the first call. */
static gpuimg_status read_frame(const struct source *source, gpuimg_reader **reader,
                                struct frame *frame, gpuimg_error *error)
{
    if (source->plan->request->segment.command->input == GPUIMG_VOLUME)
        return frame->number > 0
                   ? GPUIMG_OK
                   : read_volume(&source->params, frame->input, &frame->content, error);
    const char *path = frame->input->path;
    if (!*reader && path_is_stdin(path))
        TRY(gpuimg_reader_open_fd(STDIN_FILENO, &source->params, reader, error));
    else if (!*reader)
        TRY(gpuimg_reader_open(path, &source->params, reader, error));
    return read_selected(source->plan->request, *reader, frame, error);
}

static void read_input(struct source *source, const struct input *input)
{
    gpuimg_reader *reader = NULL;
    struct frame frame = {0};
    for (size_t number = 0; !frame.is_end && wait_for_room(source, input);
         number = frame.number + 1) {
        const double start_ms = now_ms();
        frame = (struct frame){.input = input, .number = number};
        if (input->path)
            frame.error.status = read_frame(source, &reader, &frame, &frame.error);
        frame.is_end = input->path ? !frame.content.samples.data : number > 0;
        frame.read_ms = now_ms() - start_ms;
        enqueue(source, &frame);
    }
    gpuimg_reader_close(reader);
}

static void *read_inputs(void *user)
{
    struct source *source = user;
    for (size_t i = 0; i < source->plan->input_count; i++)
        if (!source->plan->inputs[i].is_skipped)
            read_input(source, &source->plan->inputs[i]);
    return NULL;
}

gpuimg_status source_start(const struct plan *plan, struct source **started, gpuimg_error *error)
{
    struct source *source = new_items(1, sizeof *source);
    *started = source;
    source->plan = plan;
    source->params = step_read_params(&plan->step);
    source->params.dataset = plan->request->dataset;
    source->params.orbital = plan->request->orbital;
    source->wanted = plan->inputs;
    pthread_mutex_init(&source->lock, NULL);
    pthread_cond_init(&source->changed, NULL);

    pthread_t thread;
    errno = pthread_create(&thread, NULL, read_inputs, source);
    if (errno != 0)
        return SYSTEM_FAILURE(error, "start a thread");
    pthread_detach(thread);
    return GPUIMG_OK;
}

void source_take(struct source *source, const struct input *input, struct frame *frame)
{
    pthread_mutex_lock(&source->lock);
    source->wanted = input;
    *frame = (struct frame){0};
    while (frame->input != input) {
        gpuimg_host_volume_free(&frame->content);
        while (source->queued == 0)
            pthread_cond_wait(&source->changed, &source->lock);
        *frame = source->queue[0];
        source->queue[0] = source->queue[1];
        source->queued--;
        pthread_cond_broadcast(&source->changed);
    }
    pthread_mutex_unlock(&source->lock);
}
