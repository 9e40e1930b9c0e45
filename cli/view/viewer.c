#include "view/viewer.h"

#include "args/arguments.h"
#include "args/options.h"
#include "exec/devices.h"
#include "util/failure.h"
#include "util/path.h"
#include "util/quote.h"
#include "util/warnings.h"
#include "view/keys.h"
#include "view/navigation.h"
#include "view/screen.h"
#include "view/terminal.h"

#include <stdlib.h>

enum {
    FRAME_MS = 50, /* a scene that takes longer is drafted while the user moves */
    REST_MS = 200, /* without input, after which a draft is replaced */
    LARGEST_DIVISOR = 8,
};

/* The viewer, and how fast its frames have come. */
struct loop {
    struct viewer viewer;
    double full_ms;
    size_t divisor; /* of a draft's sides */
    bool is_drafting;
};

/* Handles all events that wait, so that one run serves them all. Returns whether there were any. */
static bool handle_events(struct viewer *viewer, int milliseconds)
{
    bool has_any = false;
    for (struct event event;
         !viewer->is_ending && terminal_next_event(has_any ? 0 : milliseconds, &event);) {
        keys_handle(viewer, &event);
        has_any = true;
    }
    return has_any;
}

static bool is_stale(const struct viewer *viewer)
{
    return viewer->is_ending || viewer->needs_run || viewer->needs_input;
}

/* A draft is finished, or a steady movement would never show. So is the first picture. */
static bool is_cancelled(void *user)
{
    struct loop *loop = user;
    struct viewer *viewer = &loop->viewer;
    if (!viewer->frame.result)
        return false;
    if (handle_events(viewer, 0))
        screen_draw_status(viewer, "computing");
    return viewer->is_ending || (!loop->is_drafting && is_stale(viewer));
}

static void set_message(struct viewer *viewer, const char *message)
{
    free(viewer->message);
    viewer->message = new_text("%s", message);
    spell_flags(viewer->message);
    viewer->needs_status = true;
}

static void take_frame(struct viewer *viewer, struct view_frame frame, bool is_draft)
{
    if (!viewer->frame.result)
        viewer->slice = gpuimg_data_content(frame.result)->depth / 2;
    else if (viewer->source.plan->gives_frames && !viewer->needs_run)
        viewer->slice = frame.number;
    if (!viewer->needs_run || !viewer->frame.result)
        viewer->pose = frame.pose;
    frame_free(&viewer->frame);
    picture_free(&viewer->picture);
    viewer->frame = frame;
    viewer->is_draft = is_draft;
    char warning[WARNING_SIZE];
    if (warnings_next(&(const char *){frame.warnings}, warning) && !viewer->request->quiet)
        set_message(viewer, warning);
}

static void note_time(struct loop *loop, double ms)
{
    if (!loop->is_drafting)
        loop->full_ms = ms;
    else if (ms > FRAME_MS && loop->divisor < LARGEST_DIVISOR)
        loop->divisor++;
    else if (ms < FRAME_MS / 2.0 && loop->divisor > 2)
        loop->divisor--;
}

/* Settings that fail are taken back. Only a first picture or a device that fails ends the viewer.
 */
static gpuimg_status compute(struct loop *loop, bool is_draft, gpuimg_error *error)
{
    struct viewer *viewer = &loop->viewer;
    const double start_ms = now_ms();
    viewer->needs_run = false;
    loop->is_drafting = is_draft;
    screen_draw_status(viewer, "computing");
    const struct frame_params params = {&viewer->source,
                                        &viewer->controls,
                                        viewer->scene,
                                        is_draft ? loop->divisor : 1,
                                        viewer->source.plan->gives_frames ? viewer->slice : 0,
                                        is_cancelled,
                                        loop};
    struct view_frame frame;
    const gpuimg_status status = frame_compute(&params, &frame, error);
    viewer->needs_status = true;
    if (status == GPUIMG_OK) {
        take_frame(viewer, frame, is_draft);
        screen_draw_picture(viewer);
        viewer->needs_picture = false;
        note_time(loop, now_ms() - start_ms);
        return GPUIMG_OK;
    }
    frame_free(&frame);
    if (!viewer->frame.result ||
        (status == GPUIMG_ERROR_DEVICE && !gpuimg_device_lacked_memory(viewer->source.device)))
        return status;
    if (is_stale(viewer))
        return GPUIMG_OK;

    /* A draft may pass where the whole picture fails, and must then not be tried for ever. */
    viewer->is_draft &= is_draft;
    controls_revert(&viewer->controls);
    viewer->pose = viewer->frame.pose;
    set_message(viewer, error->message);
    return GPUIMG_OK;
}

static void load_input(struct viewer *viewer)
{
    gpuimg_error error;
    viewer->needs_input = false;
    screen_draw_status(viewer, "reading");
    if (source_load(&viewer->source, viewer->place, &error) == GPUIMG_OK) {
        viewer->needs_run = true;
        return;
    }
    set_message(viewer, error.message);

    /* A file that cannot be read must not bar the way to the next. */
    const size_t input = viewer->place.input;
    viewer->place = viewer->source.place;
    viewer->place.input = input;
}

static gpuimg_status run_loop(struct loop *loop, gpuimg_error *error)
{
    struct viewer *viewer = &loop->viewer;
    navigation_resize(viewer);
    TRY(compute(loop, false, error));
    for (handle_events(viewer, 0); !viewer->is_ending; handle_events(viewer, 0)) {
        if (viewer->needs_input) {
            load_input(viewer);
        } else if (viewer->needs_run) {
            TRY(compute(loop, viewer->scene && loop->full_ms > FRAME_MS, error));
        } else if (viewer->needs_picture) {
            viewer->needs_picture = false;
            screen_draw_picture(viewer);
        } else if (viewer->needs_status) {
            viewer->needs_status = false;
            screen_draw_status(viewer, NULL);
        } else if (!handle_events(viewer, viewer->is_draft ? REST_MS : -1)) {
            TRY(compute(loop, false, error));
        }
    }
    if (!frame_is_possible(&viewer->source))
        controls_revert(&viewer->controls);
    return GPUIMG_OK;
}

static struct segment *find_scene(const struct request *request)
{
    for (struct segment *segment = request->segments; segment <= request_last(request); segment++)
        if (gpuimg_operation_find_option(segment->command, "view") ||
            gpuimg_operation_find_option(segment->command, "domain"))
            return segment;
    return NULL;
}

static void note_compiling(void *user, bool has_begun)
{
    screen_draw_status(user, has_begun ? "compiling" : "computing");
}

static gpuimg_status open_device(struct viewer *viewer, gpuimg_error *error)
{
    static struct observer observer;
    observer = (struct observer){.compiling = note_compiling, .user = viewer};
    struct strings choices = {0};
    devices_chosen(viewer->request, &choices);
    const gpuimg_status status = devices_open(choices.items[0], viewer->request->device_memory,
                                              &observer, &viewer->source.device, error);
    strings_free(&choices);
    return status;
}

static gpuimg_status check_inputs(const struct plan *plan, gpuimg_error *error)
{
    if (plan->live)
        return MISUSE(error, "--interactive changes --%s with the keys; give it a value",
                      plan->live->name);
    if (plan->input_count == 0)
        return MISUSE(error, "--interactive needs an input, and there is none");
    bool is_stream = plan->request->files_from && path_is_stdin(plan->request->files_from);
    for (size_t i = 0; i < plan->input_count; i++) {
        const char *path = plan->inputs[i].path;
        is_stream |= path && (path_is_stdin(path) || path_is_stream(path));
    }
    return is_stream
               ? MISUSE(error,
                        "--interactive reads its input more than once; name a file, not a pipe")
               : GPUIMG_OK;
}

/* Pages and slices are only looked at, but another data set is another result. */
static void keep_data_set(struct viewer *viewer)
{
    const struct source_place *place = &viewer->source.place;
    struct request *request = viewer->request;
    if (place->orbital != request->orbital)
        request_note_shared(request, "orbital", new_text("%zu", place->orbital));
    else if (place->dataset != request->dataset)
        request_note_shared(request, "dataset", new_text("%zu", place->dataset));
}

static gpuimg_status print_line(char *const *arguments, gpuimg_error *error)
{
    fputs("gpuimg", stdout);
    for (; *arguments; arguments++) {
        putchar(' ');
        print_quoted(stdout, *arguments);
    }
    putchar('\n');
    return fflush(stdout) == 0
               ? GPUIMG_OK
               : prefix_error("standard output", SYSTEM_FAILURE(error, "write"), error);
}

gpuimg_status viewer_run(const struct plan *plan, struct request *request, char ***arguments,
                         gpuimg_error *error)
{
    static struct loop loop = {.divisor = 2};
    struct viewer *viewer = &loop.viewer;
    *arguments = NULL;
    *viewer = (struct viewer){request,
                              controls_of(request),
                              find_scene(request),
                              {plan},
                              {0, request->first_page, request->dataset, request->orbital}};
    TRY(check_inputs(plan, error));
    TRY(graphics_open("interactive", error));
    if (plan->needs_device)
        TRY(open_device(viewer, error));
    TRY(source_load(&viewer->source, viewer->place, error));
    TRY(terminal_enter(error));
    const gpuimg_status status = run_loop(&loop, error);
    graphics_erase();
    terminal_leave();
    TRY(status);

    keep_data_set(viewer);
    char **line = request_arguments(request, "interactive");
    if (viewer->writes && !path_is_stdout(request->output)) {
        *arguments = line;
        frame_free(&viewer->frame);
        source_close(&viewer->source);
        gpuimg_device_close(viewer->source.device);
    }
    return print_line(line, error);
}
