#include "view/keys.h"

#include "view/navigation.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const char *const keys_help[] = {
    "Tab, Shift-Tab   choose an option",
    "+ -              change it; * and / take five steps",
    "e                type its value",
    "d                give it its default",
    "arrows, drag     turn a surface, or move the picture",
    "i o, wheel       zoom in and out",
    "1                one pixel of the screen for each of the image",
    "0                the first view again",
    "b                before or after",
    "[ ]              the slice of a volume, or the frame of a sweep",
    ", .              the page of a stack, the orbital or the data set",
    "p n              the previous or next file",
    "Enter            leave, print the command line, and write the result if there is -o",
    "q                leave, and print the command line",
    "?                show or hide these keys",
    NULL,
};

static const double zoom_step = 1.25;
static const double arrow_step = 1.0 / 18; /* of the picture's height, which is ten degrees */

enum {
    LARGE_STEP = 5,
};

static struct point middle_of(struct area area)
{
    return (struct point){(double)area.width / 2, (double)area.height / 2};
}

static void type_key(struct viewer *viewer, int key)
{
    char *typed = viewer->typed;
    const size_t length = strlen(typed);
    if (key == KEY_DELETE || key == '\b') {
        typed[length - (length > 0)] = '\0';
        return;
    }
    if (key == '\n') {
        control_type(viewer->controls.chosen, typed);
        viewer->needs_run = true;
    } else if (key != KEY_ESCAPE && (key > KEY_DELETE || !isprint(key))) {
        return;
    }
    viewer->typed = key == '\n' || key == KEY_ESCAPE ? NULL : new_text("%s%c", typed, key);
    free(typed);
}

static int steps_of_key(int key)
{
    const int steps = key == '*' || key == '/' ? LARGE_STEP : 1;
    return key == '-' || key == '/' ? -steps : steps;
}

/* Each of these four returns whether the key is one of its own. */

static bool adjust_option(struct viewer *viewer, int key)
{
    struct control *control = viewer->controls.chosen;
    if (!control ||
        (key != KEY_BACK_TAB && (key <= 0 || key > KEY_DELETE || !strchr("\t+=-*/ed", key))))
        return false;
    if (key == '\t' || key == KEY_BACK_TAB) {
        controls_choose(&viewer->controls, key == '\t' ? 1 : -1);
    } else if (key == 'e' && control->option->type != GPUIMG_OPTION_FLAG) {
        viewer->typed = new_text("%s", "");
    } else {
        if (key == 'd')
            control_type(control, "");
        else
            control_step(control, steps_of_key(key));
        viewer->needs_run = true;
    }
    return true;
}

static bool move_view(struct viewer *viewer, int key)
{
    /* An arrow turns a surface as dragging would, but moves the window over a picture. */
    const double step =
        (double)viewer->area.height * (viewer->pose.has_camera ? arrow_step : -2 * arrow_step);
    const struct point middle = middle_of(viewer->area);
    if (key >= KEY_UP && key <= KEY_LEFT)
        navigation_drag(viewer, (struct point){step * ((key == KEY_RIGHT) - (key == KEY_LEFT)),
                                               step * ((key == KEY_DOWN) - (key == KEY_UP))});
    else if (key == 'i' || key == 'o')
        navigation_zoom(viewer, key == 'i' ? zoom_step : 1 / zoom_step, middle);
    else if (key == '1' && !viewer->scene)
        navigation_zoom(viewer, 1 / viewer_viewport(viewer).scale, middle);
    else if (key == '0')
        navigation_reset(viewer);
    else
        return false;
    return true;
}

static size_t moved(size_t index, bool is_forward, size_t first, size_t last)
{
    return is_forward ? index + (index < last) : index - (index > first);
}

static void turn_page(struct viewer *viewer, bool is_forward)
{
    const struct plan *plan = viewer->source.plan;
    struct source_place *place = &viewer->place;
    if (!plan_reads_one_volume(plan, &plan->inputs[place->input]))
        place->page =
            moved(place->page, is_forward, plan->request->first_page, plan->request->last_page);
    else if (place->orbital)
        place->orbital = moved(place->orbital, is_forward, 1, SIZE_MAX);
    else
        place->dataset = moved(max_size(place->dataset, 1), is_forward, 1, SIZE_MAX);
    viewer->needs_input = viewer->source.host != NULL;
}

static void change_slice(struct viewer *viewer, bool is_forward)
{
    const size_t depth = viewer_content(viewer)->depth;
    if (depth > 1) {
        viewer->slice = moved(viewer_slice(viewer), is_forward, 0, depth - 1);
        picture_free(&viewer->picture);
        viewer->needs_picture = true;
    } else if (viewer->source.plan->gives_frames) {
        viewer->slice = moved(viewer->slice, is_forward, 0, SIZE_MAX);
        viewer->needs_run = true;
    } else {
        turn_page(viewer, is_forward);
    }
}

static bool choose_data(struct viewer *viewer, int key)
{
    const struct plan *plan = viewer->source.plan;
    if (key == '[' || key == ']' || key == KEY_PAGE_UP || key == KEY_PAGE_DOWN) {
        change_slice(viewer, key == ']' || key == KEY_PAGE_DOWN);
    } else if (key == ',' || key == '.') {
        turn_page(viewer, key == '.');
    } else if ((key == 'p' || key == 'n') && plan->input_count > 1) {
        viewer->place.input = moved(viewer->place.input, key == 'n', 0, plan->input_count - 1);
        viewer->place.page = plan->request->first_page;
        viewer->needs_input = true;
    } else if (key == 'b' && viewer->source.host) {
        viewer->shows_before = !viewer->shows_before;
        viewer->viewport.scale *= viewer->frame.shows_input;
        picture_free(&viewer->picture);
        viewer->needs_picture = true;
    } else {
        return false;
    }
    return true;
}

static bool leave(struct viewer *viewer, int key)
{
    viewer->writes = key == '\n';
    return viewer->is_ending = key == 'q' || key == '\n';
}

static void press_key(struct viewer *viewer, int key)
{
    free(viewer->message);
    viewer->message = NULL;
    if (viewer->typed) {
        type_key(viewer, key);
    } else if (key == '?' || (viewer->shows_help && key != 'q')) {
        viewer->shows_help = !viewer->shows_help;
        viewer->needs_clearing = viewer->needs_picture = true;
    } else if (!leave(viewer, key) && !adjust_option(viewer, key) && viewer->frame.result &&
               !move_view(viewer, key)) {
        choose_data(viewer, key);
    }
}

static void move_mouse(struct viewer *viewer, const struct event *event)
{
    const struct area area = viewer->area;
    const struct point old = viewer->pointer;
    const struct point now = {(event->column + 0.5) * (double)area.width / area.columns,
                              (event->row + 0.5) * (double)area.height / area.rows};
    viewer->pointer = now;
    if (event->kind == EVENT_DRAG && viewer->has_pointer)
        navigation_drag(viewer, (struct point){now.x - old.x, now.y - old.y});
    else if (event->kind == EVENT_WHEEL)
        navigation_zoom(viewer, event->key == KEY_UP ? zoom_step : 1 / zoom_step, now);
    viewer->has_pointer = true;
}

void keys_handle(struct viewer *viewer, const struct event *event)
{
    if (event->kind == EVENT_NONE || event->kind == EVENT_ANSWER)
        return;
    viewer->needs_status = true;
    if (event->kind == EVENT_KEY)
        press_key(viewer, event->key);
    else if (event->kind == EVENT_REDRAW)
        navigation_resize(viewer);
    else if (event->kind == EVENT_HANGUP)
        viewer->is_ending = true;
    else if (viewer->frame.result)
        move_mouse(viewer, event);
}
